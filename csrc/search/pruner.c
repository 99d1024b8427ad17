#include "search/pruner.h"

#include <stdlib.h>

#include "base/sorted.h"

/* Each term's rounding widens the margins. Past this many they would let nearly every row by. */
#define MOST_TERMS 8192
#define COSINE_ROUNDING 1e-12
#define INSERTION_SORT_UP_TO 48

bool tfidf_can_prune(const tfidf_query *query) {
    bool negative = false;
    for (size_t i = 0; i < query->terms.count; i++)
        negative |= query->terms.items[i].weight * query->terms.items[i].idf < 0;
    return !negative && query->terms.count <= MOST_TERMS;
}

static inline int compare(const void *first, const void *second) {
    const tfidf_bounded *a = first, *b = second;
    return (int)b->most - (int)a->most;
}

static inline bool before(tfidf_bounded a, tfidf_bounded b) { return compare(&a, &b) < 0; }

static void sort(tfidf_bounded *terms, size_t count) {
    if (count > INSERTION_SORT_UP_TO) qsort(terms, count, sizeof *terms, compare);
    else INSERTION_SORT(terms, count, before);
}

/* Lists the unpacked terms that the segment has, and returns the size of a unit, as a score. What
 * the packed ones may add only widens the margin above an estimate.
 *
 * In units, with b the most that a term adds and m = floor(b): an impact q in 65,536ths stands for
 * less than (q + 1.02)(m + 1) / 65,536, which is under the sparse estimate + 3. One in 256ths
 * stands for less than (q + 1.02)(m + 1) / 256, which is under the dense estimate + 3 + m / 253.
 * Only the 1 added to a sparse estimate can put it above the truth. */
static double bound_terms(pruner *self, pruner_aim aim) {
    const tfidf_query *query = &self->searcher->query;
    const tfidf_postings *const *postings = self->visit->postings;
    double total = 0, unknown = 0;
    for (size_t i = 0; i < query->terms.count; i++) {
        if (!postings[i]) continue;
        double most = share_of(query->terms.items + i, postings[i]->top);
        if (postings[i]->packed) unknown += most;
        else total += most;
        self->count += !postings[i]->packed;
        self->sparse += postings[i]->rows != NULL;
    }
    double per_score = total > 0 ? (MOST_ESTIMATE - self->count) / total : 1;
    size_t next[2] = {0, self->sparse};
    uint32_t above = 0;
    for (size_t i = 0; i < query->terms.count; i++) {
        if (!postings[i] || postings[i]->packed) continue;
        uint32_t most = (uint32_t)(share_of(query->terms.items + i, postings[i]->top) * per_score);
        bool dense = postings[i]->presence;
        self->terms[next[dense]++] = (tfidf_bounded){postings[i], most + !dense, 0, 0};
        above += 3 + dense * (1 + most / 253);
    }
    if (aim != EVERY_BLOCK) {
        sort(self->terms, self->sparse);
        sort(self->terms + self->sparse, self->count - self->sparse);
    }
    self->terms[self->count].rest = 0;
    for (size_t i = self->count; i--;)
        self->terms[i].rest = self->terms[i].most + self->terms[i + 1].rest;
    self->cut.below = self->sparse + 1; /* 1 more for floating-point error, here and above */
    self->cut.above = above + 1 + unknown * per_score;

    bool cosine = self->visit->snapshot->weighting.norm == TFIDF_NORM_L2 && query->square > 0;
    double unit = 1 / (cosine ? per_score * sqrt(query->square) : per_score);
    if (cosine) self->cut.above += 2 * COSINE_ROUNDING / unit;
    return unit;
}

/* Starts the cut from the hits of earlier segments, and from each term's own k-th best impact. */
static void start_cut(pruner *self, double unit, pruner_aim aim) {
    const tfidf_segment *segment = self->visit->segment;
    const tfidf_topk *top = &self->searcher->top;
    tfidf_cut *cut = &self->cut;
    double ratio = drift_of(self->visit), most_drift = MAXIMUM(ratio, 1);
    cut->drift = MINIMUM(ratio, 1) / most_drift;
    cut_raise(cut, top->floor / unit / most_drift - cut->above);

    uint32_t best = 0;
    bool any_may_hit = aim == ROWS_WITH_ANY && self->visit->allowed == segment->live;
    for (size_t i = 0; i < self->count && any_may_hit; i++) {
        const tfidf_postings *listed = self->terms[i].postings;
        size_t needed = top->k + listed->df - live_df(listed, segment); /* of so many, k are live */
        size_t rank = needed > 1 ? 64 - __builtin_clzll(needed - 1) : 0;
        uint32_t most = self->terms[i].most - !listed->presence;
        if (rank < RANKS) best = MAXIMUM(best, dense_estimate(listed->ranked[rank], most));
    }
    cut_reached(cut, best);
    cut_start(cut, top->k);
}

tfidf_status tfidf_pruner_start(pruner *self, tfidf_searcher *searcher, const tfidf_visit *visit,
                                pruner_aim aim) {
    searcher->candidates.count = 0;
    TRY(RESERVE(searcher->bounded, searcher->query.terms.count + 1));
    self->searcher = searcher; /* it is not cleared whole: the histogram is large */
    self->visit = visit;
    self->terms = searcher->bounded.items;
    self->sparse = self->count = self->cut.value = 0;
    double unit = bound_terms(self, aim);
    if (self->count) start_cut(self, unit, aim);
    return TFIDF_OK;
}
