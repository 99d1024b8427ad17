/* Estimating every row. Where a query's terms are in a good share of a segment's rows, adding them
 * all up with vectors takes less than finding out which rows to skip. */
#include "search/pruner.h"

/* Raises the cut to the k-th highest of some estimates, which are of different rows. */
ALWAYS_INLINE void start_from(tfidf_cut *cut, const uint16_t *estimates) {
    uint16_t best = 0;
    for (size_t i = 0; i < BLOCK; i++) {
        uint16_t reaching = 0;
        for (size_t j = 0; j < BLOCK; j++) reaching += estimates[j] >= estimates[i];
        best = MAXIMUM(best, reaching >= cut->k ? estimates[i] : 0);
    }
    cut_reached(cut, best);
}

/* Makes candidates of the rows of at most BLOCK blocks that make the cut, and clears by_row. */
ALWAYS_INLINE void collect(pruner *self, size_t first, size_t end, block_adder add) {
    tfidf_searcher *searcher = self->searcher;
    const uint32_t *allowed = self->visit->allowed;
    uint16_t *by_row = searcher->by_row.items, unused[BLOCK];
    uint32_t cut = self->cut.value, reached[BLOCK], blocks = 0;
    for (size_t block = first; block < end; block++) {
        uint32_t rows = add(NULL, 0, false, 0, MAXIMUM(cut, 1), by_row + block * BLOCK, unused);
        if (!cut) rows |= holders_in(self->terms + self->sparse, self->count - self->sparse, block);
        if (allowed) rows &= allowed[block];
        reached[block - first] = rows;
        blocks |= (uint32_t)(rows != 0) << (block - first);
    }
    uint32_t *rows = searcher->candidates.items + searcher->candidates.count;
    uint16_t *estimates = searcher->estimates.items + searcher->candidates.count;
    size_t count = 0;
    for (; blocks; count++) { /* one flat loop: how many rows a block has is unpredictable */
        uint32_t at = __builtin_ctz(blocks);
        rows[count] = (uint32_t)(first + at) * BLOCK + __builtin_ctz(reached[at]);
        estimates[count] = by_row[rows[count]];
        blocks &= blocks - !(reached[at] &= reached[at] - 1);
    }
    memset(by_row + first * BLOCK, 0, (end - first) * BLOCK * sizeof *by_row);
    if (count) cut_count(&self->cut, estimates, count);
    searcher->candidates.count += count;
}

ALWAYS_INLINE void estimate_all(pruner *self, block_adder add) {
    size_t blocks = blocks_for(self->visit->segment->rows), dense = self->count - self->sparse;
    const tfidf_bounded *terms = self->terms + self->sparse;
    uint16_t *by_row = self->searcher->by_row.items, highest[BLOCK] = {0};
    add_postings(self, self->sparse);
    for (size_t at = 0; at < blocks * BLOCK; at += BLOCK) {
        add(terms, dense, false, at, 0, by_row + at, by_row + at);
        for (size_t i = 0; i < BLOCK; i++) highest[i] = MAXIMUM(highest[i], by_row[at + i]);
    }
    if (!self->visit->allowed && self->cut.k <= BLOCK) start_from(&self->cut, highest);
    for (size_t first = 0; first < blocks; first += BLOCK)
        collect(self, first, MINIMUM(first + BLOCK, blocks), add);
    drop_outdone(self);
}

VECTOR_TARGET static void estimate_all_vector(pruner *self) { estimate_all(self, add_block_vector); }

tfidf_status tfidf_estimate_all(pruner *self) {
    TRY(reserve(self->searcher, self->visit->segment->rows));
    if (tfidf_vectors) estimate_all_vector(self);
    else estimate_all(self, add_block);
    return TFIDF_OK;
}
