/* Every document's norm. A row's terms arrive in byte order, so its sum has the same bits in
 * whatever segment it lies. */
#include "search/query.h"
#include "index/weights.h"

static tfidf_status add_term(const tfidf_snapshot *snapshot, tfidf_cursor *cursor, double idf,
                             double *norms) {
    bool squares = snapshot->weighting.norm == TFIDF_NORM_L2;
    uint32_t rows[POSTINGS_IN_BLOCK];
    tfidf_batch batch;
    while (cursor->decoded < cursor->stored.df) {
        size_t size;
        TRY(tfidf_cursor_postings(cursor, rows, batch.counts, &size));
        tfidf_batch_weigh_rows(&batch, cursor->segment, rows, size, &snapshot->weighting,
                               snapshot->mean_length);
        for (size_t i = 0; i < size; i++) {
            double weight = batch.tf[i] * idf;
            norms[rows[i]] += squares ? weight * weight : fabs(weight);
        }
    }
    return TFIDF_OK;
}

static tfidf_status add_terms(const tfidf_snapshot *snapshot, tfidf_walk *walk, double *const *norms) {
    tfidf_spelling end = first_weightless();
    TRY(tfidf_walk_start(walk, snapshot->segments, snapshot->segment_count, TFIDF_TERMS,
                         (tfidf_spelling){0}, &end));
    while (!walk->ended) {
        uint64_t df = 0;
        if (snapshot->corpus_terms) df = corpus_df(snapshot, walk->key);
        else TRY(walk_count_live(walk, &df));
        double idf = idf_part(&snapshot->weighting, (double)snapshot->documents, (double)df);
        for (size_t i = 0; i < walk->holders.count; i++) {
            uint32_t holder = walk->holders.items[i];
            TRY(add_term(snapshot, &walk->cursors[holder], idf, norms[holder]));
        }
        TRY(tfidf_walk_next(walk));
    }
    return TFIDF_OK;
}

tfidf_status tfidf_norms(const tfidf_snapshot *snapshot, double *const *norms) {
    tfidf_walk walk = {0};
    tfidf_status status = add_terms(snapshot, &walk, norms);
    tfidf_walk_release(&walk);
    return status;
}
