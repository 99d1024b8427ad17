/* The best rows of one packed term. Only the blocks whose peaks reach the k-th best score so far are
 * decoded, after Ding and Suel, "Faster top-k document retrieval using block-max indexes", 2011. */
#include "index/weights.h"
#include "search/searcher.h"

#define ROUNDING 1e-9              /* of a peak, as a share of it */
#define BLOCK_COST (4 * RUN_COST) /* of decoding and scoring one */

typedef struct {
    tfidf_topk *top;
    const tfidf_visit *visit;
    const tfidf_query_term *term;
    tfidf_packed *packed;
    double per_peak; /* no score in a block is above its peak times this */
} search;

static tfidf_status offer_block(const search *self, size_t block) {
    tfidf_topk *top = self->top;
    if (self->packed->peaks[block] * self->per_peak < top->floor) return TFIDF_OK;
    const tfidf_visit *visit = self->visit;
    uint32_t rows[POSTINGS_IN_BLOCK];
    tfidf_batch batch;
    size_t size;
    TRY(tfidf_packed_read(self->packed, block, rows, batch.counts, &size));
    packed_charge(self->packed, BLOCK_COST);
    tfidf_batch_weigh_rows(&batch, visit->segment, rows, size, &visit->snapshot->weighting,
                           visit->snapshot->mean_length);
    for (size_t i = 0; i < size; i++) {
        double score = share_of(self->term, batch.tf[i]);
        if (score >= top->floor && (!visit->allowed || has_row(visit->allowed, rows[i])))
            tfidf_topk_offer(top, score, (uint64_t)visit->number << 32 | rows[i]);
    }
    if (top->best.count > top->k + top->k / 4) tfidf_topk_tighten(top);
    return TFIDF_OK;
}

static size_t highest_from(const tfidf_packed *packed, size_t first, size_t end) {
    size_t best = first;
    for (size_t block = first; block < end; block++)
        best = packed->peaks[block] > packed->peaks[best] ? block : best;
    return best;
}

tfidf_status tfidf_offer_best_blocks(tfidf_searcher *searcher, const tfidf_visit *visit,
                                     size_t number) {
    const tfidf_query_term *term = &searcher->query.terms.items[number];
    tfidf_packed *packed = visit->postings[number]->packed;
    double per_peak = share_of(term, MAXIMUM(drift_of(visit), 1) + ROUNDING);
    search self = {&searcher->top, visit, term, packed, per_peak};
    packed_charge(packed, 4 * packed->blocks);
    /* The best block of each of k stretches goes first, which raises the floor nearly all the way. */
    size_t stretch = packed->blocks / self.top->k + 1;
    for (size_t first = 0; first < packed->blocks; first += stretch) {
        size_t end = MINIMUM(first + stretch, packed->blocks);
        TRY(offer_block(&self, highest_from(packed, first, end)));
    }
    tfidf_topk_tighten(self.top);
    for (size_t first = 0; first < packed->blocks; first += stretch) {
        size_t end = MINIMUM(first + stretch, packed->blocks);
        size_t done = highest_from(packed, first, end);
        for (size_t block = first; block < end; block++)
            if (block != done) TRY(offer_block(&self, block));
    }
    return TFIDF_OK;
}
