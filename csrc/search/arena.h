/* Zeroed memory that threads take without a lock, and that is freed all at once. Blocks that are
 * read together share huge pages, which a random read finds sooner than small ones. */
#ifndef TFIDF_ARENA_H
#define TFIDF_ARENA_H

#include <stdatomic.h>

#include "base/cpu.h"

/* All zero is empty. */
typedef struct {
    _Atomic(struct tfidf_chunk *) newest;
} tfidf_arena;

/* Returns `size` bytes that start a cache line, or NULL. */
void *tfidf_arena_take(tfidf_arena *arena, size_t size);
void tfidf_arena_release(tfidf_arena *arena);

#endif
