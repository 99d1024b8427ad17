/* The steps of a search. In each segment in turn, one of four steps picks candidate rows, which are
 * sure to include the segment's share of the best k; then they are scored exactly. A lone
 * packed term needs neither: its best blocks are scored as they are read. */
#ifndef TFIDF_SEARCHER_H
#define TFIDF_SEARCHER_H

#include "base/topk.h"
#include "search/query.h"

/* A query's term as pruning sees it: estimates of scores are whole numbers of one small unit. */
typedef struct {
    const tfidf_postings *postings;
    uint32_t most; /* the highest estimate that the term gives */
    uint32_t rest; /* the sum of that for this term and those after it */
    uint32_t passed; /* in a conjunction: the postings that earlier batches have left behind */
} tfidf_bounded;

struct tfidf_searcher {
    tfidf_query query, required;
    tfidf_decoder decoder;
    ARRAY(uint32_t) candidates; /* distinct rows, in any order */
    ARRAY(uint16_t) by_row;     /* for a step's own use; all 0 between steps */
    ARRAY(uint32_t) bitmap;

    ARRAY(tfidf_bounded) bounded; /* for pruning */
    ARRAY(uint16_t) estimates;    /* by candidate */

    ARRAY(double) sums; /* for exact scoring: by candidate */
    ARRAY(tfidf_document) sizes;
    ARRAY(uint32_t) places, postings; /* see find_holders */
    ARRAY(uint32_t) scanned;          /* by term: the postings that earlier lots have read */
    tfidf_topk top; /* an id is a segment's number, then 32 bits of row */

    tfidf_hits hits; /* points into these */
    ARRAY(double) scores;
    ARRAY(uint32_t) segments, rows;
    ARRAY(int64_t) numbers;
    ARRAY(uint64_t) per_query;
};

/* The search of one segment. */
typedef struct {
    const tfidf_snapshot *snapshot;
    const tfidf_segment *segment;
    size_t number;                   /* of the segment */
    const tfidf_postings **postings; /* by term of the query; steps may unpack them */
    const uint32_t *allowed;         /* NULL: every row */
} tfidf_visit;

/* The mean length over the one that impacts were made for. No tf part has changed by more. */
static inline double drift_of(const tfidf_visit *visit) {
    double now = visit->snapshot->mean_length, then = visit->segment->mean_length;
    return now == then ? 1 : now / then;
}

/* Unpacks a term of the visit's segment, if it is there and packed. */
static inline tfidf_status unpack(tfidf_searcher *searcher, const tfidf_visit *visit,
                                  const tfidf_postings **term) {
    if (!is_packed(*term)) return TFIDF_OK;
    return tfidf_postings_unpack(&searcher->decoder, visit->snapshot, visit->segment, term);
}

/* Takes up the query's terms that another step has unpacked, and says whether any is still packed. */
static inline bool catch_up(tfidf_searcher *searcher, const tfidf_visit *visit) {
    bool any = false;
    for (size_t i = 0; i < searcher->query.terms.count; i++) {
        const tfidf_postings **term = visit->postings + i;
        if (!is_packed(*term)) continue;
        *term = tfidf_postings_latest(&searcher->decoder, visit->snapshot->cache, *term);
        any |= is_packed(*term);
    }
    return any;
}

/* Makes by_row ready for a segment. It is large, so small searches do without it. */
tfidf_status tfidf_cover_rows(tfidf_searcher *searcher, size_t rows);
/* Offers the segment's share of the best to searcher->top: the steps below, as a plain query takes
 * them. It minds searcher->required. */
tfidf_status tfidf_search_segment(tfidf_searcher *searcher, tfidf_visit visit);
/* Finishes searcher->top, and appends it to the hits as one query's. */
tfidf_status tfidf_report(tfidf_searcher *searcher, const tfidf_snapshot *snapshot);

/* Whether the query's scores can be bounded: it has no negative weight, nor too many terms. */
bool tfidf_can_prune(const tfidf_query *query);
/* Candidates: the allowed rows that share a term with the query and might be among the best. */
tfidf_status tfidf_prune(tfidf_searcher *searcher, const tfidf_visit *visit);
/* Offers the share of the best of a query whose only term in the segment is this one, and packed. */
tfidf_status tfidf_offer_best_blocks(tfidf_searcher *searcher, const tfidf_visit *visit,
                                     size_t number);
/* Whether a hit needs every term of the query, all are here and unpacked, and one is sparse. */
bool tfidf_can_conjoin(const tfidf_searcher *searcher, const tfidf_visit *visit);
/* Candidates, if so: the allowed rows that have every term and might be among the best. */
tfidf_status tfidf_conjoin(tfidf_searcher *searcher, const tfidf_visit *visit);
/* Candidates, in order: the allowed rows whose by_row is 1. There is room for one more. */
void tfidf_list_marked(tfidf_searcher *searcher, const tfidf_visit *visit);
/* Candidates: all the allowed rows that share a term with the query. */
tfidf_status tfidf_unite(tfidf_searcher *searcher, const tfidf_visit *visit);
/* Unpacks the rarest of some terms that a row must all have, and those not much commoner. */
tfidf_status tfidf_unpack_rarer(tfidf_searcher *searcher, const tfidf_visit *visit,
                                const tfidf_postings **postings, size_t terms);
/* Candidates: the allowed rows that have all of some terms. Where those may be many, it narrows
 * visit->allowed to them instead, and leaves `listed` false. */
tfidf_status tfidf_intersect(tfidf_searcher *searcher, tfidf_visit *visit,
                             const tfidf_postings **postings, size_t terms, bool *listed);
/* Offers each candidate, with its exact score, to searcher->top. */
tfidf_status tfidf_score_candidates(tfidf_searcher *searcher, const tfidf_visit *visit);
/* Gives one row's exact score, and a share for each term of a query that is weighed. */
tfidf_status tfidf_explain_row(const tfidf_query *query, const tfidf_snapshot *snapshot,
                               size_t number, uint32_t row, tfidf_share *shares, double *score);

#endif
