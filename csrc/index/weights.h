/* The tf parts of postings, a batch at a time, so that the divisions share vector instructions. */
#ifndef TFIDF_WEIGHTS_H
#define TFIDF_WEIGHTS_H

#include "index/segment.h"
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
/* The same for the counts in batch->counts, which some rows of a segment have. */
void tfidf_batch_weigh_rows(tfidf_batch *batch, const tfidf_segment *segment, const uint32_t *rows,
                            size_t size, const tfidf_weighting *weighting, double mean_length);

uint32_t tfidf_long_length(const tfidf_segment *segment, uint32_t row);

/* `lengths` are the segment's. They come apart, so that a loop can fix their width. */
ALWAYS_INLINE uint32_t length_among(tfidf_numbers lengths, const tfidf_segment *segment,
                                    uint32_t row) {
    uint32_t length = (uint32_t)number_at(lengths, row);
    if (LIKELY(lengths.width != 1 || length != UINT8_MAX)) return length;
    return tfidf_long_length(segment, row);
}

ALWAYS_INLINE tfidf_document size_of_row(const tfidf_segment *segment, uint32_t row) {
    return (tfidf_document){length_among(segment->lengths, segment, row),
                            (uint32_t)number_at(segment->largest_counts, row)};
}

/* No size of a sound file is below a count. This keeps a damaged one's from dividing by 0. */
ALWAYS_INLINE tfidf_document at_least(tfidf_document size, uint32_t count) {
    return (tfidf_document){MAXIMUM(size.length, count), MAXIMUM(size.largest_count, count)};
}

#endif
