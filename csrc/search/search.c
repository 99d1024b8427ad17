/* From queries to hits. */
#include "search/searcher.h"

tfidf_searcher *tfidf_searcher_new(void) { return tfidf_alloc_zeroed(1, sizeof(tfidf_searcher)); }

void tfidf_searcher_free(tfidf_searcher *searcher) {
    if (!searcher) return;
    tfidf_query_release(&searcher->query);
    tfidf_query_release(&searcher->required);
    tfidf_decoder_release(&searcher->decoder);
    void *blocks[] = {
        searcher->candidates.items, searcher->by_row.items,    searcher->bitmap.items,
        searcher->bounded.items,    searcher->estimates.items, searcher->sums.items,
        searcher->sizes.items,      searcher->places.items,    searcher->postings.items,
        searcher->top.best.items,   searcher->scores.items,    searcher->segments.items,
        searcher->rows.items,       searcher->numbers.items,   searcher->per_query.items,
        searcher->scanned.items,    searcher,
    };
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) tfidf_free(blocks[i]);
}

const tfidf_hits *tfidf_searcher_hits(const tfidf_searcher *searcher) { return &searcher->hits; }

tfidf_status tfidf_cover_rows(tfidf_searcher *searcher, size_t rows) {
    size_t had = searcher->by_row.count;
    rows = blocks_for(rows) * BLOCK;
    if (rows <= had) return TFIDF_OK;
    TRY(RESERVE(searcher->by_row, rows));
    memset(searcher->by_row.items + had, 0, (rows - had) * sizeof *searcher->by_row.items);
    searcher->by_row.count = rows;
    return TFIDF_OK;
}

/* Whether the segment has just one of the query's terms, and that one is packed. */
static bool has_one_packed(const tfidf_searcher *searcher, const tfidf_visit *visit, size_t *number) {
    size_t present = 0, terms = searcher->query.terms.count;
    for (size_t i = 0; i < terms; i++)
        if (visit->postings[i]) present++, *number = i;
    bool needs_others = searcher->required.terms.count && terms > 1;
    return present == 1 && !needs_others && visit->postings[*number]->packed;
}

tfidf_status tfidf_search_segment(tfidf_searcher *searcher, tfidf_visit visit) {
    bool can_prune = tfidf_can_prune(&searcher->query), listed = false;
    size_t only = 0, needed = searcher->required.terms.count;
    const tfidf_postings **required = needed ? postings_in(&searcher->required, visit.number) : NULL;
    if (catch_up(searcher, &visit)) {
        if (can_prune && has_one_packed(searcher, &visit, &only))
            return tfidf_offer_best_blocks(searcher, &visit, only);
        TRY(tfidf_unpack_rarer(searcher, &visit, required, needed));
        catch_up(searcher, &visit);
    }
    if (can_prune && (listed = tfidf_can_conjoin(searcher, &visit)))
        TRY(tfidf_conjoin(searcher, &visit));
    else if (needed) TRY(tfidf_intersect(searcher, &visit, required, needed, &listed));
    if (!listed) TRY(can_prune ? tfidf_prune(searcher, &visit) : tfidf_unite(searcher, &visit));
    return tfidf_score_candidates(searcher, &visit);
}

tfidf_status tfidf_report(tfidf_searcher *searcher, const tfidf_snapshot *snapshot) {
    tfidf_topk_finish(&searcher->top);
    size_t found = searcher->top.best.count, at = searcher->hits.count;
    size_t room = at + found + 1; /* so that the arrays are never NULL */
    TRY(RESERVE(searcher->scores, room));
    TRY(RESERVE(searcher->segments, room));
    TRY(RESERVE(searcher->rows, room));
    TRY(RESERVE(searcher->numbers, room));
    TRY(RESERVE(searcher->per_query, searcher->per_query.count + 1));
    for (size_t i = 0; i < found; i++, at++) {
        tfidf_scored hit = searcher->top.best.items[i];
        const tfidf_segment *segment = &snapshot->segments[hit.id >> 32];
        uint32_t row = (uint32_t)hit.id;
        searcher->scores.items[at] = hit.score;
        searcher->segments.items[at] = (uint32_t)(hit.id >> 32);
        searcher->rows.items[at] = row;
        uint64_t number = segment->numbers.width ? number_at(segment->numbers, row) : row;
        searcher->numbers.items[at] = (int64_t)((uint64_t)segment->first_number + number);
    }
    searcher->per_query.items[searcher->per_query.count++] = found;
    searcher->hits = (tfidf_hits){at,
                                  searcher->scores.items,
                                  searcher->segments.items,
                                  searcher->rows.items,
                                  searcher->numbers.items,
                                  searcher->per_query.items};
    return TFIDF_OK;
}

/* Searches for searcher->query and searcher->required, whose terms have been set. */
static tfidf_status search(tfidf_searcher *searcher, const tfidf_snapshot *snapshot, uint64_t k,
                           double min_score, uint32_t *const *allowed) {
    tfidf_query *query = &searcher->query;
    TRY(tfidf_query_look_up(query, &searcher->decoder, snapshot));
    if (searcher->required.terms.count)
        TRY(tfidf_query_look_up(&searcher->required, &searcher->decoder, snapshot));
    tfidf_query_weigh(query, snapshot);

    TRY(tfidf_topk_start(&searcher->top, k, min_score));
    for (size_t number = 0; number < snapshot->segment_count; number++) {
        const tfidf_segment *segment = &snapshot->segments[number];
        const uint32_t *its_allowed = allowed ? allowed[number] : segment->live;
        if (number) tfidf_topk_tighten(&searcher->top);
        tfidf_visit visit = {snapshot, segment, number, postings_in(query, number), its_allowed};
        tfidf_status status = tfidf_search_segment(searcher, visit);
        tfidf_decoder_forget(&searcher->decoder);
        TRY(status);
    }
    return tfidf_report(searcher, snapshot);
}

/* Starts a later query's first cache misses, for the oldest segment: that is mostly the largest. */
ALWAYS_INLINE void prefetch_buckets(const tfidf_snapshot *snapshot, const tfidf_counted *queries,
                                    size_t row) {
    if (!snapshot->segment_count) return;
    for (size_t i = queries->row_starts[row]; i < queries->row_starts[row + 1]; i++) {
        tfidf_spelling term = spelling_of(&queries->terms, queries->entries[i].term);
        size_t bucket = bucket_of(snapshot->cache, snapshot->segments->stamp, term);
        __builtin_prefetch(snapshot->cache->buckets + bucket);
    }
}

tfidf_status tfidf_search(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                          tfidf_counted queries, tfidf_counted required, uint64_t k,
                          double min_score, uint32_t *const *allowed, bool again) {
    if (!again) searcher->hits.count = searcher->per_query.count = searcher->required.terms.count = 0;
    for (size_t first = searcher->per_query.count, row = first; row < queries.rows; row++) {
        if (row > first && snapshot->cache->size > snapshot->cache->limit) return TFIDF_ASKING;
        if (row + 1 < queries.rows) prefetch_buckets(snapshot, &queries, row + 1);
        TRY(tfidf_query_read(&searcher->query, &queries, row));
        if (required.rows) TRY(tfidf_query_read(&searcher->required, &required, row));
        TRY(search(searcher, snapshot, k, min_score, allowed));
    }
    return TFIDF_OK;
}
