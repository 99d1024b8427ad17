/* The best k of the rows that meet a plan. A row's score is known before its positions are read, so
 * the selected rows are checked best first, in rounds, until k have passed. */
#include "query/matcher.h"
#include "weight/formulas.h"

#define FIRST_ROUND 8   /* rows for each hit that is wanted */
#define ROUND_GROWTH 8  /* more takes fewer rounds, and ranks more rows in vain */
#define CHECK_ALL_AT 6  /* selected rows for each in a round: with fewer, ranking is no gain */
#define PRUNE_FROM 2048 /* listed rows: scoring so many costs more than estimating every holder */

static tfidf_status weigh(tfidf_matcher *self, const tfidf_plan *plan) {
    tfidf_query *query = &self->searcher->query;
    const tfidf_snapshot *snapshot = self->snapshot;
    TRY(RESERVE(query->terms, plan->scoring + 1));
    query->terms.count = plan->scoring;
    for (size_t i = 0; i < plan->scoring; i++)
        query->terms.items[i] = (tfidf_query_term){.spelling = self->keys.items[i],
                                                   .count = (uint32_t)plan->bag[2 * i]};
    TRY(tfidf_query_look_up(query, &self->searcher->decoder, snapshot));
    tfidf_query_weigh(query, snapshot);

    query->square = 0;
    for (size_t i = 0; i < plan->scoring; i++) {
        tfidf_query_term *term = &query->terms.items[i];
        if (term->spelling.prefix >> 56 == TFIDF_MERGED) {
            term->df =
                *(const uint64_t *)cache_find(snapshot->cache, snapshot->stamp, term->spelling);
            term->idf =
                idf_part(&snapshot->weighting, (double)snapshot->documents, (double)term->df);
        }
        double boosts = plan->bag[2 * i + 1];
        bool cosine = snapshot->weighting.norm == TFIDF_NORM_L2;
        term->weight = cosine ? term->weight * (boosts / term->count) : boosts;
        query->square += term->weight * term->weight;
    }
    return TFIDF_OK;
}

static tfidf_status offer_rows(tfidf_searcher *searcher, const tfidf_visit *visit,
                               const tfidf_row_list *rows) {
    if (!rows->count) return TFIDF_OK;
    TRY(RESERVE(searcher->candidates, rows->count));
    memcpy(searcher->candidates.items, rows->items, rows->count * sizeof *rows->items);
    searcher->candidates.count = rows->count;
    return tfidf_score_candidates(searcher, visit);
}

/* Offers the selection's share of the best, unchecked. */
static tfidf_status offer_selection(tfidf_matcher *self, tfidf_visit visit) {
    if (self->is_listed) return offer_rows(self->searcher, &visit, &self->listed);
    visit.allowed = self->bitmap;
    return tfidf_search_segment(self->searcher, visit);
}

static void swap_tops(tfidf_matcher *self) {
    tfidf_topk top = self->searcher->top;
    self->searcher->top = self->other_top;
    self->other_top = top;
}

/* Leaves the best `size` of the selection in other_top, in order. */
static tfidf_status take_round(tfidf_matcher *self, const tfidf_visit *visit, size_t size) {
    TRY(tfidf_topk_start(&self->other_top, size, self->searcher->top.floor));
    swap_tops(self);
    tfidf_status status = offer_selection(self, *visit);
    swap_tops(self);
    tfidf_topk_finish(&self->other_top);
    return status;
}

/* Offers those of the round that pass their check, until k have in all. */
static tfidf_status check_round(tfidf_matcher *self, size_t *passed) {
    tfidf_topk *top = &self->searcher->top;
    const tfidf_scored *next = self->other_top.best.items, *end = next + self->other_top.best.count;
    for (size_t size = 2 * top->k; next < end && *passed < top->k; next += size, size *= 2) {
        size = MINIMUM(size, (size_t)(end - next));
        TRY(RESERVE(self->batch, size));
        for (size_t i = 0; i < size; i++) self->batch.items[i] = (uint32_t)next[i].id;
        self->batch.count = size;
        TRY(tfidf_check_rows(self, &self->batch));
        for (size_t i = 0, at = 0; i < self->batch.count; i++) {
            while ((uint32_t)next[at].id != self->batch.items[i]) at++;
            tfidf_topk_offer(top, next[at].score, next[at].id);
        }
        *passed += self->batch.count;
    }
    return TFIDF_OK;
}

/* Takes the last round's rows out of the selection. */
static tfidf_status drop_round(tfidf_matcher *self) {
    const tfidf_scored *round = self->other_top.best.items;
    size_t count = self->other_top.best.count, kept = 0;
    if (!self->is_listed) {
        for (size_t i = 0; i < count; i++) drop_row(self->own_bitmap, (uint32_t)round[i].id);
        return TFIDF_OK;
    }
    TRY(tfidf_cover_rows(self->searcher, self->segment->rows));
    uint16_t *marked = self->searcher->by_row.items;
    uint32_t *rows = self->listed.items;
    for (size_t i = 0; i < count; i++) marked[(uint32_t)round[i].id] = 1;
    for (size_t i = 0; i < self->listed.count; i++) {
        rows[kept] = rows[i];
        kept += !marked[rows[i]];
    }
    for (size_t i = 0; i < count; i++) marked[(uint32_t)round[i].id] = 0;
    self->listed.count = kept;
    return TFIDF_OK;
}

