/* Comparing strings seven bytes at a time. UTF-8 sorts bytewise into code-point order. */
#ifndef TFIDF_KEYS_H
#define TFIDF_KEYS_H

#include <string.h>

#include "base/memory.h"

#define KEY_BYTES 7

static inline size_t length_of(const tfidf_strings *strings, size_t id) {
    return strings->offsets[id + 1] - strings->offsets[id];
}

/* Seven bytes from `depth` on, then how many are left (at most 8): keys order as strings do, and
 * equal keys that end in 8 leave the rest to compare. */
static inline uint64_t key_at(const tfidf_strings *strings, size_t id, size_t depth) {
    size_t left = length_of(strings, id) - depth;
    uint64_t bytes;
    memcpy(&bytes, strings->bytes + strings->offsets[id] + depth, sizeof bytes);
    uint64_t mask = ~(UINT64_MAX >> 8 * MINIMUM(left, KEY_BYTES));
    return (__builtin_bswap64(bytes) & mask) | MINIMUM(left, KEY_BYTES + 1);
}

static inline bool goes_on(uint64_t key) { return (key & 0xFF) > KEY_BYTES; }

static inline int compare_from(const tfidf_strings *a, size_t i, const tfidf_strings *b, size_t j,
                               size_t depth) {
    for (;; depth += KEY_BYTES) {
        uint64_t left = key_at(a, i, depth), right = key_at(b, j, depth);
        if (left != right || !goes_on(left)) return (left > right) - (left < right);
    }
}

/* May write up to 32 bytes more. */
static inline size_t copy_string(const tfidf_strings *strings, size_t id, uint8_t *out) {
    size_t length = length_of(strings, id);
    if (length <= 32) memcpy(out, strings->bytes + strings->offsets[id], 32);
    else memcpy(out, strings->bytes + strings->offsets[id], length);
    return length;
}

#endif
