/* Values are cut from chunks, so that those read together share huge pages. */
#include "search/cache.h"

#include "base/cpu.h"

/* Chunks grow from the first size to the second, so a small index takes little. */
#define FIRST_CHUNK ((size_t)16 << 10)
#define FULL_CHUNK (((size_t)8 << 20) - 4 * CACHE_LINE) /* whole huge pages, with its headers */
#define ALIGNMENT 32
#define BYTES_FOR_BUCKET 2048 /* fewer make shorter chains of small values, and a larger table */
#define MOST_BUCKETS ((size_t)1 << 22)

struct tfidf_chunk {
    struct tfidf_chunk *older;
    uint8_t *start;
    size_t size;
    bool zeroed; /* a small one is cleared as it is taken: malloc's fresh pages are slow to touch */
    _Atomic size_t taken; /* past `size` once a block has not fitted */
};

tfidf_cache *tfidf_cache_new(uint64_t limit, uint64_t seed) {
    size_t buckets = 1024;
    while (buckets < MINIMUM(limit / BYTES_FOR_BUCKET, MOST_BUCKETS)) buckets *= 2;
    tfidf_cache *cache = tfidf_alloc_zeroed(1, sizeof *cache + buckets * sizeof *cache->buckets);
    if (cache) cache->limit = limit, cache->seed = seed, cache->mask = buckets - 1;
    return cache;
}

void tfidf_cache_free(tfidf_cache *cache) {
    for (struct tfidf_chunk *chunk = cache ? cache->newest : NULL, *older; chunk; chunk = older) {
        older = chunk->older;
        tfidf_free(chunk);
    }
    tfidf_free(cache);
}

const uint64_t *tfidf_cache_size(const tfidf_cache *cache) { return (const uint64_t *)&cache->size; }

/* Returns a chunk to follow `older`, with its first `size` bytes taken. */
static struct tfidf_chunk *new_chunk(struct tfidf_chunk *older, size_t size) {
    /* Room for four such blocks bounds what the end of a chunk can waste. */
    size_t room = MAXIMUM(4 * size, older ? MINIMUM(8 * older->size, FULL_CHUNK) : FIRST_CHUNK);
    bool zeroed = room >= TFIDF_LARGE_BLOCK;
    struct tfidf_chunk *made =
        (zeroed ? tfidf_alloc_zeroed : tfidf_alloc)(1, sizeof *made + CACHE_LINE + room);
    if (!made) return NULL;
    made->older = older;
    made->start = (uint8_t *)(made + 1) + -(uintptr_t)(made + 1) % CACHE_LINE;
    made->size = room;
    made->zeroed = zeroed;
    made->taken = size;
    return made;
}

static void *cleared(const struct tfidf_chunk *chunk, size_t at, size_t size) {
    return chunk->zeroed ? chunk->start + at : memset(chunk->start + at, 0, size);
}

void *tfidf_cache_take(tfidf_cache *cache, size_t size) {
    size += -size % ALIGNMENT;
    cache->size += size;
    for (struct tfidf_chunk *chunk = cache->newest;;) {
        if (chunk) {
            size_t at = atomic_fetch_add(&chunk->taken, size);
            if (at + size <= chunk->size) return cleared(chunk, at, size);
        }
        struct tfidf_chunk *made = new_chunk(chunk, size);
        if (!made) return NULL;
        if (atomic_compare_exchange_strong(&cache->newest, &chunk, made))
            return cleared(made, 0, size);
        tfidf_free(made); /* another thread's chunk came first, and `chunk` is now that one */
    }
}

void *tfidf_cache_reserve(tfidf_cache *cache, uint64_t stamp, tfidf_spelling key, size_t size) {
    /* The prefix is all of a short key. */
    size_t room = key.length > sizeof key.prefix ? key.length + -key.length % ALIGNMENT : 0;
    uint8_t *start = tfidf_cache_take(cache, room + sizeof(tfidf_cached) + size);
    if (!start) return NULL;
    if (room) memcpy(start + room - key.length, key.bytes, key.length);
    tfidf_cached *cached = (tfidf_cached *)(start + room);
    *cached = (tfidf_cached){NULL, stamp, key.prefix, key.length};
    return cached + 1;
}

void tfidf_cache_publish(tfidf_cache *cache, void *value) {
    tfidf_cached *cached = (tfidf_cached *)value - 1;
    /* Hashing reads past a long key's end, which is into `cached` itself. */
    _Atomic(const tfidf_cached *) *bucket =
        &cache->buckets[bucket_of(cache, cached->stamp, key_of_cached(cached))];
    cached->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &cached->next, cached)) continue;
}
