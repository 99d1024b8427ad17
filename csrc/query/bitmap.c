#include "query/bitmap.h"

#include "base/cpu.h"
#include "index/rice.h"

void tfidf_bitmap_copy(uint32_t *into, const uint32_t *bitmap, size_t rows) {
    if (bitmap) memcpy(into, bitmap, blocks_for(rows) * sizeof *into);
    else memset(into, 0xFF, blocks_for(rows) * sizeof *into);
    if (rows % BLOCK) into[rows / BLOCK] &= (1u << rows % BLOCK) - 1;
}

ALWAYS_INLINE uint64_t pair_at(const uint32_t *bitmap, size_t word, size_t words) {
    uint64_t pair = bitmap[word];
    if (LIKELY(word + 1 < words)) memcpy(&pair, bitmap + word, sizeof pair);
    return pair;
}

ALWAYS_INLINE size_t count(const uint32_t *bitmap, size_t words) {
    size_t found = 0;
    for (size_t word = 0; word < words; word += 2)
        found += (size_t)__builtin_popcountll(pair_at(bitmap, word, words));
    return found;
}

VECTOR_TARGET static size_t count_vector(const uint32_t *bitmap, size_t words) {
    return count(bitmap, words);
}

size_t tfidf_bitmap_count(const uint32_t *bitmap, size_t rows) {
    return tfidf_vectors ? count_vector(bitmap, blocks_for(rows)) : count(bitmap, blocks_for(rows));
}

/* Rows are written several at a time, there or not: how many a word has is unpredictable. */
ALWAYS_INLINE size_t list(const uint32_t *bitmap, size_t words, size_t *next, uint32_t *into,
                          size_t least) {
    size_t found = 0, word = *next;
    for (; word < words && found < least; word += 2) {
        uint64_t bits = pair_at(bitmap, word, words);
        uint32_t *rows = into + found;
        uint32_t first = (uint32_t)(word * BLOCK), count = (uint32_t)__builtin_popcountll(bits);
        found += count;
        if (count <= 4) {
            for (size_t i = 0; i < 4; i++, bits &= bits - 1)
                rows[i] = first + (uint32_t)__builtin_ctzll(bits | 1ull << 63);
            continue;
        }
        for (size_t i = 0; i < 8; i++, bits >>= 8, first += 8) {
            eight some = tfidf_ends_in[bits & 255] + (first - 1);
            memcpy(rows, &some, sizeof some);
            rows += __builtin_popcount(bits & 255);
        }
    }
    *next = word;
    return found;
}

VECTOR_TARGET static size_t list_vector(const uint32_t *bitmap, size_t words, size_t *next,
                                        uint32_t *into, size_t least) {
    return list(bitmap, words, next, into, least);
}

size_t tfidf_bitmap_list(const uint32_t *bitmap, size_t rows, size_t *next, uint32_t *into,
                         size_t least) {
    return tfidf_vectors ? list_vector(bitmap, blocks_for(rows), next, into, least)
                         : list(bitmap, blocks_for(rows), next, into, least);
}
