/* Reading a segment's postings and bitmaps of its rows. */
#ifndef TFIDF_SEGMENT_H
#define TFIDF_SEGMENT_H

#include <string.h>

#include "base/memory.h"

#define BLOCK 32 /* rows in one word of a bitmap */

static inline size_t blocks_for(size_t rows) { return (rows + BLOCK - 1) / BLOCK; }

static inline bool has_row(const uint32_t *bitmap, uint32_t row) {
    return bitmap[row / BLOCK] >> row % BLOCK & 1;
}

static inline size_t count_rows_in(const uint32_t *bitmap, const uint32_t *rows, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) found += has_row(bitmap, rows[i]);
    return found;
}

uint32_t tfidf_large_count(const tfidf_segment *segment, uint64_t posting);

static inline uint32_t count_at(const tfidf_segment *segment, uint64_t posting) {
    uint32_t count = segment->counts[posting];
    return LIKELY(count < TFIDF_LARGE_COUNT) ? count : tfidf_large_count(segment, posting);
}

#endif
