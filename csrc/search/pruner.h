/* What the ways of pruning share: a query's terms with their bounds, and the cut. Each finds the rows
 * that might be among the best k from 16-bit estimates of their scores. */
#ifndef TFIDF_PRUNER_H
#define TFIDF_PRUNER_H

#include "index/weights.h"
#include "search/cut.h"
#include "search/dense.h"

typedef struct {
    tfidf_searcher *searcher;
    const tfidf_visit *visit;
    /* Sparse terms, then dense ones, the weightier first; then one whose `rest` is 0. */
    tfidf_bounded *terms;
    size_t added, sparse, count; /* the first `added` are read whole */
    tfidf_cut cut;
} pruner;

/* At least 1, which tells a row that has the term from one that has none. */
static inline uint16_t sparse_estimate(uint16_t impact, uint32_t most) {
    return (uint16_t)(((uint32_t)impact * (uint16_t)(most - 1) >> 16) + 1);
}

typedef enum {
    ROWS_WITH_ANY, /* of the terms */
    ROWS_WITH_ALL,
    EVERY_BLOCK, /* for tfidf_estimate_all alone, which needs no order of weight */
} pruner_aim;

/* Bounds the terms, and leaves no candidates. */
tfidf_status tfidf_pruner_start(pruner *self, tfidf_searcher *searcher, const tfidf_visit *visit,
                                pruner_aim aim);
/* Estimates every row: see exhaustive.c. */
tfidf_status tfidf_estimate_all(pruner *self);

static inline tfidf_status reserve(tfidf_searcher *searcher, size_t more) {
    TRY(RESERVE(searcher->candidates, searcher->candidates.count + more));
    return RESERVE(searcher->estimates, searcher->candidates.count + more);
}

/* The estimate that a row needs before the terms from `next` on are added. */
static inline uint32_t needed_before(const pruner *self, const tfidf_bounded *next) {
    return self->cut.value - MINIMUM(self->cut.value, next->rest);
}

ALWAYS_INLINE size_t keep_reaching(uint32_t *restrict rows, uint16_t *restrict estimates,
                                   size_t count, uint32_t needed) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint16_t estimate = estimates[i];
        rows[kept] = rows[i];
        estimates[kept] = estimate;
        kept += estimate >= needed;
    }
    return kept;
}

/* Takes a batch of a sparse term's postings from `at` on, and keeps those that reach `needed`. */
ALWAYS_INLINE size_t take_postings(const tfidf_bounded *term, size_t at, uint32_t needed,
                                   uint32_t *restrict rows, uint16_t *restrict estimates) {
    const tfidf_postings *postings = term->postings;
    size_t count = MINIMUM(postings->df - at, BATCH);
    uint16_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        estimates[i] = sparse_estimate(postings->impacts[at + i], term->most);
        highest = MAXIMUM(highest, estimates[i]);
    }
    if (highest < needed) return 0;
    memcpy(rows, postings->rows + at, count * sizeof *rows);
    return needed > 1 ? keep_reaching(rows, estimates, count, needed) : count;
}

/* Keeps the rows that may be hits. Their estimates are above 0. */
ALWAYS_INLINE size_t keep_allowed(const pruner *self, uint32_t *restrict rows,
                                  uint16_t *restrict estimates, size_t count) {
    const uint32_t *allowed = self->visit->allowed;
    if (!allowed) return count;
    for (size_t i = 0; i < count; i++) estimates[i] *= has_row(allowed, rows[i]);
    return keep_reaching(rows, estimates, count, 1);
}

ALWAYS_INLINE void drop_outdone(pruner *self) {
    tfidf_searcher *searcher = self->searcher;
    searcher->candidates.count =
        keep_reaching(searcher->candidates.items, searcher->estimates.items,
                      searcher->candidates.count, self->cut.value);
}

/* Adds the estimates of the first `count` terms, which are sparse, to by_row. */
ALWAYS_INLINE void add_postings(pruner *self, size_t count) {
    uint16_t *restrict sums = self->searcher->by_row.items;
    for (const tfidf_bounded *term = self->terms; term < self->terms + count; term++) {
        const tfidf_postings *postings = term->postings;
        for (size_t at = 0, size; (size = MINIMUM(postings->df - at, BATCH)); at += size) {
            const uint32_t *holders = postings->rows + at;
            const uint16_t *impacts = postings->impacts + at;
            uint16_t estimates[BATCH];
            for (size_t first = 0; first < size; first += IMPACT_LANES)
                for (size_t i = 0; i < IMPACT_LANES; i++)
                    estimates[first + i] = sparse_estimate(impacts[first + i], term->most);
            size_t i = 0;
            for (; i + 8 <= size; i += 8) { /* the rows differ, so all eight load before any stores */
                uint32_t rows[8], totals[8];
                for (size_t j = 0; j < 8; j++) rows[j] = holders[i + j];
                for (size_t j = 0; j < 8; j++) totals[j] = sums[rows[j]] + estimates[i + j];
                for (size_t j = 0; j < 8; j++) sums[rows[j]] = (uint16_t)totals[j];
            }
            for (; i < size; i++) sums[holders[i]] += estimates[i];
        }
    }
}

#endif
