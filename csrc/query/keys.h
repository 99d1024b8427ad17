/* Lists of keys, taken apart. */
#ifndef TFIDF_KEYS_H
#define TFIDF_KEYS_H

#include "index/segment.h"

typedef ARRAY(tfidf_spelling) tfidf_spellings;

static inline tfidf_status append_spelling(tfidf_spellings *list, tfidf_spelling spelling) {
    TRY(RESERVE(*list, list->count + 1));
    list->items[list->count++] = spelling;
    return TFIDF_OK;
}

/* Returns the key at `*next`, and moves that past it. */
static inline tfidf_spelling next_key(const char **next, const char *end) {
    const char *start = *next, *stop = memchr(start, TFIDF_KEY_END, (size_t)(end - start));
    *next = stop + 1;
    return spelling_at((const uint8_t *)start, (size_t)(stop - start));
}

static inline tfidf_status split_keys(const char *keys, size_t size, tfidf_spellings *list) {
    for (const char *end = keys + size; keys < end;)
        TRY(append_spelling(list, next_key(&keys, end)));
    return TFIDF_OK;
}

#endif
