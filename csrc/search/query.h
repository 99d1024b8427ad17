/* A query made ready for one snapshot: its terms in byte order, weighted and looked up. */
#ifndef TFIDF_QUERY_H
#define TFIDF_QUERY_H

#include "base/table.h"
#include "search/postings.h"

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
    ARRAY(const tfidf_postings *) postings; /* by segment, then by term; NULL where one lacks it */
} tfidf_query;

/* Starts a query from one of some rows, whose terms it borrows. */
tfidf_status tfidf_query_read(tfidf_query *query, const tfidf_counted *rows, size_t row);
/* Sorts the terms and finds their postings. */
tfidf_status tfidf_query_look_up(tfidf_query *query, tfidf_decoder *decoder,
                                 const tfidf_snapshot *snapshot);
/* After that, sets each term's df, idf and weight. */
void tfidf_query_weigh(tfidf_query *query, const tfidf_snapshot *snapshot);
void tfidf_query_release(tfidf_query *query);

/* What a term with this tf part adds to a document's sum. */
static inline double share_of(const tfidf_query_term *term, double tf) {
    return term->weight * (tf * term->idf);
}

static inline const tfidf_postings **postings_in(const tfidf_query *query, size_t segment) {
    return query->postings.items + segment * query->terms.count;
}

static inline uint64_t corpus_df(const tfidf_snapshot *snapshot, tfidf_spelling term) {
    uint32_t id = tfidf_table_find_one(snapshot->corpus_terms, term.bytes, (uint32_t)term.length);
    return id == ABSENT ? 0 : snapshot->corpus_df[id];
}

#endif
