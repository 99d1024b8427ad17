/* Stemming many words by Snowball's C library, which the caller has loaded. */
#include <string.h>

#include "text/clean.h"

#define BETWEEN_WORDS 0xF8

static bool has_surrogate(const uint8_t *word, size_t length) {
    bool found = false;
    for (size_t i = 1; i < length; i++) found |= (word[i - 1] == 0xED) & (word[i] >= 0xA0);
    return found;
}

static tfidf_status stem_each(const tfidf_snowball *library, void *stemmer, const uint8_t *word,
                              const uint8_t *end, tfidf_bytes *stems) {
    for (const uint8_t *next; word <= end; word = next + 1) {
        if (!(next = memchr(word, BETWEEN_WORDS, (size_t)(end - word)))) next = end;
        size_t length = (size_t)(next - word);
        const uint8_t *stem = word;
        if (length > LONGEST_TEXT) return TFIDF_TOO_LARGE;
        if (!has_surrogate(word, length)) {
            const uint8_t *found = library->stem(stemmer, word, (int)length);
            if (!found) return TFIDF_NO_MEMORY;
            if (library->length(stemmer)) stem = found, length = (size_t)library->length(stemmer);
        }
        TRY(RESERVE(*stems, stems->count + length + 1));
        memcpy(stems->items + stems->count, stem, length);
        stems->count += length;
        stems->items[stems->count++] = BETWEEN_WORDS;
    }
    return TFIDF_OK;
}

tfidf_status tfidf_snowball_stem(const tfidf_snowball *library, const char *language,
                                 const char *words, uint64_t size, uint8_t **stems,
                                 uint64_t *stems_size) {
    void *stemmer = library->create(language, "UTF_8");
    if (!stemmer) return TFIDF_NO_MEMORY;
    tfidf_bytes out = {0};
    const uint8_t *first = (const uint8_t *)words;
    tfidf_status status = stem_each(library, stemmer, first, first + size, &out);
    library->destroy(stemmer);
    *stems = out.items, *stems_size = out.count - 1;
    return status;
}
