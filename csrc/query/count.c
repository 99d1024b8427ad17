/* How many rows meet a plan, and how many of them have each value of a field. */
#include "query/matcher.h"

#define TALLIED_AT_ONCE 2048 /* rows: few enough to stay in the L1 cache */
#define GROUP 8 /* codes that are loaded before a count is stored: see cpu.h */

static void tally(const tfidf_tally *into, const uint32_t *rows, size_t count) {
    tfidf_numbers codes = into->facet->codes;
    const uint64_t *starts = into->facet->starts;
    int64_t *counts = into->counts;
    size_t i = 0;
    for (; !starts && i + GROUP <= count; i += GROUP) {
        size_t loaded[GROUP];
        for (size_t j = 0; j < GROUP; j++) loaded[j] = number_at(codes, rows[i + j]);
        for (size_t j = 0; j < GROUP; j++) counts[loaded[j]]++;
    }
    for (; i < count; i++) {
        size_t at = starts ? starts[rows[i]] : rows[i], end = starts ? starts[rows[i] + 1] : at + 1;
        for (; at < end; at++) counts[number_at(codes, at)]++;
    }
}

static tfidf_status count_rows(tfidf_matcher *self, tfidf_row_list *rows, const tfidf_tally *facet,
                               uint64_t *count) {
    TRY(tfidf_check_rows(self, rows));
    if (facet) tally(facet, rows->items, rows->count);
    *count += rows->count;
    return TFIDF_OK;
}

static tfidf_status count_in(tfidf_matcher *self, const tfidf_segment *segment,
                             const uint32_t *allowed, const tfidf_tally *facet, uint64_t *count) {
    const tfidf_clause *first = self->root + 1;
    if (!facet && allowed == segment->live && self->root->size == 2 && first->kind == TFIDF_TERM) {
        const tfidf_postings *term;
        TRY(find_postings(&self->searcher->decoder, self->snapshot, segment,
                          self->keys.items[first->key], &term));
        *count += term ? live_df(term, segment) : 0;
        return TFIDF_OK;
    }
    TRY(tfidf_select(self, segment, allowed));
    if (self->is_listed) return count_rows(self, &self->listed, facet, count);
    if (!self->bitmap) TRY(tfidf_own_selection(self));
    bool checked = needs_positions(self->root);
    if (!facet && !checked) {
        *count += tfidf_bitmap_count(self->bitmap, segment->rows);
        return TFIDF_OK;
    }
    for (size_t next = 0; next < blocks_for(segment->rows);) {
        TRY(tfidf_next_batch(self, self->bitmap, &next, checked ? segment->rows : TALLIED_AT_ONCE));
        TRY(count_rows(self, &self->batch, facet, count));
    }
    return TFIDF_OK;
}

int64_t tfidf_plan_count(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                         const tfidf_plan *plan, uint32_t *const *allowed,
                         const tfidf_tally *tallies) {
    tfidf_matcher self;
    tfidf_status status = tfidf_matcher_start(&self, searcher, snapshot, plan);
    uint64_t count = 0;
    for (size_t i = 0; i < snapshot->segment_count && status == TFIDF_OK; i++) {
        const tfidf_segment *segment = snapshot->segments + i;
        status = count_in(&self, segment, allowed ? allowed[i] : segment->live,
                          tallies ? tallies + i : NULL, &count);
    }
    tfidf_matcher_release(&self);
    return status ? -(int64_t)status : (int64_t)count;
}

int64_t tfidf_commonest(const int64_t *counts, uint64_t values, uint64_t k, int64_t *pairs) {
    tfidf_topk top = {0};
    tfidf_status status = tfidf_topk_start(&top, k, 1);
    if (status != TFIDF_OK) return -(int64_t)status;
    for (size_t code = 0; code < values; code++) tfidf_topk_offer(&top, (double)counts[code], code);
    tfidf_topk_finish(&top);
    for (size_t i = 0; i < top.best.count; i++) {
        *pairs++ = (int64_t)top.best.items[i].id;
        *pairs++ = (int64_t)top.best.items[i].score;
    }
    tfidf_free(top.best.items);
    return (int64_t)top.best.count;
}
