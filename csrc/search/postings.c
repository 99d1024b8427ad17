#include "search/postings.h"

#include "base/cpu.h"
#include "index/weights.h"

/* Just under 2^16, so that the top impact fits 16 bits. Pruning's margins allow for the gap, and
 * for the rounding of impacts to floats. */
#define IMPACT_SCALE 65535.99

/* Fills decoder->impacts, unscaled, and returns the highest. */
ALWAYS_INLINE double weigh(tfidf_decoder *decoder, const tfidf_weighting *weighting,
                           const tfidf_segment *segment) {
    tfidf_batch batch;
    int32_t top = 0; /* the bits of floats that are not negative sort as they do */
    for (size_t at = 0, size; (size = MINIMUM(decoder->rows.count - at, BATCH)); at += size) {
        const uint32_t *rows = decoder->rows.items + at;
        float *restrict impacts = decoder->impacts.items + at;
        memcpy(batch.counts, decoder->counts.items + at, size * sizeof *batch.counts);
        tfidf_batch_weigh_rows(&batch, segment, rows, size, weighting, segment->mean_length);
        for (size_t i = 0; segment->norms && i < size; i++) {
            double norm = segment->norms[rows[i]];
            if (weighting->norm == TFIDF_NORM_L2) norm = sqrt(norm);
            batch.tf[i] = norm > 0 ? batch.tf[i] / norm : 0;
        }
        for (size_t i = 0; i < size; i++) {
            float impact = impacts[i] = (float)batch.tf[i];
            int32_t bits;
            memcpy(&bits, &impact, sizeof bits);
            top = MAXIMUM(top, bits);
        }
    }
    float highest;
    memcpy(&highest, &top, sizeof highest);
    return highest;
}

#define HEAD (sizeof(tfidf_postings) + -sizeof(tfidf_postings) % BLOCK)

static inline bool is_dense(const tfidf_segment *segment, size_t df) {
    return df * DENSE_ONE_IN > segment->rows;
}

static size_t body_size(const tfidf_segment *segment, size_t df) {
    size_t blocks = blocks_for(segment->rows);
    if (!is_dense(segment, df)) return df * sizeof(uint32_t) + (df + df % 2) * sizeof(uint16_t);
    return blocks * (BLOCK + sizeof(tfidf_presence)) + blocks_for(blocks) * BLOCK;
}

size_t tfidf_unpacked_size(const tfidf_segment *segment, size_t df, uint32_t count_width) {
    size_t counts = count_width == 1 ? df + -df % POSTINGS_IN_BLOCK : df * count_width;
    return HEAD + body_size(segment, df) + counts;
}

static tfidf_postings *allocate(tfidf_cache *cache, const tfidf_segment *segment,
                                const tfidf_spelling *key, size_t df, uint32_t count_width) {
    size_t size = tfidf_unpacked_size(segment, df, count_width), blocks = blocks_for(segment->rows);
    tfidf_postings *term =
        key ? tfidf_cache_reserve(cache, segment->stamp, *key, size) : tfidf_alloc_zeroed(1, size);
    if (!term) return NULL;
    uint8_t *start = (uint8_t *)term + HEAD;
    term->df = (uint32_t)df;
    term->counts = (tfidf_numbers){start + body_size(segment, df), count_width};
    if (is_dense(segment, df)) {
        term->column = start;
        term->peaks = start + blocks * BLOCK;
        term->presence = (tfidf_presence *)(term->peaks + blocks_for(blocks) * BLOCK);
    } else {
        term->rows = (uint32_t *)start;
        term->impacts = (uint16_t *)(term->rows + df);
    }
    return term;
}

ALWAYS_INLINE void fill_sparse(tfidf_postings *term, const tfidf_decoder *decoder, double scale,
                               uint32_t *restrict histogram) {
    size_t df = term->df;
    uint16_t *restrict impacts = term->impacts;
    memcpy(term->rows, decoder->rows.items, df * sizeof *term->rows);
    for (size_t i = 0; i < df; i++) impacts[i] = (uint16_t)(int32_t)(decoder->impacts.items[i] * scale);
    for (size_t i = 0; i < df; i++) histogram[impacts[i] >> 8]++;
}

