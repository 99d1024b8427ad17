/* Sorting a short array, and searching a sorted one. */
#ifndef TFIDF_SORTED_H
#define TFIDF_SORTED_H

#include "tfidf.h"

/* Sorts a short array by `before(a, b)`, which takes two items. Equal ones keep their order. */
#define INSERTION_SORT(items, count, before)                                              \
    for (size_t placed = 1; placed < (count); placed++) {                                 \
        __typeof__(*(items)) moved = (items)[placed];                                     \
        size_t at = placed;                                                               \
        for (; at && before(moved, (items)[at - 1]); at--) (items)[at] = (items)[at - 1]; \
        (items)[at] = moved;                                                              \
    }

/* How many of some rising numbers are below `bound`. */
static inline size_t count_below(const uint32_t *numbers, size_t count, uint32_t bound) {
    size_t at = 0;
    for (size_t places = count + 1, half; (half = places / 2); places -= half)
        at += half & -(size_t)(numbers[at + half - 1] < bound);
    return at;
}

#endif
