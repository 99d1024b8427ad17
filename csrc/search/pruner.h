/* What the ways of pruning share: a query's terms with their bounds, and the cut. Each finds the rows
 * that might be among the best k from 16-bit estimates of their scores. */
#ifndef TFIDF_PRUNER_H
#define TFIDF_PRUNER_H

#include "search/columns.h"
#include "search/cut.h"
#include "index/weights.h"

typedef struct {
    tfidf_searcher *searcher;
    const tfidf_visit *visit;
    /* Sparse terms, then dense ones, the weightier first; then one whose `rest` is 0. */
    tfidf_bounded *terms;
    size_t added, sparse, count; /* the first `added` are read whole */
    tfidf_cut cut;
} pruner;

/* At least 1, which tells a row that has the term from one that has none. */
static inline uint32_t sparse_estimate(uint16_t impact, uint32_t most) {
    return (impact * (most - 1) >> 16) + 1;
}

/* Bounds the terms, and leaves no candidates. With `needs_all`, a row must have every term. */
tfidf_status tfidf_pruner_start(pruner *self, tfidf_searcher *searcher, const tfidf_visit *visit,
                                bool needs_all);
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
        const uint32_t *holders = term->postings->rows, most = term->most;
        const uint16_t *impacts = term->postings->impacts;
        size_t i = 0, df = term->postings->df;
        for (; i + 8 <= df; i += 8) { /* a term's rows differ, so all eight load before any stores */
            uint32_t rows[8], totals[8];
            for (size_t j = 0; j < 8; j++) rows[j] = holders[i + j];
            for (size_t j = 0; j < 8; j++)
                totals[j] = sums[rows[j]] + sparse_estimate(impacts[i + j], most);
            for (size_t j = 0; j < 8; j++) sums[rows[j]] = (uint16_t)totals[j];
        }
        for (; i < df; i++) sums[holders[i]] += sparse_estimate(impacts[i], most);
    }
}

#endif
