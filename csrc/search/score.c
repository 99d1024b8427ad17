/* Exact scores of many rows: each term is added to those that have it. */
#include "search/score.h"

/* A term's postings are read whole unless it has this many for each candidate: then a binary
 * search for each candidate costs less. */
#define SEARCH_FROM 12
#define MOST_AT_ONCE UINT16_MAX /* candidates in a lot: by_row holds their places */

/* Like find_holders, for the postings from `first` to `end`, given each candidate's place + 1 by
 * row. It writes one item past the last. */
ALWAYS_INLINE size_t scan_for_holders(const uint32_t *rows, uint32_t first, uint32_t end,
                                      const uint16_t *place_by_row, uint32_t *restrict places,
                                      uint32_t *restrict postings) {
    size_t found = 0;
    for (uint32_t i = first; i < end; i++) {
        postings[found] = i;
        found += place_by_row[rows[i]] != 0;
    }
    for (size_t i = 0; i < found; i++) places[i] = place_by_row[rows[postings[i]]] - 1u;
    return found;
}

/* Fills searcher->places and searcher->postings for one term, in the cheapest way. */
ALWAYS_INLINE size_t list_holders(tfidf_searcher *searcher, const tfidf_postings *listed,
                                  size_t number, const uint32_t *rows, size_t count) {
    uint32_t *places = searcher->places.items, *postings = searcher->postings.items;
    if (listed->presence || listed->df >= searcher->candidates.count * SEARCH_FROM)
        return find_holders(listed, rows, count, places, postings);
    uint32_t first = 0, end = listed->df;
    if (count < searcher->candidates.count) { /* one of several lots, whose rows rise */
        end = first = searcher->scanned.items[number];
        while (end < listed->df && listed->rows[end] <= rows[count - 1]) end++;
        searcher->scanned.items[number] = end;
    }
    return scan_for_holders(listed->rows, first, end, searcher->by_row.items, places, postings);
}

ALWAYS_INLINE tfidf_status add_term(tfidf_searcher *searcher, const tfidf_visit *visit, size_t number,
                                    const uint32_t *rows, size_t count) {
    const tfidf_postings *listed = visit->postings[number];
    uint32_t *places = searcher->places.items, *postings = searcher->postings.items;
    size_t found;
    if (listed->packed) { /* which puts each posting's count in its place */
        tfidf_holders holders = {places, postings, postings, NULL};
        TRY(tfidf_packed_find(listed->packed, rows, count, holders, &found));
        packed_charge(listed->packed, count * CANDIDATE_COST);
    } else {
        found = list_holders(searcher, listed, number, rows, count);
    }

    const tfidf_query_term term = searcher->query.terms.items[number];
    const tfidf_document *sizes = searcher->sizes.items;
    double *sums = searcher->sums.items;
    tfidf_batch batch;
    for (size_t size; found; found -= size, places += size, postings += size) {
        size = MINIMUM(found, BATCH);
        for (size_t i = 0; i < size; i++) {
            batch.counts[i] =
                listed->packed ? postings[i] : (uint32_t)number_at(listed->counts, postings[i]);
            batch.sizes[i] = sizes[places[i]];
        }
        tfidf_batch_weigh(&batch, size, &visit->snapshot->weighting, visit->snapshot->mean_length);
        for (size_t i = 0; i < size; i++) sums[places[i]] += share_of(&term, batch.tf[i]);
    }
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status score(tfidf_searcher *searcher, const tfidf_visit *visit,
                                 const uint32_t *rows, size_t count) {
    uint16_t *place_by_row = searcher->by_row.items;
    double *sums = searcher->sums.items;
    for (size_t i = 0; i < count; i++) {
        place_by_row[rows[i]] = (uint16_t)(i + 1);
        searcher->sizes.items[i] = size_of_row(visit->segment, rows[i]);
        sums[i] = 0;
    }
    tfidf_status status = TFIDF_OK;
    for (size_t term = 0; term < searcher->query.terms.count && status == TFIDF_OK; term++)
        if (visit->postings[term]) status = add_term(searcher, visit, term, rows, count);
    for (size_t i = 0; i < count; i++) {
        place_by_row[rows[i]] = 0;
        offer_row(searcher, visit, rows[i], sums[i]);
    }
    return status;
}

VECTOR_TARGET static tfidf_status score_vector(tfidf_searcher *searcher, const tfidf_visit *visit,
                                               const uint32_t *rows, size_t count) {
    return score(searcher, visit, rows, count);
}

/* Puts the candidates in order of row, so that each lot reads its own stretch of the postings. */
static tfidf_status prepare_lots(tfidf_searcher *searcher, const tfidf_visit *visit) {
    size_t count = searcher->candidates.count, terms = searcher->query.terms.count, sorted = 1;
    TRY(RESERVE(searcher->scanned, terms));
    memset(searcher->scanned.items, 0, terms * sizeof *searcher->scanned.items);
    TRY(RESERVE(searcher->candidates, count + 1));
    const uint32_t *rows = searcher->candidates.items;
    while (sorted < count && rows[sorted - 1] < rows[sorted]) sorted++;
    if (sorted == count) return TFIDF_OK;
    for (size_t i = 0; i < count; i++) searcher->by_row.items[rows[i]] = 1;
    tfidf_list_marked(searcher, visit);
    return TFIDF_OK;
}

tfidf_status tfidf_score_candidates(tfidf_searcher *searcher, const tfidf_visit *visit) {
    size_t count = searcher->candidates.count, room = MINIMUM(count, MOST_AT_ONCE) + 1;
    catch_up(searcher, visit);
    if (count <= FEW_CANDIDATES) return tfidf_score_few(searcher, visit);
    TRY(tfidf_cover_rows(searcher, visit->segment->rows));
    if (count > MOST_AT_ONCE) TRY(prepare_lots(searcher, visit));
    TRY(RESERVE(searcher->sums, room));
    TRY(RESERVE(searcher->sizes, room));
    TRY(RESERVE(searcher->places, room));
    TRY(RESERVE(searcher->postings, room));
    for (size_t at = 0; at < count; at += MOST_AT_ONCE) {
        const uint32_t *rows = searcher->candidates.items + at;
        size_t size = MINIMUM(count - at, MOST_AT_ONCE);
        TRY(tfidf_vectors ? score_vector(searcher, visit, rows, size)
                          : score(searcher, visit, rows, size));
    }
    return TFIDF_OK;
}
