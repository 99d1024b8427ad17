/* What searching and grouping must agree on. */
#ifndef TFIDF_GROUPING_H
#define TFIDF_GROUPING_H

#include "base/memory.h"

static inline uint32_t root_of(const uint32_t *labels, uint32_t row) {
    while (labels[row] != row) row = labels[row];
    return row;
}

/* Whether the right row would trade its suitor for this left row. */
static inline bool prefers(const tfidf_suitors *suitors, uint32_t right, uint32_t left,
                           double score) {
    double held = suitors->scores[right];
    return score > held || (score == held && left < suitors->rows[right]);
}

#endif
