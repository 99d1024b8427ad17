/* The one top-k selector: higher scores first, and of equal scores the lower id.
 *
 * Offers pile up in a buffer, which is partitioned down to the best k whenever it fills. */
#ifndef TFIDF_TOPK_H
#define TFIDF_TOPK_H

#include "base/memory.h"

typedef struct {
    double score;
    uint64_t id;
} tfidf_scored;

typedef struct {
    ARRAY(tfidf_scored) best; /* all zero before the first use; the owner frees best.items */
    size_t k, limit;
    double floor; /* a score below this cannot be among the best; it only rises */
} tfidf_topk;

/* Starts a selection of at most k > 0, with scores of at least `floor`. */
tfidf_status tfidf_topk_start(tfidf_topk *top, size_t k, double floor);
/* Keeps only the best k, in any order, and raises the floor if there are k. */
void tfidf_topk_tighten(tfidf_topk *top);
/* Leaves the result, in order, in top->best. */
void tfidf_topk_finish(tfidf_topk *top);

static inline void tfidf_topk_offer(tfidf_topk *top, double score, uint64_t id) {
    top->best.items[top->best.count] = (tfidf_scored){score, id};
    top->best.count += score >= top->floor;
    if (UNLIKELY(top->best.count == top->limit)) tfidf_topk_tighten(top);
}

#endif
