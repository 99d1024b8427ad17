/* What the two kinds of phrase share. The matcher's `phrase` has their terms, rarest first. */
#ifndef TFIDF_PHRASE_H
#define TFIDF_PHRASE_H

#include "query/matcher.h"
#include "search/positions.h"

#define ROWS_AT_ONCE 64 /* few enough that what is fetched for them stays in the L1 cache */

/* Gives the term's posting in each of some rows that have it, and fetches their positions. */
void tfidf_find_postings(const tfidf_phrase_term *term, const uint32_t *rows, size_t count,
                         uint32_t *postings);

/* Like tfidf_positions_read, for one field or TFIDF_ANY_FIELD. */
static inline size_t read_in_field(const tfidf_phrase_term *term, uint32_t posting, int32_t field,
                                   uint32_t field_bits, uint32_t *into) {
    size_t count = tfidf_positions_read(term->positions, posting, into), kept = 0;
    if (field == TFIDF_ANY_FIELD || !field_bits) return count;
    for (size_t i = 0; i < count; i++) {
        into[kept] = into[i];
        kept += (into[i] & ((1u << field_bits) - 1)) == (uint32_t)field;
    }
    return kept;
}

/* Like tfidf_check_phrase, for at most ROWS_AT_ONCE rows. */
tfidf_status tfidf_keep_in_order(tfidf_matcher *self, const tfidf_clause *phrase, uint32_t *rows,
                                 size_t *count);
tfidf_status tfidf_keep_near(tfidf_matcher *self, const tfidf_clause *near, uint32_t *rows,
                             size_t *count);

#endif
