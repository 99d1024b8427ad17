#include "search/packed.h"

#include "base/cpu.h"

bool tfidf_packed_is_sound(const tfidf_packed *term, size_t rows) {
    const tfidf_skip *skips = term->skips;
    bool sound = skips[term->blocks - 1].last_row < rows;
    for (size_t i = 0; i < term->blocks; i++)
        sound &= skips[i].start < term->bits.end && skips[i].count - 1 <= INT32_MAX &&
                 (!i || skips[i - 1].last_row < skips[i].last_row);
    return sound;
}

/* Leaves `bits` at the block's counts. */
ALWAYS_INLINE tfidf_status enter(const tfidf_packed *term, size_t block, tfidf_bits *bits,
                                 uint32_t *rows, size_t *size) {
    const tfidf_skip *skip = term->skips + block;
    uint64_t next_row = block ? skip[-1].last_row + 1 : 0;
    *size = MINIMUM(term->df - block * POSTINGS_IN_BLOCK, POSTINGS_IN_BLOCK);
    *bits = (tfidf_bits){term->bits.bytes, skip->start, term->bits.end};
    TRY(tfidf_read_rows(bits, &next_row, rows, *size));
    return next_row == skip->last_row + 1 ? TFIDF_OK : TFIDF_DAMAGED;
}

tfidf_status tfidf_packed_read(const tfidf_packed *term, size_t block, uint32_t *rows,
                               uint32_t *counts, size_t *size) {
    tfidf_bits bits;
    TRY(enter(term, block, &bits, rows, size));
    return counts ? read_counts(&bits, counts, *size) : TFIDF_OK;
}

size_t tfidf_packed_count_in(tfidf_packed *term, const uint32_t *set) {
    uint32_t rows[POSTINGS_IN_BLOCK];
    size_t found = 0;
    for (size_t block = 0, size; block < term->blocks; block++)
        if (tfidf_packed_read(term, block, rows, NULL, &size) == TFIDF_OK)
            found += count_rows_in(set, rows, size);
    packed_charge(term, term->blocks * RUN_COST);
    return found;
}

/* The first block that ends at a row or after it. There is one. */
ALWAYS_INLINE size_t block_for(const tfidf_packed *term, uint32_t row) {
    size_t block = 0;
    for (size_t size = term->blocks, half; (half = size / 2); size -= half)
        block += half & -(size_t)(term->skips[block + half - 1].last_row < row);
    return block;
}

/* A row's place in a block that does not end before it. The block is padded with higher rows. */
ALWAYS_INLINE uint32_t place_in(const uint32_t *block, uint32_t row) {
    uint32_t below = 0;
    for (size_t i = 0; i < POSTINGS_IN_BLOCK; i++) below += (int32_t)block[i] < (int32_t)row;
    return below;
}

ALWAYS_INLINE tfidf_status find(tfidf_packed *term, const uint32_t *rows, size_t count,
                                tfidf_holders holders, size_t *how_many) {
    uint32_t held[POSTINGS_IN_BLOCK], counts[POSTINGS_IN_BLOCK];
    size_t found = 0, runs = 0;
    for (size_t i = 0; i < count;) {
        if (rows[i] > term->skips[term->blocks - 1].last_row && ++i) continue;
        size_t block = block_for(term, rows[i]), size, first_found = found;
        tfidf_bits bits;
        TRY(enter(term, block, &bits, held, &size));
        for (size_t at = size; at < POSTINGS_IN_BLOCK; at++) held[at] = INT32_MAX;
        uint32_t first = block ? term->skips[block - 1].last_row + 1 : 0;
        for (uint32_t span = held[size - 1] - first; i < count && rows[i] - first <= span; i++) {
            uint32_t place = place_in(held, rows[i]);
            holders.places[found] = (uint32_t)i;
            holders.postings[found] = (uint32_t)block * POSTINGS_IN_BLOCK + place;
            found += held[place] == rows[i];
        }
        runs++;
        if (!holders.counts || found == first_found) continue;
        TRY(read_counts(&bits, counts, size));
        runs++;
        for (size_t at = first_found; at < found; at++) {
            uint32_t place = holders.postings[at] % POSTINGS_IN_BLOCK;
            holders.counts[at] = counts[place];
            if (holders.before) holders.before[at] = (uint32_t)sum_of(counts, place);
        }
    }
    packed_charge(term, runs * RUN_COST + count * LOOKUP_COST);
    *how_many = found;
    return TFIDF_OK;
}

VECTOR_TARGET static tfidf_status find_vector(tfidf_packed *term, const uint32_t *rows, size_t count,
                                              tfidf_holders holders, size_t *found) {
    return find(term, rows, count, holders, found);
}

tfidf_status tfidf_packed_find(tfidf_packed *term, const uint32_t *rows, size_t count,
                               tfidf_holders holders, size_t *found) {
    return tfidf_vectors ? find_vector(term, rows, count, holders, found)
                         : find(term, rows, count, holders, found);
}
