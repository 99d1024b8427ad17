#include "index/weights.h"

#include "base/cpu.h"
#include "weight/weigh.h"

ALWAYS_INLINE void weigh_as(tfidf_tf_kind kind, tfidf_batch *batch, size_t size,
                            const tfidf_weighting weighting, double mean_length) {
    for (size_t i = 0; i < size; i++) {
        tfidf_document document = at_least(batch->sizes[i], batch->counts[i]);
        batch->tf[i] = tf_part(kind, &weighting, batch->counts[i], document, mean_length);
    }
}

static void weigh_logarithms(tfidf_batch *batch, size_t size, const tfidf_weighting *weighting) {
    tfidf_log_memo logs = {0};
    for (size_t i = 0; i < size; i++) batch->tf[i] = log_tf(&logs, weighting, batch->counts[i]);
}

ALWAYS_INLINE void weigh(tfidf_batch *batch, size_t size, const tfidf_weighting *weighting,
                         double mean_length) {
#define SPECIALISED(kind) \
    case kind: weigh_as(kind, batch, size, *weighting, mean_length); break
    switch (weighting->tf) {
        SPECIALISED(TFIDF_TF_RAW);
        SPECIALISED(TFIDF_TF_BINARY);
        SPECIALISED(TFIDF_TF_FREQUENCY);
        SPECIALISED(TFIDF_TF_AUGMENTED);
        SPECIALISED(TFIDF_TF_LUCENE);
        SPECIALISED(TFIDF_TF_ROBERTSON);
        SPECIALISED(TFIDF_TF_ATIRE);
        SPECIALISED(TFIDF_TF_BM25L);
        SPECIALISED(TFIDF_TF_BM25PLUS);
    case TFIDF_TF_LOG:
    case TFIDF_TF_LOG1P: weigh_logarithms(batch, size, weighting);
    }
#undef SPECIALISED
}

VECTOR_TARGET static void weigh_vector(tfidf_batch *batch, size_t size,
                                       const tfidf_weighting *weighting, double mean_length) {
    weigh(batch, size, weighting, mean_length);
}

void tfidf_batch_weigh(tfidf_batch *batch, size_t size, const tfidf_weighting *weighting,
                       double mean_length) {
    if (tfidf_vectors) weigh_vector(batch, size, weighting, mean_length);
    else weigh(batch, size, weighting, mean_length);
}

ALWAYS_INLINE void gather_lengths(tfidf_batch *batch, tfidf_numbers lengths, const uint32_t *rows,
                                  size_t size) {
    for (size_t i = 0; i < size; i++)
        batch->sizes[i] = (tfidf_document){(uint32_t)number_at(lengths, rows[i]), 0};
}

void tfidf_batch_weigh_rows(tfidf_batch *batch, const tfidf_segment *segment, const uint32_t *rows,
                            size_t size, const tfidf_weighting *weighting, double mean_length) {
    tfidf_numbers lengths = segment->lengths;
    if (segment->largest_counts.width || lengths.width > 2)
        for (size_t i = 0; i < size; i++) batch->sizes[i] = size_of_row(segment, rows[i]);
    else if (lengths.width == 1) gather_lengths(batch, (tfidf_numbers){lengths.items, 1}, rows, size);
    else if (lengths.width == 2) gather_lengths(batch, (tfidf_numbers){lengths.items, 2}, rows, size);
    else memset(batch->sizes, 0, size * sizeof *batch->sizes);
    tfidf_batch_weigh(batch, size, weighting, mean_length);
}
