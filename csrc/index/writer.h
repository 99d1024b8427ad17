/* Writing a dictionary's keys in order, with their postings or stems. */
#ifndef TFIDF_WRITER_H
#define TFIDF_WRITER_H

#include "index/cursor.h"

struct tfidf_writer {
    tfidf_layout layout;
    ARRAY(tfidf_block) blocks;
    tfidf_bytes keys, entries, data, last_key;
    size_t written; /* keys */
    tfidf_string_list dropped;
    /* For bounds. Left at zero, they give each block its largest count and a length of 0. */
    tfidf_weighting weighting;
    tfidf_segment sized; /* only its lengths and their mean */

    /* The next key's postings, for the caller to fill. Only `rows` and `gaps` keep their count. */
    ARRAY(uint32_t) rows, counts;
    ARRAY(uint32_t) occurrences; /* by posting: how many positions it has */
    ARRAY(uint32_t) gaps;        /* each posting's first position, then the gap to each later one */
};

static inline tfidf_status reserve_postings(tfidf_writer *writer, size_t count) {
    TRY(RESERVE(writer->rows, count));
    TRY(RESERVE(writer->counts, count));
    return RESERVE(writer->occurrences, count);
}

/* Writes the postings that the writer holds, at least one, and forgets them. */
tfidf_status tfidf_writer_add_term(tfidf_writer *writer, tfidf_spelling term);
tfidf_status tfidf_writer_add_word(tfidf_writer *writer, tfidf_spelling word, tfidf_spelling stem);

#endif
