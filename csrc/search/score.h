/* What the ways of scoring share. A document's sum takes the query's terms in byte order. */
#ifndef TFIDF_SCORE_H
#define TFIDF_SCORE_H

#include "base/cpu.h"
#include "index/weights.h"
#include "search/searcher.h"

#define FEW_CANDIDATES 32
#define CANDIDATE_COST 40 /* of one that a packed term's impacts might have ruled out; see packed.h */

/* Like tfidf_score_candidates, for at most FEW_CANDIDATES. */
tfidf_status tfidf_score_few(tfidf_searcher *searcher, const tfidf_visit *visit);

static inline double score_of(const tfidf_snapshot *snapshot, const tfidf_query *query,
                              const tfidf_segment *segment, uint32_t row, double sum) {
    if (snapshot->weighting.norm == TFIDF_NORM_NONE) return sum;
    double norm = segment->norms[row];
    if (snapshot->weighting.norm == TFIDF_NORM_L2) return cosine_of(sum, query->square, norm);
    return norm > 0 ? sum / norm : 0;
}

static inline void offer_row(tfidf_searcher *searcher, const tfidf_visit *visit, uint32_t row,
                             double sum) {
    double score = score_of(visit->snapshot, &searcher->query, visit->segment, row, sum);
    tfidf_topk_offer(&searcher->top, score, (uint64_t)visit->number << 32 | row);
}

#endif
