/* Finding terms in a segment by binary search. A hash table of them would take seven times the
 * memory of their prefixes, and a fifth of the time to load an index. */
#ifndef TFIDF_LOOKUP_H
#define TFIDF_LOOKUP_H

#include "search/segment.h"

#define LOOKUPS_AT_ONCE 32 /* searches that take each step together, so that their reads overlap */

/* A string, with TFIDF_PADDING readable bytes after it. */
typedef struct {
    uint64_t prefix; /* its first eight bytes, as a number that sorts like them */
    const uint8_t *bytes;
    size_t length;
} tfidf_spelling;

static inline tfidf_spelling spelling_of(const tfidf_strings *strings, size_t i) {
    const uint8_t *bytes = strings->bytes + strings->offsets[i];
    size_t length = strings->offsets[i + 1] - strings->offsets[i];
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    if (length < 8) word &= (1ull << 8 * length) - 1;
    return (tfidf_spelling){__builtin_bswap64(word), bytes, length};
}

/* Byte order, which for UTF-8 is code-point order. */
static inline int compare_spellings(tfidf_spelling a, tfidf_spelling b) {
    if (a.prefix != b.prefix) return a.prefix < b.prefix ? -1 : 1;
    size_t shared = MINIMUM(a.length, b.length);
    int order = shared > 8 ? memcmp(a.bytes + 8, b.bytes + 8, shared - 8) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static inline int compare_terms(const tfidf_strings *a, size_t i, const tfidf_strings *b,
                                size_t j) {
    return compare_spellings(spelling_of(a, i), spelling_of(b, j));
}

/* Gives the number of each of at most LOOKUPS_AT_ONCE terms, or -1. */
void tfidf_look_up(const tfidf_segment *segment, const uint64_t *prefixes,
                   const tfidf_spelling *wanted, size_t count, int32_t *terms);

#endif
