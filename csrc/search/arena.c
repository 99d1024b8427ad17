#include "search/arena.h"

/* Chunks grow from the first size to the second, so a small index takes little. */
#define FIRST_CHUNK ((size_t)4 << 10)
#define FULL_CHUNK (((size_t)2 << 20) - 4 * CACHE_LINE) /* one huge page, with its headers */

struct tfidf_chunk {
    struct tfidf_chunk *older;
    uint8_t *start;
    size_t size;
    _Atomic size_t taken; /* past `size` once a block has not fitted */
};

/* Returns a chunk to follow `older`, with its first `size` bytes taken. */
static struct tfidf_chunk *new_chunk(struct tfidf_chunk *older, size_t size) {
    /* Room for four such blocks bounds what the end of a chunk can waste. */
    size_t room = MAXIMUM(4 * size, older ? MINIMUM(4 * older->size, FULL_CHUNK) : FIRST_CHUNK);
    struct tfidf_chunk *made = tfidf_alloc_zeroed(1, sizeof *made + CACHE_LINE + room);
    if (!made) return NULL;
    made->older = older;
    made->start = (uint8_t *)(made + 1) + -(uintptr_t)(made + 1) % CACHE_LINE;
    made->size = room;
    made->taken = size;
    return made;
}

void *tfidf_arena_take(tfidf_arena *arena, size_t size) {
    size += -size % CACHE_LINE;
    for (struct tfidf_chunk *chunk = arena->newest;;) {
        if (chunk) {
            size_t at = atomic_fetch_add(&chunk->taken, size);
            if (at + size <= chunk->size) return chunk->start + at;
        }
        struct tfidf_chunk *made = new_chunk(chunk, size);
        if (!made) return NULL;
        if (atomic_compare_exchange_strong(&arena->newest, &chunk, made)) return made->start;
        tfidf_free(made); /* another thread's chunk came first, and `chunk` is now that one */
    }
}

void tfidf_arena_release(tfidf_arena *arena) {
    for (struct tfidf_chunk *chunk = arena->newest, *older; chunk; chunk = older) {
        older = chunk->older;
        tfidf_free(chunk);
    }
    arena->newest = NULL;
}
