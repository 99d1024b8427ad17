/* A query made ready for one snapshot: its terms in byte order, weighted and looked up. */
#ifndef TFIDF_QUERY_H
#define TFIDF_QUERY_H

#include "search/lookup.h"
#include "search/profile.h"

typedef struct {
    tfidf_spelling spelling;
    uint32_t count;
    uint64_t df;
    double idf;
    double weight; /* what a document's weight for the term is multiplied by */
} tfidf_query_term;

/* All zero before the first use. */
typedef struct {
    ARRAY(tfidf_query_term) terms;
    double square; /* the sum of the squared weights */
    ARRAY(const tfidf_profile *) profiles; /* by part, then by term; NULL where a part lacks it */
} tfidf_query;

/* Starts a query from one of some rows, whose terms it borrows. */
tfidf_status tfidf_query_read(tfidf_query *query, const tfidf_counted *rows, size_t row);
/* Sorts the terms and finds their profiles. */
tfidf_status tfidf_query_look_up(tfidf_query *query, const tfidf_snapshot *snapshot);
/* After that, sets each term's df, idf and weight. */
void tfidf_query_weigh(tfidf_query *query, const tfidf_snapshot *snapshot);
void tfidf_query_release(tfidf_query *query);

static inline const tfidf_profile *const *profiles_in(const tfidf_query *query, size_t part) {
    return query->profiles.items + part * query->terms.count;
}

#endif
