#include "search/postings.h"

#include "base/cpu.h"
#include "index/weights.h"

/* Just under 2^16, so that the top impact fits 16 bits. Pruning's margins allow for the gap. */
#define IMPACT_SCALE 65535.99
/* A term with this many postings ranks only the best of every few, which is nearly as telling. */
#define THINNED_FROM 4096

/* Gives the impacts of some rows, whose counts are in the batch, unscaled. */
ALWAYS_INLINE void weigh(tfidf_batch *batch, const tfidf_weighting *weighting,
                         const tfidf_segment *segment, const uint32_t *rows, size_t size) {
    tfidf_batch_weigh_rows(batch, segment, rows, size, weighting, segment->mean_length);
    for (size_t i = 0; segment->norms && i < size; i++) {
        double norm = segment->norms[rows[i]];
        if (weighting->norm == TFIDF_NORM_L2) norm = sqrt(norm);
        batch->tf[i] = norm > 0 ? batch->tf[i] / norm : 0;
    }
}

#define HEAD (sizeof(tfidf_postings) + -sizeof(tfidf_postings) % BLOCK)

static inline bool is_dense(const tfidf_segment *segment, size_t df) {
    return df * DENSE_ONE_IN > segment->rows;
}

static inline size_t column_size(const tfidf_segment *segment) {
    return segment->rows <= MOST_IN_COLUMN ? blocks_for(segment->rows) * BLOCK : 0;
}

static size_t body_size(const tfidf_segment *segment, size_t df) {
    size_t blocks = blocks_for(segment->rows);
    if (!is_dense(segment, df)) return df * sizeof(uint32_t) + (df + df % 2) * sizeof(uint16_t);
    size_t bytes = (blocks_for(blocks) + blocks_for(df) + 1) * BLOCK + column_size(segment);
    return blocks * sizeof(tfidf_presence) + bytes;
}

size_t tfidf_unpacked_size(const tfidf_segment *segment, size_t df, uint32_t count_width) {
    size_t counts = count_width == 1 ? df + -df % POSTINGS_IN_BLOCK : df * count_width;
    return HEAD + body_size(segment, df) + MAXIMUM(counts, IMPACT_LANES * sizeof(uint16_t));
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
        term->column = column_size(segment) ? start : NULL;
        term->peaks = start + column_size(segment);
        term->presence = (tfidf_presence *)(term->peaks + blocks_for(blocks) * BLOCK);
        term->levels = (uint8_t *)(term->presence + blocks);
    } else {
        term->rows = (uint32_t *)start;
        term->impacts = (uint16_t *)(term->rows + df);
    }
    return term;
}

/* A term whose postings are being put in place, a batch at a time. */
typedef struct {
    tfidf_postings *term;
    size_t filled;
    uint32_t histogram[256]; /* of the impacts in 256ths */
} filler;

/* Eight rows are loaded before any is stored: see base/cpu.h. */
ALWAYS_INLINE void mark_present(tfidf_presence *restrict presence, const uint32_t *rows,
                                size_t size) {
    uint32_t last = rows[0] / BLOCK, present = presence[last].rows;
    for (size_t at = 0; at < size; at += 8) {
        uint32_t some[8];
        if (LIKELY(at + 8 <= size)) memcpy(some, rows + at, sizeof some);
        else
            for (size_t i = 0; i < 8; i++) some[i] = rows[MINIMUM(at + i, size - 1)];
        for (size_t i = 0; i < 8; i++) {
            uint32_t block = some[i] / BLOCK;
            present = (block == last ? present : 0) | 1u << some[i] % BLOCK;
            presence[last = block].rows = present;
        }
    }
}

ALWAYS_INLINE void count_impacts(filler *self, const uint16_t *impacts, size_t size) {
    uint16_t highest[IMPACT_LANES] = {0};
    if (self->term->df >= THINNED_FROM && size >= IMPACT_LANES) {
        for (size_t first = 0; first + IMPACT_LANES <= size; first += IMPACT_LANES)
            for (size_t i = 0; i < IMPACT_LANES; i++)
                highest[i] = MAXIMUM(highest[i], impacts[first + i]);
        impacts = highest, size = IMPACT_LANES;
    }
    for (size_t i = 0; i < size; i++) self->histogram[impacts[i] >> 8]++;
}

ALWAYS_INLINE void fill(filler *self, const uint32_t *rows, const uint32_t *counts,
                        const double *unscaled, size_t size) {
    tfidf_postings *term = self->term;
    size_t at = self->filled;
    self->filled += size;
    uint8_t *restrict kept = (uint8_t *)term->counts.items + at * term->counts.width;
    if (term->counts.width == 1)
        for (size_t i = 0; i < size; i++) kept[i] = (uint8_t)counts[i];
    else memcpy(kept, counts, size * sizeof *counts);

    double scale = term->top > 0 ? IMPACT_SCALE / term->top : 0;
    uint16_t some[BATCH], *restrict impacts = term->presence ? some : term->impacts + at;
    for (size_t i = 0; i < size; i++) /* a damaged skip may understate the top */
        impacts[i] = (uint16_t)(int32_t)MINIMUM(unscaled[i] * scale, IMPACT_SCALE);
    if (term->presence) {
        uint8_t *restrict levels = term->levels + at;
        for (size_t i = 0; i < size; i++) levels[i] = (uint8_t)(impacts[i] >> 8);
        mark_present(term->presence, rows, size);
        uint8_t *restrict column = term->column;
        for (size_t i = 0; column && i < size; i++) column[rows[i]] = levels[i];
    } else {
        memcpy(term->rows + at, rows, size * sizeof *rows);
        count_impacts(self, impacts, size);
    }
}

