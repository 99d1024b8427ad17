/* A key is 12 bytes. A string that fits is its own key, inverted and padded with zeros: no string
 * ends in 0xFF, so the key also tells the length. A longer string's key is its hash and LONG_KEY,
 * and a match is confirmed against the stored bytes. */
#ifndef TFIDF_HASH_H
#define TFIDF_HASH_H

#include <string.h>

#include "base/memory.h"

#define KEY_BYTES 12
#define LONG_KEY 0x01000000u /* inverted, FF FF FF FE: no string */

typedef struct {
    uint64_t head;
    uint32_t tail;
    uint32_t place; /* the hash; its low bits are the first slot */
} key;

/* Sixteen bytes read at (16 - n) keep the first n of a string. */
static const uint8_t prefix_masks[32] = {255, 255, 255, 255, 255, 255, 255, 255,
                                         255, 255, 255, 255, 255, 255, 255, 255};

ALWAYS_INLINE uint64_t load64(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

ALWAYS_INLINE uint32_t load32(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

ALWAYS_INLINE uint64_t mix(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

ALWAYS_INLINE uint32_t place_of(const uint64_t *seeds, uint64_t head, uint32_t tail) {
    return (uint32_t)(mix(head ^ seeds[0], tail ^ seeds[1]) * 0x9E3779B97F4A7C15u >> 32);
}

/* For more than eight bytes, in rounds of an even number of words. The last words overlap instead
 * of reading past the end. */
ALWAYS_INLINE uint64_t hash_long(const uint64_t *seeds, const uint8_t *bytes, size_t length,
                                 size_t round) {
    uint64_t hash = seeds[1] + length;
    size_t last = length - 8;
    for (size_t at = 0; at < length; at += 8 * round)
        for (size_t i = 0; i < round; i += 2)
            hash = mix(load64(bytes + MINIMUM(at + 8 * i, last)) ^ seeds[0],
                       load64(bytes + MINIMUM(at + 8 * i + 8, last)) ^ hash);
    return hash;
}

/* For more than eight bytes. */
ALWAYS_INLINE bool same_long(const uint8_t *a, const uint8_t *b, size_t length) {
    if (length > 32) return memcmp(a, b, length) == 0;
    uint64_t differences = 0;
    for (size_t i = 0; i < 32; i += 8)
        differences |= load64(a + MINIMUM(i, length - 8)) ^ load64(b + MINIMUM(i, length - 8));
    return !differences;
}

ALWAYS_INLINE key key_of(const uint64_t *seeds, const uint8_t *bytes, size_t length) {
    key made;
    if (LIKELY(length <= KEY_BYTES)) {
        made.head = ~load64(bytes) & load64(prefix_masks + 16 - length);
        made.tail = ~load32(bytes + 8) & load32(prefix_masks + 24 - length);
    } else {
        made.head = hash_long(seeds, bytes, length, 4); /* nearly every word takes one round */
        made.tail = LONG_KEY;
    }
    made.place = place_of(seeds, made.head, made.tail);
    return made;
}

static inline void spread_seed(uint64_t seed, uint64_t *seeds) {
    seeds[0] = mix(seed ^ 0x243F6A8885A308D3u, 0x9E3779B97F4A7C15u);
    seeds[1] = mix(seed ^ 0x13198A2E03707344u, 0xA4093822299F31D1u);
}

#endif
