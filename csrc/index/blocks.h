/* Postings come in blocks. A long term starts with a skip for each, so that any block can be found,
 * bounded and decoded without those before it. */
#ifndef TFIDF_INDEX_BLOCKS_H
#define TFIDF_INDEX_BLOCKS_H

#include "index/rice.h"

#define POSTINGS_IN_BLOCK 128
#define LONGEST_WITHOUT_SKIPS 256 /* postings */

typedef struct {
    uint32_t last_row;
    uint32_t start;         /* in bits, from the end of the skips */
    uint32_t positions;     /* how many the block has */
    uint32_t count, length; /* no posting has a higher tf part, at the segment's own mean length */
} tfidf_skip;

static inline size_t skips_for(size_t df) {
    return df > LONGEST_WITHOUT_SKIPS ? (df + POSTINGS_IN_BLOCK - 1) / POSTINGS_IN_BLOCK : 0;
}

/* Reads a block's `size` > 0 rows, which are from `*next_row` on, and moves that past them. If it is
 * then within the segment, they all are, and they rise. The block's counts come next. */
tfidf_status tfidf_read_rows(tfidf_bits *bits, uint64_t *next_row, uint32_t *rows, size_t size);

#endif
