/* What searching and grouping must agree on. */
#ifndef TFIDF_GROUPING_H
#define TFIDF_GROUPING_H

#include "base/memory.h"

static inline uint32_t root_of(const uint32_t *labels, uint32_t row) {
    while (labels[row] != row) row = labels[row];
    return row;
}

/* Finds the root, and halves the path to it. Threads may do this and unite together: a label is only
 * ever changed to an earlier row of its component, and a root's only by `unite`. */
static inline uint32_t find_root(uint32_t *labels, uint32_t row) {
    for (;;) {
        uint32_t parent = __atomic_load_n(labels + row, __ATOMIC_RELAXED);
        uint32_t further = __atomic_load_n(labels + parent, __ATOMIC_RELAXED);
        if (parent == further) return parent;
        __atomic_store_n(labels + row, further, __ATOMIC_RELAXED);
        row = further;
    }
}

/* Returns the root. */
static inline uint32_t unite(uint32_t *labels, uint32_t one, uint32_t other) {
    while ((one = find_root(labels, one)) != (other = find_root(labels, other))) {
        uint32_t later = MAXIMUM(one, other);
        if (__atomic_compare_exchange_n(labels + later, &later, MINIMUM(one, other), false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            break;
    }
    return MINIMUM(one, other);
}

/* Whether the right row would trade its suitor for this left row. */
static inline bool prefers(const tfidf_suitors *suitors, uint32_t right, uint32_t left,
                           double score) {
    double held = suitors->scores[right];
    return score > held || (score == held && left < suitors->rows[right]);
}

#endif
