/* Estimating every block of rows. Where a query's terms are in a good share of a segment's rows,
 * all the sparse terms' postings are added up first. A block's highest such sum and the dense terms'
 * peaks then bound it, and their levels are read only where the bound makes the cut. */
#include "base/ranks.h"
#include "search/pruner.h"

#define WINDOW 1024 /* blocks whose bounds lie on the stack */
#define SPARE_SEEDS 6 /* blocks beyond k that the first cut comes from: more sharpen it, at a cost */

/* The highest value that `rank` of BLOCK values reach. */
ALWAYS_INLINE uint16_t ranked(const uint16_t *values, size_t rank) {
    int32_t keys[BLOCK], smaller[BLOCK], best = 0; /* whole vectors, which need no padding */
    for (size_t i = 0; i < BLOCK; i++) keys[i] = values[i];
    rank_keys(keys, BLOCK, smaller);
    for (size_t i = 0; i < BLOCK; i++) {
        int32_t key = keys[i] & -(smaller[i] <= BLOCK - (int32_t)rank);
        best = MAXIMUM(best, key);
    }
    return (uint16_t)best;
}

ALWAYS_INLINE void raise_lanes(uint16_t *restrict highest, const uint16_t *values) {
    for (size_t i = 0; i < BLOCK; i++) highest[i] = MAXIMUM(highest[i], values[i]);
}

/* A bit for each of BLOCK values that is at least `least`. */
ALWAYS_INLINE uint32_t reaching(const uint16_t *values, uint32_t least, block_adder add) {
    uint16_t unused[BLOCK];
    return add(NULL, 0, false, 0, least, values, unused);
}

static inline uint16_t *sums_of(const pruner *self, size_t block) {
    return self->searcher->by_row.items + block * BLOCK;
}

/* Adds the dense terms to a block's sums. */
ALWAYS_INLINE void complete_block(const pruner *self, size_t block, block_adder add) {
    add(self->terms + self->sparse, self->count - self->sparse, false, block * BLOCK, 0,
        sums_of(self, block), sums_of(self, block));
}

/* Gives the highest sum of each of some blocks. */
typedef void (*block_maxima)(const uint16_t *sums, size_t count, uint16_t *restrict highest);

ALWAYS_INLINE void find_highest(const uint16_t *sums, size_t count, uint16_t *restrict highest) {
    for (size_t block = 0; block < count; block++, sums += BLOCK) {
        uint16_t best = 0;
        for (size_t i = 0; i < BLOCK; i++) best = MAXIMUM(best, sums[i]);
        highest[block] = best;
    }
}

#if defined(__x86_64__)
/* Eight blocks at a time. Each step interleaves two vectors, and keeps the higher of each pair. */
VECTOR_TARGET ALWAYS_INLINE void find_highest_vector(const uint16_t *sums, size_t count,
                                                     uint16_t *restrict highest) {
#define FOLD(bits, a, b) \
    _mm256_max_epu16(_mm256_unpacklo_epi##bits(a, b), _mm256_unpackhi_epi##bits(a, b))
    size_t block = 0;
    for (; block + 8 <= count; block += 8) {
        const __m256i *halves = (const __m256i *)(sums + block * BLOCK);
        __m256i best[8];
        for (size_t i = 0; i < 8; i++, halves += 2)
            best[i] = _mm256_max_epu16(_mm256_loadu_si256(halves), _mm256_loadu_si256(halves + 1));
        for (size_t i = 0; i < 4; i++) best[i] = FOLD(16, best[2 * i], best[2 * i + 1]);
        for (size_t i = 0; i < 2; i++) best[i] = FOLD(32, best[2 * i], best[2 * i + 1]);
        __m256i both = FOLD(64, best[0], best[1]);
        __m128i all = _mm_max_epu16(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1));
        _mm_storeu_si128((__m128i *)(highest + block), all);
    }
#undef FOLD
    find_highest(sums + block * BLOCK, count - block, highest + block);
}
#else
#define find_highest_vector find_highest
#endif

/* Bounds `count` blocks from `first` on. Zeros fill the last BLOCK bounds up. */
ALWAYS_INLINE void bound_blocks(const pruner *self, size_t first, size_t count,
                                uint16_t *restrict bounds, block_adder add, block_maxima highest) {
    const uint16_t *sums = self->searcher->by_row.items + first * BLOCK;
    memset(bounds + (count - 1) / BLOCK * BLOCK, 0, BLOCK * sizeof *bounds);
    highest(sums, count, bounds);
    for (size_t at = 0; at < count; at += BLOCK)
        add(self->terms + self->sparse, self->count - self->sparse, true, first + at, 0, bounds + at,
            bounds + at);
}

