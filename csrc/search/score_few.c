/* Exact scores of a few rows. Every term is weighed for every row, whether it has it or not, so no
 * loop's length hangs on which do. */
#include "search/score.h"

#define LANES 4 /* rows that are taken together */

ALWAYS_INLINE void find_sparse_counts(const tfidf_postings *term, const uint32_t *rows,
                                      uint32_t *restrict counts) {
    const uint32_t *holders = term->rows, *found[LANES] = {holders, holders, holders, holders};
    for (size_t size = term->df, half; (half = size / 2); size -= half)
        for (size_t i = 0; i < LANES; i++)
            found[i] = found[i][half] <= rows[i] ? found[i] + half : found[i];
    for (size_t i = 0; i < LANES; i++) {
        uint32_t held = -(uint32_t)(*found[i] == rows[i]);
        counts[i] = (uint32_t)number_at(term->counts, (size_t)(found[i] - holders) & held) & held;
    }
}

static tfidf_status find_packed_counts(tfidf_packed *term, const uint32_t *rows, size_t count,
                                       uint32_t *restrict counts) {
    uint32_t places[FEW_CANDIDATES], held[FEW_CANDIDATES];
    size_t found;
    TRY(tfidf_packed_find(term, rows, count, (tfidf_holders){places, held, held, NULL}, &found));
    packed_charge(term, count * CANDIDATE_COST);
    memset(counts, 0, count * sizeof *counts);
    for (size_t i = 0; i < found; i++) counts[places[i]] = held[i];
    return TFIDF_OK;
}

/* Gives each row's count of a term, or 0. The rows fill whole lanes. */
ALWAYS_INLINE tfidf_status find_counts(const tfidf_postings *term, const uint32_t *rows, size_t count,
                                       uint32_t *restrict counts) {
    if (term->packed) return find_packed_counts(term->packed, rows, count, counts);
    for (size_t at = 0; term->rows && at < count; at += LANES)
        find_sparse_counts(term, rows + at, counts + at);
    for (size_t i = 0; term->presence && i < count; i++) {
        int32_t posting;
        uint32_t held = -(uint32_t)is_present(term->presence, rows[i], &posting);
        counts[i] = (uint32_t)number_at(term->counts, (uint32_t)posting & held) & held;
    }
    return TFIDF_OK;
}

/* Fills batch->tf, with 0 for a count of 0. Adding that leaves a sum's bits as they are. */
ALWAYS_INLINE void weigh(tfidf_batch *batch, const uint32_t *counts, size_t size,
                         const tfidf_snapshot *snapshot) {
    for (size_t i = 0; i < size; i++) batch->counts[i] = MAXIMUM(counts[i], 1);
    tfidf_batch_weigh(batch, size, &snapshot->weighting, snapshot->mean_length);
    for (size_t i = 0; i < size; i++) {
        uint64_t bits;
        memcpy(&bits, batch->tf + i, sizeof bits);
        bits &= -(uint64_t)(counts[i] != 0);
        memcpy(batch->tf + i, &bits, sizeof bits);
    }
}

ALWAYS_INLINE tfidf_status score(tfidf_searcher *searcher, const tfidf_visit *visit) {
    const uint32_t *candidates = searcher->candidates.items;
    size_t count = searcher->candidates.count, terms = searcher->query.terms.count;
    size_t width = count + -count % LANES;
    uint32_t rows[FEW_CANDIDATES], counts[BATCH];
    tfidf_document sizes[FEW_CANDIDATES];
    double sums[FEW_CANDIDATES] = {0};
    for (size_t i = 0; i < width; i++) rows[i] = candidates[MINIMUM(i, count - 1)];
    for (size_t i = 0; i < width; i++) sizes[i] = size_of_row(visit->segment, rows[i]);

    tfidf_batch batch;
    for (size_t first = 0, end = 0; first < terms; first = end) {
        size_t size = 0;
        for (; end < terms && size + width <= BATCH; end++) {
            if (!visit->postings[end]) continue;
            TRY(find_counts(visit->postings[end], rows, width, counts + size));
            for (size_t at = 0; at < width; at += LANES, size += LANES)
                memcpy(batch.sizes + size, sizes + at, LANES * sizeof *sizes);
        }
        weigh(&batch, counts, size, visit->snapshot);
        const double *tf = batch.tf;
        for (size_t number = first; number < end; number++) {
            const tfidf_query_term term = searcher->query.terms.items[number];
            for (size_t at = 0; visit->postings[number] && at < width; at += LANES, tf += LANES)
                for (size_t i = 0; i < LANES; i++) sums[at + i] += share_of(&term, tf[i]);
        }
    }
    for (size_t i = 0; i < count; i++) offer_row(searcher, visit, rows[i], sums[i]);
    return TFIDF_OK;
}

VECTOR_TARGET static tfidf_status score_vector(tfidf_searcher *searcher, const tfidf_visit *visit) {
    return score(searcher, visit);
}

tfidf_status tfidf_score_few(tfidf_searcher *searcher, const tfidf_visit *visit) {
    if (!searcher->candidates.count) return TFIDF_OK;
    return tfidf_vectors ? score_vector(searcher, visit) : score(searcher, visit);
}

tfidf_status tfidf_explain_row(const tfidf_query *query, const tfidf_snapshot *snapshot,
                               size_t number, uint32_t row, tfidf_share *shares, double *score) {
    const tfidf_weighting *weighting = &snapshot->weighting;
    const tfidf_segment *segment = &snapshot->segments[number];
    double sum = 0, divisor = segment->norms ? segment->norms[row] : 1;
    if (weighting->norm == TFIDF_NORM_L2) divisor = sqrt(divisor * query->square);
    for (size_t i = 0; i < query->terms.count; i++) {
        const tfidf_query_term *term = &query->terms.items[i];
        const tfidf_postings *listed = postings_in(query, number)[i];
        tfidf_share *share = &shares[i];
        *share = (tfidf_share){.df = term->df, .idf = term->idf};
        uint32_t rows[LANES] = {row, row, row, row}, counts[LANES] = {0};
        if (listed) TRY(find_counts(listed, rows, LANES, counts));
        if (!(share->count = *counts)) continue;
        share->tf = tf_part(weighting->tf, weighting, (double)share->count,
                            at_least(size_of_row(segment, row), (uint32_t)share->count),
                            snapshot->mean_length);
        sum += share_of(term, share->tf);
        if (divisor > 0) share->share = share_of(term, share->tf) / divisor;
    }
    *score = score_of(snapshot, query, segment, row, sum);
    return TFIDF_OK;
}
