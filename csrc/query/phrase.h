/* What the two kinds of phrase share. The matcher's `phrase` has their terms, rarest first. */
#ifndef TFIDF_PHRASE_H
#define TFIDF_PHRASE_H

#include "query/matcher.h"
#include "search/positions.h"

#define ROWS_AT_ONCE 64 /* few enough that what is fetched for them stays in the L1 cache */

/* Reads a term's positions in a field, or TFIDF_ANY_FIELD, of some rows that have it. They go to the
 * matcher's `positions`: row i's from starts[i], the first of which is given, up to starts[i + 1]. */
tfidf_status tfidf_read_term(tfidf_matcher *self, const tfidf_phrase_term *term, int32_t field,
                             const uint32_t *rows, size_t count, size_t *starts);

/* Like tfidf_check_phrase, for at most ROWS_AT_ONCE rows. */
tfidf_status tfidf_keep_in_order(tfidf_matcher *self, const tfidf_clause *phrase, uint32_t *rows,
                                 size_t *count);
tfidf_status tfidf_keep_near(tfidf_matcher *self, const tfidf_clause *near, uint32_t *rows,
                             size_t *count);

#endif
