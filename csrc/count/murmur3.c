/* Austin Appleby's MurmurHash3, in its x86 32-bit form. */
#include <string.h>

#include "base/memory.h"

static inline uint32_t rotated(uint32_t bits, int by) { return bits << by | bits >> (32 - by); }

static inline uint32_t scrambled(uint32_t block) {
    return rotated(block * 0xCC9E2D51u, 15) * 0x1B873593u;
}

static uint32_t murmur3(const uint8_t *bytes, size_t length) {
    uint32_t hash = 0, block;
    for (size_t at = 0; at + 4 <= length; at += 4) {
        memcpy(&block, bytes + at, sizeof block);
        hash = rotated(hash ^ scrambled(block), 13) * 5 + 0xE6546B64u;
    }
    memcpy(&block, bytes + length / 4 * 4, sizeof block);
    hash ^= scrambled(block & ((1u << length % 4 * 8) - 1)) ^ (uint32_t)length;
    hash = (hash ^ hash >> 16) * 0x85EBCA6Bu;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35u;
    return hash ^ hash >> 16;
}

void tfidf_strings_murmur3(const tfidf_strings *strings, int32_t *hashes) {
    const uint64_t *offsets = strings->offsets;
    for (uint64_t i = 0; i < strings->count; i++)
        hashes[i] = (int32_t)murmur3(strings->bytes + offsets[i], offsets[i + 1] - offsets[i]);
}

bool tfidf_hashed_columns(const tfidf_strings *strings, uint32_t width, bool alternate_sign,
                          int32_t *columns) {
    tfidf_strings_murmur3(strings, columns);
    for (uint64_t i = 0; i < strings->count; i++) {
        uint32_t hash = (uint32_t)columns[i];
        int32_t column = (int32_t)((columns[i] < 0 ? -hash : hash) % width);
        columns[i] = alternate_sign && columns[i] < 0 ? -2 - column : column;
    }
    return !memchr(strings->bytes, 0xED, strings->offsets[strings->count]);
}