/* Completes the first window's blocks with the highest bounds, and raises the cut to what k of their
 * rows reach. Returns the lowest of those bounds. */
ALWAYS_INLINE uint32_t seed_cut(pruner *self, size_t count, const uint16_t *bounds, block_adder add) {
    uint16_t best_bounds[BLOCK] = {0}, best_sums[BLOCK] = {0};
    for (size_t at = 0; at < count; at += BLOCK) raise_lanes(best_bounds, bounds + at);
    uint32_t least = MAXIMUM(ranked(best_bounds, MINIMUM(self->cut.k + SPARE_SEEDS, BLOCK)), 1);
    for (size_t at = 0; at < count; at += BLOCK)
        FOR_EACH_BIT(i, reaching(bounds + at, least, add), {
            complete_block(self, at + i, add);
            raise_lanes(best_sums, sums_of(self, at + i));
        });
    cut_reached(&self->cut, ranked(best_sums, self->cut.k));
    return least;
}

/* Makes candidates of the rows that make the cut, in the `open` ones of BLOCK complete blocks. */
ALWAYS_INLINE void collect(pruner *self, size_t first, uint32_t open, block_adder add) {
    tfidf_searcher *searcher = self->searcher;
    const uint32_t *allowed = self->visit->allowed;
    uint32_t cut = self->cut.value, reached[BLOCK], blocks = 0;
    FOR_EACH_BIT(at, open, {
        size_t block = first + at;
        uint32_t rows = reaching(sums_of(self, block), MAXIMUM(cut, 1), add);
        if (!cut) rows |= holders_in(self->terms + self->sparse, self->count - self->sparse, block);
        if (allowed) rows &= allowed[block];
        reached[at] = rows;
        blocks |= (uint32_t)(rows != 0) << at;
    });
    uint32_t *rows = searcher->candidates.items + searcher->candidates.count;
    uint16_t *estimates = searcher->estimates.items + searcher->candidates.count;
    size_t count = 0;
    for (; blocks; count++) { /* one flat loop: how many rows a block has is unpredictable */
        uint32_t at = __builtin_ctz(blocks), offset = __builtin_ctz(reached[at]);
        rows[count] = (uint32_t)(first + at) * BLOCK + offset;
        estimates[count] = sums_of(self, first + at)[offset];
        blocks &= blocks - !(reached[at] &= reached[at] - 1);
    }
    if (count) cut_count(&self->cut, estimates, count);
    searcher->candidates.count += count;
}

ALWAYS_INLINE void estimate_all(pruner *self, block_adder add, block_maxima highest) {
    size_t blocks = blocks_for(self->visit->segment->rows);
    uint16_t bounds[WINDOW];
    for (size_t term = self->sparse; term < self->count; term++)
        for (size_t at = 0; at < MINIMUM(blocks, WINDOW); at += CACHE_LINE)
            __builtin_prefetch(self->terms[term].postings->peaks + at);
    add_postings(self, self->sparse);
    for (size_t first = 0; first < blocks; first += WINDOW) {
        size_t count = MINIMUM(blocks - first, WINDOW);
        bound_blocks(self, first, count, bounds, add, highest);
        bool seeds = !first && !self->visit->allowed && self->cut.k <= BLOCK;
        uint32_t seeded = seeds ? seed_cut(self, count, bounds, add) : MOST_ESTIMATE + 1;
        for (size_t at = 0; at < count; at += BLOCK) {
            uint32_t there = UINT32_MAX >> (BLOCK - MINIMUM(count - at, BLOCK));
            uint32_t open = reaching(bounds + at, self->cut.value, add) & there;
            FOR_EACH_BIT(i, open & ~reaching(bounds + at, seeded, add),
                         complete_block(self, first + at + i, add));
            collect(self, first + at, open, add);
        }
        memset(self->searcher->by_row.items + first * BLOCK, 0, count * BLOCK * sizeof(uint16_t));
    }
    drop_outdone(self);
}

VECTOR_TARGET static void estimate_all_vector(pruner *self) {
    estimate_all(self, add_block_vector, find_highest_vector);
}

tfidf_status tfidf_estimate_all(pruner *self) {
    TRY(reserve(self->searcher, self->visit->segment->rows));
    TRY(tfidf_cover_rows(self->searcher, self->visit->segment->rows));
    if (tfidf_vectors) estimate_all_vector(self);
    else estimate_all(self, add_block, find_highest);
    return TFIDF_OK;
}
