/* Candidates by which terms they have, whatever their scores. */
#include "base/cpu.h"
#include "search/searcher.h"
#include "search/weights.h"

void tfidf_list_marked(tfidf_searcher *searcher, const tfidf_visit *visit) {
    uint16_t *marked = searcher->by_row.items;
    uint32_t *candidates = searcher->candidates.items;
    size_t count = 0;
    for (uint32_t row = 0; row < visit->segment->rows; row++) {
        candidates[count] = row;
        count += marked[row] & (!visit->allowed || has_row(visit->allowed, row));
        marked[row] = 0;
    }
    searcher->candidates.count = count;
}

tfidf_status tfidf_unite(tfidf_searcher *searcher, const tfidf_visit *visit) {
    TRY(RESERVE(searcher->candidates, visit->segment->rows + 1));
    uint16_t *marked = searcher->by_row.items;
    for (size_t term = 0; term < searcher->query.terms.count; term++) {
        const tfidf_postings *holding = visit->postings[term];
        if (!holding) continue;
        for (size_t i = 0; holding->rows && i < holding->df; i++) marked[holding->rows[i]] = 1;
        for (size_t block = 0; holding->presence && block < blocks_for(visit->segment->rows); block++)
            FOR_EACH_BIT(bit, holding->presence[block].rows, marked[block * BLOCK + bit] = 1);
    }
    tfidf_list_marked(searcher, visit);
    return TFIDF_OK;
}

static tfidf_status intersect_dense(tfidf_searcher *searcher, tfidf_visit *visit,
                                    const tfidf_postings *const *postings, size_t terms) {
    size_t blocks = blocks_for(visit->segment->rows);
    TRY(RESERVE(searcher->bitmap, blocks));
    uint32_t *bitmap = searcher->bitmap.items;
    if (visit->allowed) memcpy(bitmap, visit->allowed, blocks * sizeof *bitmap);
    else memset(bitmap, 0xFF, blocks * sizeof *bitmap);
    for (size_t term = 0; term < terms; term++) {
        const tfidf_presence *presence = postings[term]->presence;
        for (size_t block = 0; block < blocks; block++) bitmap[block] &= presence[block].rows;
    }
    visit->allowed = bitmap;
    return TFIDF_OK;
}

/* Keeps the rows that have the term, and returns how many. */
static size_t keep_holders(const tfidf_postings *holding, uint32_t *rows, size_t count) {
    uint32_t places[BATCH], postings[BATCH];
    size_t kept = 0;
    for (size_t at = 0; at < count; at += BATCH) {
        size_t size = MINIMUM(count - at, BATCH);
        size_t found = find_holders(holding, rows + at, size, places, postings);
        for (size_t i = 0; i < found; i++) rows[kept++] = rows[at + places[i]];
    }
    return kept;
}

tfidf_status tfidf_intersect(tfidf_searcher *searcher, tfidf_visit *visit,
                             const tfidf_postings *const *postings, size_t terms, bool *listed) {
    const tfidf_postings *rarest = postings[0];
    searcher->candidates.count = 0;
    *listed = true;
    for (size_t term = 0; term < terms; term++) {
        if (!postings[term]) return TFIDF_OK;
        if (postings[term]->df < rarest->df) rarest = postings[term];
    }
    if (rarest->presence) {
        *listed = false;
        return intersect_dense(searcher, visit, postings, terms);
    }

    TRY(RESERVE(searcher->candidates, rarest->df));
    uint32_t *rows = searcher->candidates.items;
    size_t count = 0;
    for (size_t i = 0; i < rarest->df; i++) {
        rows[count] = rarest->rows[i];
        count += !visit->allowed || has_row(visit->allowed, rarest->rows[i]);
    }
    for (size_t term = 0; term < terms; term++) /* dense terms first: they are quicker to ask */
        if (postings[term]->presence) count = keep_holders(postings[term], rows, count);
    for (size_t term = 0; term < terms; term++)
        if (!postings[term]->presence && postings[term] != rarest)
            count = keep_holders(postings[term], rows, count);
    searcher->candidates.count = count;
    return TFIDF_OK;
}