static tfidf_status offer_best_first(tfidf_matcher *self, const tfidf_visit *visit) {
    tfidf_topk *top = &self->searcher->top;
    size_t left = self->listed.count, passed = 0;
    if (!self->is_listed || left >= PRUNE_FROM) {
        TRY(tfidf_own_selection(self));
        left = tfidf_bitmap_count(self->bitmap, self->segment->rows);
    }
    for (size_t size = FIRST_ROUND * top->k; size * CHECK_ALL_AT < left; size *= ROUND_GROWTH) {
        TRY(take_round(self, visit, size));
        TRY(check_round(self, &passed));
        if (passed >= top->k || self->other_top.best.count < size) return TFIDF_OK;
        tfidf_topk_tighten(top);
        TRY(drop_round(self));
        left -= size;
    }
    if (!self->is_listed) TRY(tfidf_next_batch(self, self->bitmap, &(size_t){0}, left));
    tfidf_row_list *rest = self->is_listed ? &self->listed : &self->batch;
    TRY(tfidf_check_rows(self, rest));
    return offer_rows(self->searcher, visit, rest);
}

/* Offers the first k hits that have no term that scores, and takes all such rows out. */
static tfidf_status offer_unscored(tfidf_matcher *self, const tfidf_visit *visit, uint32_t *rows) {
    tfidf_topk *top = &self->searcher->top;
    TRY(tfidf_own_selection(self));
    for (size_t i = 0; i < self->searcher->query.terms.count; i++)
        TRY(tfidf_add_holders(self, visit->postings[i], self->bitmap, rows));
    for (size_t i = 0; i < blocks_for(self->segment->rows); i++) {
        rows[i] ^= self->own_bitmap[i];
        self->own_bitmap[i] ^= rows[i];
    }
    size_t passed = 0, next = 0;
    for (size_t size = FIRST_ROUND * top->k; passed < top->k && top->floor <= 0; size *= 2) {
        TRY(tfidf_next_batch(self, rows, &next, size));
        if (!self->batch.count) break;
        TRY(tfidf_check_rows(self, &self->batch));
        for (size_t i = 0; i < self->batch.count; i++)
            tfidf_topk_offer(top, 0, (uint64_t)visit->number << 32 | self->batch.items[i]);
        passed += self->batch.count;
    }
    return TFIDF_OK;
}

static tfidf_status search_segment(tfidf_matcher *self, const tfidf_plan *plan, tfidf_visit visit) {
    TRY(tfidf_select(self, visit.segment, visit.allowed));
    if (plan->may_score_nothing) {
        uint32_t *rows = new_bitmap(visit.segment->rows);
        tfidf_status status = rows ? offer_unscored(self, &visit, rows) : TFIDF_NO_MEMORY;
        tfidf_free(rows);
        TRY(status);
    }
    if (needs_positions(self->root)) return offer_best_first(self, &visit);
    if (self->is_listed && self->listed.count >= PRUNE_FROM) TRY(tfidf_own_selection(self));
    return offer_selection(self, visit);
}

static tfidf_status search(tfidf_matcher *self, const tfidf_plan *plan, uint64_t k,
                           double min_score, uint32_t *const *allowed) {
    tfidf_searcher *searcher = self->searcher;
    const tfidf_snapshot *snapshot = self->snapshot;
    searcher->hits.count = searcher->per_query.count = searcher->required.terms.count = 0;
    TRY(weigh(self, plan));
    TRY(tfidf_topk_start(&searcher->top, k, min_score));
    for (size_t number = 0; number < snapshot->segment_count; number++) {
        const tfidf_segment *segment = &snapshot->segments[number];
        tfidf_visit visit = {snapshot, segment, number, postings_in(&searcher->query, number),
                             allowed ? allowed[number] : segment->live};
        tfidf_topk_tighten(&searcher->top);
        TRY(search_segment(self, plan, visit));
    }
    return tfidf_report(searcher, snapshot);
}

tfidf_status tfidf_plan_search(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                               const tfidf_plan *plan, uint64_t k, double min_score,
                               uint32_t *const *allowed) {
    tfidf_matcher self;
    tfidf_status status = tfidf_matcher_start(&self, searcher, snapshot, plan);
    if (status == TFIDF_OK) status = search(&self, plan, k, min_score, allowed);
    tfidf_matcher_release(&self);
    return status;
}

tfidf_status tfidf_plan_explain(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                                const tfidf_plan *plan, uint64_t segment, uint32_t row,
                                tfidf_share *shares, double *score) {
    tfidf_matcher self;
    tfidf_status status = tfidf_matcher_start(&self, searcher, snapshot, plan);
    if (status == TFIDF_OK) status = weigh(&self, plan);
    if (status == TFIDF_OK)
        status = tfidf_explain_row(&searcher->query, snapshot, segment, row, shares, score);
    tfidf_matcher_release(&self);
    return status;
}
