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

/* Byte order, which for UTF-8 is code-point order. */
static inline int compare_bytes(const uint8_t *a, size_t a_length, const uint8_t *b,
                                size_t b_length) {
    int order = memcmp(a, b, MINIMUM(a_length, b_length));
    return order ? order : (a_length > b_length) - (a_length < b_length);
}

/* A string's first eight bytes as a number that sorts like them. It reads the string's padding. */
static inline uint64_t sort_prefix(const uint8_t *bytes, size_t length) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return __builtin_bswap64(length < 8 ? word & ((1ull << 8 * length) - 1) : word);
}

static inline int compare_terms(const tfidf_strings *a, size_t i, const tfidf_strings *b,
                                size_t j) {
    const uint8_t *x = a->bytes + a->offsets[i], *y = b->bytes + b->offsets[j];
    size_t x_length = a->offsets[i + 1] - a->offsets[i];
    size_t y_length = b->offsets[j + 1] - b->offsets[j];
    uint64_t x_prefix = sort_prefix(x, x_length), y_prefix = sort_prefix(y, y_length);
    if (x_prefix != y_prefix) return x_prefix < y_prefix ? -1 : 1;
    return compare_bytes(x, x_length, y, y_length);
}

#endif
