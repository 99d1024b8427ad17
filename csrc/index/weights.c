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

uint32_t tfidf_long_length(const tfidf_segment *segment, uint32_t row) {
    const tfidf_long_row *found = segment->long_rows;
    for (size_t size = segment->long_row_count, half; (half = size / 2); size -= half)
        found += found[half].row <= row ? half : 0;
    return segment->long_row_count && found->row == row ? found->length : UINT8_MAX;
}

void tfidf_segment_sizes(const tfidf_segment *segment, const uint32_t *rows, uint64_t count,
                         tfidf_document *sizes) {
    for (uint32_t i = 0; i < count; i++) sizes[i] = size_of_row(segment, rows ? rows[i] : i);
}

ALWAYS_INLINE void gather_lengths(tfidf_batch *batch, const tfidf_segment *segment, uint32_t width,
                                  const uint32_t *rows, size_t size) {
    tfidf_numbers lengths = {segment->lengths.items, width};
    for (size_t i = 0; i < size; i++)
        batch->sizes[i] = (tfidf_document){length_among(lengths, segment, rows[i]), 0};
}

void tfidf_batch_weigh_rows(tfidf_batch *batch, const tfidf_segment *segment, const uint32_t *rows,
                            size_t size, const tfidf_weighting *weighting, double mean_length) {
    uint32_t width = segment->lengths.width;
    if (segment->largest_counts.width || width > 2)
        tfidf_segment_sizes(segment, rows, size, batch->sizes);
    else if (width == 1) gather_lengths(batch, segment, 1, rows, size);
    else if (width == 2) gather_lengths(batch, segment, 2, rows, size);
    else memset(batch->sizes, 0, size * sizeof *batch->sizes);
    tfidf_batch_weigh(batch, size, weighting, mean_length);
}
