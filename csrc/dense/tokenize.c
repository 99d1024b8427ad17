/* Step 1: a text to its tokens. */
#include <string.h>

#include "base/memory.h"

tfidf_status tfidf_tokenize(const char *text, const char *delimiters, char *tokens,
                            uint64_t *written) {
    size_t size = strlen(text) + 1;
    char *copy = tfidf_alloc(size, 1); /* strtok_r writes into what it splits */
    if (!copy) return TFIDF_NO_MEMORY;
    memcpy(copy, text, size);

    char *rest, *end = tokens;
    for (char *token = strtok_r(copy, delimiters, &rest); token;
         token = strtok_r(NULL, delimiters, &rest))
        end = stpcpy(end, token) + 1;

    *written = (uint64_t)(end - tokens);
    tfidf_free(copy);
    return TFIDF_OK;
}