/* Of a dense term, only each block's peak is ranked. */
ALWAYS_INLINE void find_peaks(filler *self, size_t blocks) {
    tfidf_presence *restrict presence = self->term->presence;
    const uint8_t *restrict levels = self->term->levels;
    uint8_t *restrict peaks = self->term->peaks;
    for (size_t block = 0, before = 0; block < blocks; block++) {
        uint8_t peak = 0, count = (uint8_t)__builtin_popcount(presence[block].rows);
        for (uint8_t i = 0; i < BLOCK; i++) {
            uint8_t level = levels[before + i] & -(i < count);
            peak = MAXIMUM(peak, level);
        }
        peaks[block] = peak;
        presence[block].before = (uint32_t)before;
        before += count;
    }
    for (size_t block = 0; block < blocks; block++) self->histogram[peaks[block]]++;
}

ALWAYS_INLINE void finish(filler *self, const tfidf_segment *segment) {
    tfidf_postings *term = self->term;
    if (term->presence) find_peaks(self, blocks_for(segment->rows));
    size_t next = 0, seen = 0;
    for (size_t level = 255; level && seen < term->df; level--) {
        seen += self->histogram[level];
        while (next < RANKS && seen >> next) term->ranked[next++] = (uint8_t)level;
    }
}

ALWAYS_INLINE bool fit_bytes(const uint32_t *counts, size_t size) {
    uint32_t all = 0;
    for (size_t i = 0; i < size; i++) all |= counts[i];
    return all <= UINT8_MAX;
}

ALWAYS_INLINE tfidf_postings *lay_out(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                      const tfidf_segment *segment, const tfidf_spelling *key) {
    size_t df = decoder->rows.count;
    const uint32_t *rows = decoder->rows.items, *counts = decoder->counts.items;
    if (RESERVE(decoder->impacts, df) != TFIDF_OK) return NULL;
    bool narrow = df > FEW_POSTINGS && fit_bytes(counts, df);
    filler self = {.term = allocate(snapshot->cache, segment, key, df, narrow ? 1 : sizeof *counts)};
    if (!self.term || !df) return self.term;
    double *impacts = decoder->impacts.items;
    int64_t top = 0; /* the bits of doubles that are not negative sort as they do */
    tfidf_batch batch;
    for (size_t at = 0, size; (size = MINIMUM(df - at, BATCH)); at += size) {
        memcpy(batch.counts, counts + at, size * sizeof *counts);
        weigh(&batch, &snapshot->weighting, segment, rows + at, size);
        for (size_t i = 0; i < size; i++) {
            int64_t bits;
            memcpy(&bits, batch.tf + i, sizeof bits);
            top = MAXIMUM(top, bits);
            impacts[at + i] = batch.tf[i];
        }
    }
    memcpy(&self.term->top, &top, sizeof top);
    for (size_t at = 0; at < df; at += BATCH)
        fill(&self, rows + at, counts + at, impacts + at, MINIMUM(df - at, BATCH));
    finish(&self, segment);
    return self.term;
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

/* TFIDF_TOO_LARGE: a count does not fit the term's width. */
ALWAYS_INLINE tfidf_status fill_from(filler *self, const tfidf_packed *packed,
                                     const tfidf_weighting *weighting, const tfidf_segment *segment) {
    uint32_t rows[POSTINGS_IN_BLOCK];
    tfidf_batch batch;
    for (size_t block = 0, size; block < packed->blocks; block++) {
        TRY(tfidf_packed_read(packed, block, rows, batch.counts, &size));
        if (self->term->counts.width == 1 && !fit_bytes(batch.counts, size)) return TFIDF_TOO_LARGE;
        weigh(&batch, weighting, segment, rows, size);
        fill(self, rows, batch.counts, batch.tf, size);
    }
    finish(self, segment);
    return TFIDF_OK;
}

VECTOR_TARGET static tfidf_status fill_from_vector(filler *self, const tfidf_packed *packed,
                                                   const tfidf_weighting *weighting,
                                                   const tfidf_segment *segment) {
    return fill_from(self, packed, weighting, segment);
}

tfidf_status tfidf_postings_lay_out_packed(const tfidf_postings *packed,
                                           const tfidf_snapshot *snapshot,
                                           const tfidf_segment *segment, const tfidf_spelling *key,
                                           tfidf_postings **made) {
    tfidf_status status = TFIDF_TOO_LARGE;
    for (uint32_t width = 1; status == TFIDF_TOO_LARGE; width = sizeof(uint32_t)) {
        filler self = {.term = *made = allocate(snapshot->cache, segment, key, packed->df, width)};
        if (!self.term) return TFIDF_NO_MEMORY;
        self.term->top = packed->top;
        const tfidf_weighting *weighting = &snapshot->weighting;
        status = tfidf_vectors ? fill_from_vector(&self, packed->packed, weighting, segment)
                               : fill_from(&self, packed->packed, weighting, segment);
        if (status != TFIDF_OK && !key) tfidf_free(self.term);
    }
    return status;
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
