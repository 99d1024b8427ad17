/* Finding the rows of a segment that meet a plan's clauses.
 *
 * Reading positions costs most, so it comes last: rows are first *selected* by their terms alone,
 * and then *checked*, all of them for a count, and the best first for a search. */
#ifndef TFIDF_MATCHER_H
#define TFIDF_MATCHER_H

#include "query/bitmap.h"
#include "query/keys.h"
#include "search/searcher.h"

typedef struct {
    int32_t kind, size;
    union {
        int32_t key, window;
    };
    union {
        int32_t times, field;
    };
} tfidf_clause;

#define FOR_EACH_INNER(inner, clause)                                                \
    for (__typeof__(clause) inner = (clause) + 1; inner < (clause) + (clause)->size; \
         inner += inner->size)

static inline bool is_phrase(const tfidf_clause *clause) {
    return clause->kind == TFIDF_PHRASE || clause->kind == TFIDF_NEAR;
}

static inline bool needs_positions(const tfidf_clause *clause) {
    for (int32_t i = 0; i < clause->size; i++)
        if (is_phrase(clause + i)) return true;
    return false;
}

typedef ARRAY(uint32_t) tfidf_row_list;

/* A term of the phrase that is being checked. */
typedef struct {
    const tfidf_postings *postings;
    const struct tfidf_positions *positions;
    uint32_t offset;  /* in the phrase */
    size_t next, end; /* of what is left of its positions, among the matcher's */
} tfidf_phrase_term;

/* The working memory of one call. */
typedef struct {
    tfidf_searcher *searcher;
    const tfidf_snapshot *snapshot;
    const tfidf_clause *root;
    tfidf_spellings keys;

    const tfidf_segment *segment;
    ARRAY(const tfidf_postings *) postings; /* by key; NULL where the segment lacks it */
    /* The selection: `listed`, rising, or else `bitmap`, where NULL is every row. */
    bool is_listed;
    tfidf_row_list listed;
    const uint32_t *bitmap;
    uint32_t *own_bitmap; /* if not NULL, it is `bitmap`, and may be changed */

    ARRAY(const tfidf_postings *) required;
    ARRAY(tfidf_phrase_term) phrase;
    ARRAY(uint64_t) positions;
    tfidf_row_list batch;
    tfidf_topk other_top;
} tfidf_matcher;

/* Release the matcher whatever the status. */
tfidf_status tfidf_matcher_start(tfidf_matcher *self, tfidf_searcher *searcher,
                                 const tfidf_snapshot *snapshot, const tfidf_plan *plan);
void tfidf_matcher_release(tfidf_matcher *self);

/* Adds the rows of `within` (NULL: all) that have a term (NULL: none do). */
tfidf_status tfidf_add_holders(tfidf_matcher *self, const tfidf_postings *term,
                               const uint32_t *within, uint32_t *into);

/* Turns to a segment, and selects the allowed rows (NULL: all) that may meet the clauses. If no
 * clause needs positions, they all do. */
tfidf_status tfidf_select(tfidf_matcher *self, const tfidf_segment *segment,
                          const uint32_t *allowed);
/* Turns the selection into own_bitmap. */
tfidf_status tfidf_own_selection(tfidf_matcher *self);
/* Keeps those of some selected rows that meet the clauses, in the order that they had. */
tfidf_status tfidf_check_rows(tfidf_matcher *self, tfidf_row_list *rows);
/* Keeps those of some rows that have a phrase. They all have its terms. */
tfidf_status tfidf_check_phrase(tfidf_matcher *self, const tfidf_clause *phrase, uint32_t *rows,
                                size_t *count);
/* Puts about `least` more rows of a bitmap in `batch`: none at its end. */
tfidf_status tfidf_next_batch(tfidf_matcher *self, const uint32_t *bitmap, size_t *next,
                              size_t least);

#endif
