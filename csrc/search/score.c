/* Exact scores. A document's sum takes the query's terms in byte order. */
#include "base/cpu.h"
#include "search/searcher.h"
#include "search/weights.h"

/* A term's postings are read whole unless it has this many for each candidate: then a binary
 * search for each candidate costs less. */
#define SEARCH_FROM 12
#define MOST_AT_ONCE UINT16_MAX /* candidates: by_row holds their places */

static inline double score_of(const tfidf_snapshot *snapshot, const tfidf_query *query,
                              const tfidf_part *part, uint32_t row, double sum) {
    if (snapshot->weighting.norm == TFIDF_NORM_NONE) return sum;
    double norm = part->norms[row];
    if (snapshot->weighting.norm == TFIDF_NORM_L2) return cosine_of(sum, query->square, norm);
    return norm > 0 ? sum / norm : 0;
}

static inline double product(const tfidf_query_term *term, double tf) {
    return term->weight * (tf * term->idf);
}

/* Like find_holders, given each candidate's place + 1 by row. It writes one item past the last. */
ALWAYS_INLINE size_t scan_for_holders(const tfidf_profile *profile, const uint16_t *place_by_row,
                                      uint32_t *restrict places, uint32_t *restrict postings) {
    const uint32_t *rows = profile->rows;
    size_t found = 0;
    for (uint32_t i = 0, df = profile->df; i < df; i++) {
        postings[found] = i;
        found += place_by_row[rows[i]] != 0;
    }
    for (size_t i = 0; i < found; i++) places[i] = place_by_row[rows[postings[i]]] - 1u;
    return found;
}

ALWAYS_INLINE void add_term(tfidf_searcher *searcher, const tfidf_visit *visit, size_t number,
                            const uint32_t *rows, size_t count) {
    const tfidf_profile *profile = visit->profiles[number];
    uint32_t *places = searcher->places.items, *postings = searcher->postings.items;
    size_t found = profile->presence || profile->df >= count * SEARCH_FROM
                       ? find_holders(profile, rows, count, places, postings)
                       : scan_for_holders(profile, searcher->by_row.items, places, postings);

    const tfidf_query_term term = searcher->query.terms.items[number];
    const tfidf_segment *segment = visit->part->segment;
    const tfidf_document *sizes = searcher->sizes.items;
    double *sums = searcher->sums.items;
    tfidf_batch batch;
    for (size_t size; found; found -= size, places += size, postings += size) {
        size = MINIMUM(found, BATCH);
        for (size_t i = 0; i < size; i++) {
            batch.counts[i] = count_at(segment, profile->first + postings[i]);
            batch.sizes[i] = sizes[places[i]];
        }
        tfidf_batch_weigh(&batch, size, &visit->snapshot->weighting, visit->snapshot->mean_length);
        for (size_t i = 0; i < size; i++) sums[places[i]] += product(&term, batch.tf[i]);
    }
}

ALWAYS_INLINE void score(tfidf_searcher *searcher, const tfidf_visit *visit, const uint32_t *rows,
                         size_t count) {
    uint16_t *place_by_row = searcher->by_row.items;
    double *sums = searcher->sums.items;
    for (size_t i = 0; i < count; i++) {
        place_by_row[rows[i]] = (uint16_t)(i + 1);
        searcher->sizes.items[i] = visit->part->segment->sizes[rows[i]];
        sums[i] = 0;
    }
    for (size_t term = 0; term < searcher->query.terms.count; term++)
        if (visit->profiles[term]) add_term(searcher, visit, term, rows, count);
    for (size_t i = 0; i < count; i++) {
        place_by_row[rows[i]] = 0;
        tfidf_topk_offer(&searcher->top,
                         score_of(visit->snapshot, &searcher->query, visit->part, rows[i], sums[i]),
                         (uint64_t)visit->number << 32 | rows[i]);
    }
}

VECTOR_TARGET static void score_vector(tfidf_searcher *searcher, const tfidf_visit *visit,
                                       const uint32_t *rows, size_t count) {
    score(searcher, visit, rows, count);
}

tfidf_status tfidf_score_candidates(tfidf_searcher *searcher, const tfidf_visit *visit) {
    size_t count = searcher->candidates.count, room = MINIMUM(count, MOST_AT_ONCE) + 1;
    TRY(RESERVE(searcher->sums, room));
    TRY(RESERVE(searcher->sizes, room));
    TRY(RESERVE(searcher->places, room));
    TRY(RESERVE(searcher->postings, room));
    for (size_t at = 0; at < count; at += MOST_AT_ONCE) {
        const uint32_t *rows = searcher->candidates.items + at;
        if (tfidf_vectors) score_vector(searcher, visit, rows, MINIMUM(count - at, MOST_AT_ONCE));
        else score(searcher, visit, rows, MINIMUM(count - at, MOST_AT_ONCE));
    }
    return TFIDF_OK;
}

tfidf_status tfidf_explain(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                           tfidf_counted queries, uint64_t number, uint32_t row,
                           tfidf_share *shares, double *score) {
    tfidf_query *query = &searcher->query;
    TRY(tfidf_query_read(query, &queries, 0));
    TRY(tfidf_query_look_up(query, snapshot));
    tfidf_query_weigh(query, snapshot);

    const tfidf_weighting *weighting = &snapshot->weighting;
    const tfidf_part *part = &snapshot->parts[number];
    double sum = 0, divisor = part->norms ? part->norms[row] : 1;
    if (weighting->norm == TFIDF_NORM_L2) divisor = sqrt(divisor * query->square);
    for (size_t i = 0; i < query->terms.count; i++) {
        const tfidf_query_term *term = &query->terms.items[i];
        const tfidf_profile *profile = profiles_in(query, number)[i];
        tfidf_share *share = &shares[i];
        *share = (tfidf_share){.df = term->df, .idf = term->idf};
        uint32_t place, posting;
        if (!profile || !find_holders(profile, &row, 1, &place, &posting)) continue;
        share->count = count_at(part->segment, profile->first + posting);
        share->tf = tf_part(weighting->tf, weighting, (double)share->count,
                            part->segment->sizes[row], snapshot->mean_length);
        sum += product(term, share->tf);
        if (divisor > 0) share->share = product(term, share->tf) / divisor;
    }
    *score = score_of(snapshot, query, part, row, sum);
    return TFIDF_OK;
}
