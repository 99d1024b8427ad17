/* The tf parts of postings, a batch at a time, so that the divisions share vector instructions. */
#ifndef TFIDF_WEIGHTS_H
#define TFIDF_WEIGHTS_H

#include "search/segment.h"
#include "weight/formulas.h"

#define BATCH 256 /* postings: enough to hide a call's cost, few enough to stay in the L1 cache */

typedef struct {
    uint32_t counts[BATCH];
    tfidf_document sizes[BATCH];
    double tf[BATCH];
} tfidf_batch;

/* Fills the first `size` of batch->tf. */
void tfidf_batch_weigh(tfidf_batch *batch, size_t size, const tfidf_weighting *weighting,
                       double mean_length);
/* The same for `size` postings of a segment, from `first` on. */
void tfidf_batch_weigh_postings(tfidf_batch *batch, const tfidf_segment *segment, uint64_t first,
                                size_t size, const tfidf_weighting *weighting, double mean_length);

#endif
