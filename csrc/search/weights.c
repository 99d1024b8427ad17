#include "search/weights.h"

#include "base/cpu.h"

/* Counts below this are most of any text, so a batch takes their logarithms once. */
#define COMMON_COUNTS 16

ALWAYS_INLINE void weigh_as(tfidf_tf_kind kind, tfidf_batch *batch, size_t size,
                            const tfidf_weighting weighting, double mean_length) {
    for (size_t i = 0; i < size; i++)
        batch->tf[i] = tf_part(kind, &weighting, batch->counts[i], batch->sizes[i], mean_length);
}

static void weigh_logarithms(tfidf_batch *batch, size_t size, const tfidf_weighting *weighting) {
    double common[COMMON_COUNTS] = {0};
    for (size_t i = 0; i < size; i++) {
        uint32_t count = batch->counts[i];
        double unshared = 0, *known = count < COMMON_COUNTS ? &common[count] : &unshared;
        if (*known == 0) *known = tf_part(weighting->tf, weighting, count, batch->sizes[i], 0);
        batch->tf[i] = *known;
    }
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

void tfidf_batch_weigh_postings(tfidf_batch *batch, const tfidf_segment *segment, uint64_t first,
                                size_t size, const tfidf_weighting *weighting, double mean_length) {
    for (size_t i = 0; i < size; i++) {
        batch->counts[i] = count_at(segment, first + i);
        batch->sizes[i] = segment->sizes[segment->rows[first + i]];
    }
    tfidf_batch_weigh(batch, size, weighting, mean_length);
}

/* A row's terms arrive in byte order, so its sum has the same bits in whatever segment it lies. */
void tfidf_segment_norms(const tfidf_segment *segment, const tfidf_weighting *weighting,
                         const double *idf, double mean_length, double *norms) {
    tfidf_batch batch;
    bool squares = weighting->norm == TFIDF_NORM_L2;
    uint64_t postings = segment->starts[segment->terms.count];
    for (size_t row = 0; row < segment->documents; row++) norms[row] = 0;
    size_t term = 0;
    for (uint64_t first = 0; first < postings; first += BATCH) {
        size_t size = MINIMUM(postings - first, BATCH);
        tfidf_batch_weigh_postings(&batch, segment, first, size, weighting, mean_length);
        for (size_t i = 0; i < size; i++) {
            if (first + i == segment->starts[term + 1]) term++;
            double weight = batch.tf[i] * idf[term];
            norms[segment->rows[first + i]] += squares ? weight * weight : fabs(weight);
        }
    }
}
