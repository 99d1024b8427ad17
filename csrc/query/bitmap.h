/* Sets of a segment's rows. */
#ifndef TFIDF_BITMAP_H
#define TFIDF_BITMAP_H

#include "index/segment.h"

/* An empty one, in whole pairs of words; NULL: out of memory. */
static inline uint32_t *new_bitmap(size_t rows) {
    return tfidf_alloc_zeroed(blocks_for(rows) / 2 + 1, sizeof(uint64_t));
}

static inline void add_row(uint32_t *bitmap, uint32_t row) {
    bitmap[row / BLOCK] |= 1u << row % BLOCK;
}

static inline void drop_row(uint32_t *bitmap, uint32_t row) {
    bitmap[row / BLOCK] &= ~(1u << row % BLOCK);
}

static inline void add_rows(uint32_t *bitmap, const uint32_t *rows, size_t count) {
    for (size_t i = 0; i < count; i++) add_row(bitmap, rows[i]);
}

/* Copies a set, where NULL stands for every row. */
void tfidf_bitmap_copy(uint32_t *into, const uint32_t *bitmap, size_t rows);
size_t tfidf_bitmap_count(const uint32_t *bitmap, size_t rows);

/* Lists the next rows of a set, in order, from the word `*next`, which it moves on. It stops at the
 * end, or once there are `least`; `into` has room for LISTING_SLACK more. */
#define LISTING_SLACK 72
size_t tfidf_bitmap_list(const uint32_t *bitmap, size_t rows, size_t *next, uint32_t *into,
                         size_t least);

#endif