/* Only each block's peak is counted in the histogram, which is quicker and nearly as telling. */
ALWAYS_INLINE void fill_dense(tfidf_postings *term, const tfidf_decoder *decoder, double scale,
                              size_t blocks, uint32_t *restrict histogram) {
    uint8_t *restrict column = term->column;
    tfidf_presence *restrict presence = term->presence;
    uint32_t present = 0, last = 0;
    for (size_t at = 0, size; (size = MINIMUM(term->df - at, BATCH)); at += size) {
        const uint32_t *rows = decoder->rows.items + at;
        const float *impacts = decoder->impacts.items + at;
        uint8_t levels[BATCH];
        for (size_t i = 0; i < size; i++) levels[i] = (uint8_t)((int32_t)(impacts[i] * scale) >> 8);
        for (size_t i = 0; i < size; i++) {
            uint32_t row = rows[i], block = row / BLOCK;
            present = (present & -(uint32_t)(block == last)) | 1u << row % BLOCK;
            column[row] = levels[i];
            presence[last = block].rows = present;
        }
    }
    for (size_t block = 0, before = 0; block < blocks; block++) {
        uint8_t peak = 0;
        for (size_t i = 0; i < BLOCK; i++) peak = MAXIMUM(peak, column[block * BLOCK + i]);
        term->peaks[block] = peak;
        presence[block].before = (uint32_t)before;
        before += (size_t)__builtin_popcount(presence[block].rows);
    }
    for (size_t block = 0; block < blocks; block++) histogram[term->peaks[block]]++;
}

static void rank(tfidf_postings *term, const uint32_t *histogram) {
    size_t next = 0, seen = 0;
    for (size_t level = 255; level && seen < term->df; level--) {
        seen += histogram[level];
        while (next < RANKS && seen >> next) term->ranked[next++] = (uint8_t)level;
    }
}

ALWAYS_INLINE tfidf_postings *lay_out(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                      const tfidf_segment *segment, const tfidf_spelling *key) {
    size_t df = decoder->rows.count;
    const uint32_t *counts = decoder->counts.items;
    uint32_t all = 0;
    for (size_t i = 0; i < df; i++) all |= counts[i];
    if (RESERVE(decoder->impacts, df) != TFIDF_OK) return NULL;
    bool narrow = all <= UINT8_MAX && df > FEW_POSTINGS;
    tfidf_postings *term = allocate(snapshot->cache, segment, key, df, narrow ? 1 : sizeof *counts);
    if (!term || !df) return term;
    uint8_t *restrict kept = (uint8_t *)term->counts.items;
    if (narrow)
        for (size_t i = 0; i < df; i++) kept[i] = (uint8_t)counts[i];
    else memcpy(kept, counts, df * sizeof *counts);

    term->top = weigh(decoder, &snapshot->weighting, segment);
    double scale = term->top > 0 ? IMPACT_SCALE / term->top : 0;
    uint32_t histogram[256] = {0};
    if (term->column) fill_dense(term, decoder, scale, blocks_for(segment->rows), histogram);
    else fill_sparse(term, decoder, scale, histogram);
    rank(term, histogram);
    return term;
}

VECTOR_TARGET static tfidf_postings *lay_out_vector(tfidf_decoder *decoder,
                                                    const tfidf_snapshot *snapshot,
                                                    const tfidf_segment *segment,
                                                    const tfidf_spelling *key) {
    return lay_out(decoder, snapshot, segment, key);
}

tfidf_postings *tfidf_postings_lay_out(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                       const tfidf_segment *segment, const tfidf_spelling *key) {
    return tfidf_vectors ? lay_out_vector(decoder, snapshot, segment, key)
                         : lay_out(decoder, snapshot, segment, key);
}

ALWAYS_INLINE size_t count_live(const tfidf_postings *term, const tfidf_segment *segment) {
    if (term->packed) return tfidf_packed_count_in(term->packed, segment->live);
    if (!term->presence) return count_rows_in(segment->live, term->rows, term->df);
    size_t df = 0;
    for (size_t block = 0; block < blocks_for(segment->rows); block++)
        df += __builtin_popcount(term->presence[block].rows & segment->live[block]);
    return df;
}

VECTOR_TARGET static size_t count_live_vector(const tfidf_postings *term,
                                              const tfidf_segment *segment) {
    return count_live(term, segment);
}

size_t tfidf_postings_count_live(const tfidf_postings *term, const tfidf_segment *segment) {
    size_t df = tfidf_vectors ? count_live_vector(term, segment) : count_live(term, segment);
    uint64_t known = (uint64_t)segment->live_stamp << 32 | df;
    atomic_store_explicit(&((tfidf_postings *)term)->live, known, memory_order_relaxed);
    return df;
}
