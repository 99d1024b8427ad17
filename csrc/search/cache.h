/* What searches have decoded. Threads add to it and find in it without a lock, and nothing leaves
 * it: its owner starts a new one when it is full, and frees the old one after its last search. */
#ifndef TFIDF_CACHE_H
#define TFIDF_CACHE_H

#include <stdatomic.h>

#include "index/segment.h"

/* Precedes a value, and is itself preceded by its key. */
typedef struct tfidf_cached {
    const struct tfidf_cached *next; /* in its bucket */
    uint64_t stamp, prefix, length;  /* the last two of the key */
} tfidf_cached;

struct tfidf_cache {
    _Atomic(struct tfidf_chunk *) newest;
    _Atomic uint64_t size;
    uint64_t limit, seed, mask;
    _Atomic(const tfidf_cached *) buckets[];
};

/* Returns `size` zeroed bytes that start at a multiple of 32, or NULL. */
void *tfidf_cache_take(tfidf_cache *cache, size_t size);
/* The same, for a value that will have a key. Fill it in, and then publish it. A key may get several
 * values, any of which serves; the newest is found. */
void *tfidf_cache_reserve(tfidf_cache *cache, uint64_t stamp, tfidf_spelling key, size_t size);
void tfidf_cache_publish(tfidf_cache *cache, void *value);

static inline tfidf_spelling key_of_cached(const tfidf_cached *cached) {
    return (tfidf_spelling){cached->prefix, (const uint8_t *)cached - cached->length, cached->length};
}

static inline size_t bucket_of(const tfidf_cache *cache, uint64_t stamp, tfidf_spelling key) {
    uint64_t hash = cache->seed + stamp * 0x9E3779B97F4A7C15u, word = key.prefix;
    for (size_t at = 8;; at += 8) {
        __uint128_t product = (__uint128_t)(hash ^ word) * (cache->seed | 1);
        hash = (uint64_t)product ^ (uint64_t)(product >> 64);
        if (at >= key.length) return hash * 0x9E3779B97F4A7C15u >> 32 & cache->mask;
        word = spelling_at(key.bytes + at, key.length - at).prefix;
    }
}

static inline void cache_prefetch(const tfidf_cache *cache, uint64_t stamp, tfidf_spelling key) {
    uintptr_t first = (uintptr_t)atomic_load_explicit(&cache->buckets[bucket_of(cache, stamp, key)],
                                                      memory_order_relaxed);
    __builtin_prefetch((const void *)first);
    __builtin_prefetch((const void *)(first + 64));
    __builtin_prefetch((const void *)(first + 127));
}

/* Returns the value that was published under a stamp and a key, or NULL. */
static inline const void *cache_find(const tfidf_cache *cache, uint64_t stamp, tfidf_spelling key) {
    const tfidf_cached *cached =
        atomic_load_explicit(&cache->buckets[bucket_of(cache, stamp, key)], memory_order_acquire);
    for (; cached; cached = cached->next)
        if (cached->stamp == stamp && !compare_spellings(key_of_cached(cached), key))
            return cached + 1;
    return NULL;
}

#endif
