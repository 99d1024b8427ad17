/* Rows that have every term of the query. The rarest term names them, a batch at a time, and each
 * other term in turn drops those that lack it or can no longer make the cut. */
#include "search/pruner.h"

#define STRIDE 256 /* postings: steps of one size do not wait for each other's cache misses */

ALWAYS_INLINE size_t keep_present(const tfidf_presence *presence, uint32_t *restrict rows,
                                  uint16_t *restrict estimates, size_t count) {
    for (size_t i = 0; i < count; i++)
        estimates[i] *= presence[rows[i] / BLOCK].rows >> rows[i] % BLOCK & 1;
    return keep_reaching(rows, estimates, count, 1);
}

/* Keeps the rows that have a sparse term, and adds it to their estimates. They rise, so only a
 * stretch of its postings is searched. */
ALWAYS_INLINE size_t add_sparse(tfidf_bounded *term, uint32_t *restrict rows,
                                uint16_t *restrict estimates, size_t count) {
    const tfidf_postings *postings = term->postings;
    size_t first = term->passed, end = postings->df;
    while (first + STRIDE < end && postings->rows[first + STRIDE] <= rows[0]) first += STRIDE;
    size_t size = STRIDE;
    while (first + size < end && postings->rows[first + size] <= rows[count - 1]) size += STRIDE;
    term->passed = (uint32_t)(first + size - STRIDE);
    size = MINIMUM(size, end - first);
    tfidf_postings stretch = {.df = (uint32_t)size, .rows = postings->rows + first};
    uint32_t places[BATCH], found[BATCH];
    count = find_holders(&stretch, rows, count, places, found);
    for (size_t i = 0; i < count; i++) {
        uint32_t more = sparse_estimate(postings->impacts[first + found[i]], term->most);
        rows[i] = rows[places[i]];
        estimates[i] = (uint16_t)(estimates[places[i]] + more);
    }
    return count;
}

ALWAYS_INLINE void search(pruner *self, const tfidf_bounded *rarest) {
    tfidf_searcher *searcher = self->searcher;
    const tfidf_postings *postings = rarest->postings;
    for (size_t at = 0; at < postings->df; at += BATCH) {
        uint32_t *rows = searcher->candidates.items + searcher->candidates.count;
        uint16_t *estimates = searcher->estimates.items + searcher->candidates.count;
        uint32_t rest = self->terms->rest - rarest->most, cut = self->cut.value;
        size_t count = take_postings(rarest, at, cut - MINIMUM(cut, rest), rows, estimates);
        if (!(count = keep_allowed(self, rows, estimates, count))) continue;
        /* What is quickest to ask comes first. */
        tfidf_bounded *dense = self->terms + self->sparse, *end = self->terms + self->count;
        for (const tfidf_bounded *term = dense; term < end; term++)
            count = keep_present(term->postings->presence, rows, estimates, count);
        for (tfidf_bounded *term = self->terms; count && term < end; term++) {
            if (term == rarest) continue;
            if (term < dense) count = add_sparse(term, rows, estimates, count);
            else add_dense(term, rows, estimates, count);
            if (cut > (rest -= term->most)) count = keep_reaching(rows, estimates, count, cut - rest);
        }
        cut_count(&self->cut, estimates, count);
        searcher->candidates.count += count;
    }
    drop_outdone(self);
}

VECTOR_TARGET static void search_vector(pruner *self, const tfidf_bounded *rarest) {
    search(self, rarest);
}

bool tfidf_can_conjoin(const tfidf_searcher *searcher, const tfidf_visit *visit) {
    bool has_sparse = false;
    size_t count = searcher->query.terms.count;
    if (count != MAXIMUM(searcher->required.terms.count, 1)) return false;
    for (size_t i = 0; i < count; i++) {
        if (!visit->postings[i] || visit->postings[i]->packed) return false;
        has_sparse |= !visit->postings[i]->presence;
    }
    return has_sparse;
}

tfidf_status tfidf_conjoin(tfidf_searcher *searcher, const tfidf_visit *visit) {
    pruner self;
    pruner_aim aim = searcher->query.terms.count > 1 ? ROWS_WITH_ALL : ROWS_WITH_ANY;
    TRY(tfidf_pruner_start(&self, searcher, visit, aim));
    const tfidf_bounded *rarest = self.terms;
    for (size_t i = 1; i < self.sparse; i++)
        if (self.terms[i].postings->df < rarest->postings->df) rarest = self.terms + i;
    TRY(reserve(searcher, rarest->postings->df));
    if (tfidf_vectors) search_vector(&self, rarest);
    else search(&self, rarest);
    return TFIDF_OK;
}
