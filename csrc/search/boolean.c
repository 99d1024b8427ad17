/* Candidates by which terms they have, whatever their scores. */
#include "base/cpu.h"
#include "search/searcher.h"
#include "index/weights.h"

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
    TRY(tfidf_cover_rows(searcher, visit->segment->rows));
    for (size_t term = 0; term < searcher->query.terms.count; term++)
        TRY(unpack(searcher, visit, visit->postings + term));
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
                                    const tfidf_postings **postings, size_t terms) {
    for (size_t term = 0; term < terms; term++) TRY(unpack(searcher, visit, postings + term));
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

#define STRIDE 32       /* postings that a row is compared with at once */
#define SEARCH_FROM 256 /* postings for each row: from here, binary searches beat striding */
#define PACKED_FROM 4   /* likewise: from here, asking a packed term beats unpacking it */

/* These keep the rows, which rise, that have the term, and return how many. */

static size_t keep_present(const tfidf_presence *presence, uint32_t *rows, size_t count) {
    size_t kept = 0;
    for (size_t at = 0, size; (size = MINIMUM(count - at, BATCH)); at += size) {
        uint32_t present[BATCH];
        for (size_t i = 0; i < size; i++)
            present[i] = presence[rows[at + i] / BLOCK].rows >> rows[at + i] % BLOCK & 1;
        for (size_t i = 0; i < size; i++) {
            rows[kept] = rows[at + i];
            kept += present[i];
        }
    }
    return kept;
}

/* After Lemire, Boytsov and Kurz, "SIMD compression and the intersection of sorted integers". */
ALWAYS_INLINE size_t keep_holders(const tfidf_postings *term, uint32_t *rows, size_t count) {
    const uint32_t *holders = term->rows;
    uint32_t places[BATCH], postings[BATCH];
    size_t kept = 0, df = term->df, next = 0;
    for (size_t at = 0, size; (size = MINIMUM(count - at, BATCH)); at += size) {
        size_t found = 0;
        if (df < STRIDE || df >= count * SEARCH_FROM) {
            found = find_holders(term, rows + at, size, places, postings);
        } else {
            for (size_t i = 0; i < size; i++) {
                uint32_t row = rows[at + i], equal = 0;
                while (holders[next + STRIDE - 1] < row && next + STRIDE < df)
                    next = MINIMUM(next + STRIDE, df - STRIDE);
                for (size_t j = 0; j < STRIDE; j++) equal |= -(uint32_t)(holders[next + j] == row);
                postings[i] = equal & 1;
            }
            for (size_t i = 0; i < size; found += postings[i++]) places[found] = (uint32_t)i;
        }
        for (size_t i = 0; i < found; i++) rows[kept++] = rows[at + places[i]];
    }
    return kept;
}

VECTOR_TARGET static size_t keep_holders_vector(const tfidf_postings *term, uint32_t *rows,
                                                size_t count) {
    return keep_holders(term, rows, count);
}

static tfidf_status keep_in_packed(tfidf_searcher *searcher, tfidf_packed *term, size_t *count) {
    TRY(RESERVE(searcher->places, *count + 1));
    TRY(RESERVE(searcher->postings, *count + 1));
    uint32_t *rows = searcher->candidates.items;
    tfidf_holders holders = {.places = searcher->places.items, .postings = searcher->postings.items};
    TRY(tfidf_packed_find(term, rows, *count, holders, count));
    for (size_t i = 0; i < *count; i++) rows[i] = rows[holders.places[i]];
    return TFIDF_OK;
}

/* NULL if the segment lacks one. */
static const tfidf_postings *rarest_of(const tfidf_postings **postings, size_t terms) {
    const tfidf_postings *rarest = NULL;
    for (size_t term = 0; term < terms; term++) {
        if (!postings[term]) return NULL;
        if (!rarest || postings[term]->df < rarest->df) rarest = postings[term];
    }
    return rarest;
}

tfidf_status tfidf_unpack_rarer(tfidf_searcher *searcher, const tfidf_visit *visit,
                                const tfidf_postings **postings, size_t terms) {
    const tfidf_postings *rarest = rarest_of(postings, terms);
    for (size_t term = 0; rarest && term < terms; term++)
        if (postings[term]->df < (size_t)rarest->df * PACKED_FROM)
            TRY(unpack(searcher, visit, postings + term));
    return TFIDF_OK;
}

tfidf_status tfidf_intersect(tfidf_searcher *searcher, tfidf_visit *visit,
                             const tfidf_postings **postings, size_t terms, bool *listed) {
    TRY(tfidf_unpack_rarer(searcher, visit, postings, terms));
    const tfidf_postings *rarest = rarest_of(postings, terms);
    searcher->candidates.count = 0;
    *listed = true;
    if (!rarest) return TFIDF_OK;
    if (rarest->presence) {
        *listed = false;
        return intersect_dense(searcher, visit, postings, terms);
    }

    TRY(RESERVE(searcher->candidates, rarest->df));
    uint32_t *rows = searcher->candidates.items;
    size_t count = 0;
    const uint32_t *allowed = visit->allowed, *holders = rarest->rows;
    if (!allowed) memcpy(rows, holders, (count = rarest->df) * sizeof *rows);
    for (size_t i = 0, df = rarest->df; allowed && i < df; i++) {
        rows[count] = holders[i];
        count += has_row(allowed, holders[i]);
    }
    for (size_t i = 0; i < terms; i++) /* dense terms first: they are quicker to ask */
        if (postings[i]->presence) count = keep_present(postings[i]->presence, rows, count);
    for (size_t i = 0; i < terms; i++)
        if (postings[i]->rows && postings[i] != rarest)
            count = tfidf_vectors ? keep_holders_vector(postings[i], rows, count)
                                  : keep_holders(postings[i], rows, count);
    for (size_t i = 0; i < terms; i++)
        if (postings[i]->packed) TRY(keep_in_packed(searcher, postings[i]->packed, &count));
    searcher->candidates.count = count;
    return TFIDF_OK;
}
