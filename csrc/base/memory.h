/* The one allocator, and growable arrays on top of it. */
#ifndef TFIDF_MEMORY_H
#define TFIDF_MEMORY_H

#include "tfidf.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))

/* Returns from the calling function unless the call succeeds. */
#define TRY(call)                                    \
    do {                                             \
        tfidf_status tried = (call);                 \
        if (UNLIKELY(tried != TFIDF_OK)) return tried; \
    } while (0)

/* Like tfidf_alloc. */
void *tfidf_alloc_zeroed(size_t count, size_t item_size);
/* Zeroed, and not on huge pages: for a large table of which little is ever touched. */
void *tfidf_alloc_sparse(size_t size);
/* Like realloc: on NULL the old block is untouched. */
void *tfidf_resize(void *block, size_t count, size_t item_size);
/* Says that some of a block's bytes (`to` may lie past its end) hold nothing that is needed, so the
 * system may take them back. They then read as they did, or as zeros. */
void tfidf_discard(void *block, size_t from, size_t to);

/* A growable array; all zero is empty. Free it with tfidf_free(array.items). */
#define ARRAY(type)             \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

typedef ARRAY(uint8_t) tfidf_bytes;

/* Makes room for `wanted` items in all. Out of memory leaves the array unchanged. */
#define RESERVE(array, wanted)                    \
    (LIKELY((size_t)(wanted) <= (array).capacity) \
         ? TFIDF_OK                               \
         : tfidf_grow(&(array).items, &(array).capacity, (wanted), sizeof *(array).items))

tfidf_status tfidf_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size);

#endif
