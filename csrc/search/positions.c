#include "search/positions.h"

#include "base/cpu.h"

#define WHOLE_FROM 12  /* postings of a block: for so many, decoding it all beats skipping to each */
#define MOST_GAPS 1024 /* in a block that is decoded whole */

/* Finds each block's run of gaps. In a weighted layout it also reads `counts`. */
static tfidf_status find_runs(tfidf_positions *positions, tfidf_bits bits, size_t df,
                              uint32_t *counts) {
    for (size_t at = 0, size; (size = MINIMUM(df - at, POSTINGS_IN_BLOCK)); at += size) {
        if (counts) TRY(read_counts(&bits, counts + at, size));
        uint64_t gaps = 0;
        for (size_t i = 0; i < size; i++) gaps += number_at(positions->counts, at + i);
        TRY(tfidf_rice_pass(&bits, gaps, &positions->blocks[at / POSTINGS_IN_BLOCK]));
    }
    return TFIDF_OK;
}

tfidf_status tfidf_positions_find(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                  const tfidf_segment *segment, const tfidf_postings *term,
                                  const tfidf_positions **found) {
    if ((*found = atomic_load_explicit(&term->positions, memory_order_acquire))) return TFIDF_OK;
    const uint8_t *stored;
    tfidf_cursor_open(&decoder->cursor, segment, TFIDF_TERMS, 0);
    TRY(tfidf_window_read(&decoder->cursor.contents, &segment->blob, term->positions_at,
                          term->positions_size, &stored));

    size_t blocks = (term->df + POSTINGS_IN_BLOCK - 1) / POSTINGS_IN_BLOCK;
    size_t counted = segment->layout.weighted ? term->df : 0;
    tfidf_positions *made = tfidf_cache_take(
        snapshot->cache, sizeof *made + blocks * sizeof *made->blocks + counted * sizeof(uint32_t) +
                             term->positions_size + TFIDF_PADDING);
    if (!made) return TFIDF_NO_MEMORY;
    uint32_t *counts = (uint32_t *)(made->blocks + blocks);
    made->bytes = memcpy(counts + counted, stored, term->positions_size);
    made->counts = counted ? (tfidf_numbers){counts, sizeof *counts} : term->counts;
    tfidf_bits bits = {made->bytes, 0, 8 * term->positions_size};
    TRY(find_runs(made, bits, term->df, counted ? counts : NULL));
    atomic_store_explicit(&((tfidf_postings *)term)->positions, made, memory_order_release);
    *found = made;
    return TFIDF_OK;
}

/* The sum of the counts from the start of a posting's block up to it. */
ALWAYS_INLINE uint64_t gaps_before(tfidf_numbers counts, uint32_t posting) {
    uint32_t first = posting - posting % POSTINGS_IN_BLOCK;
    if (counts.width != 1) return sum_of((const uint32_t *)counts.items + first, posting - first);
    /* The whole block, masked, needs no branch. Counts of one byte are padded to whole blocks. */
    const uint8_t *bytes = (const uint8_t *)counts.items + first, before = (uint8_t)(posting - first);
    uint16_t sum = 0;
    for (uint8_t i = 0; i < POSTINGS_IN_BLOCK; i++) sum += (uint8_t)(bytes[i] & -(i < before));
    return sum;
}

/* Fetches where a posting's gaps would lie if each posting had one. */
ALWAYS_INLINE void fetch(const tfidf_positions *positions, uint32_t posting) {
    size_t within = posting % POSTINGS_IN_BLOCK, width = positions->counts.width;
    const tfidf_run *run = positions->blocks + posting / POSTINGS_IN_BLOCK;
    __builtin_prefetch(positions->bytes + run->highs / 8);
    __builtin_prefetch(positions->bytes + (run->lows + within * run->width) / 8);
    __builtin_prefetch((const char *)positions->counts.items + (posting ^ CACHE_LINE) * width);
}

/* Reads postings of one block, whose counts are bytes. NULL: it has too many gaps. */
ALWAYS_INLINE uint64_t *read_block(const tfidf_positions *positions, const uint32_t *postings,
                                   const uint32_t *labels, size_t count, uint64_t *restrict into) {
    size_t block = *postings / POSTINGS_IN_BLOCK;
    const uint8_t *counts = (const uint8_t *)positions->counts.items + block * POSTINGS_IN_BLOCK;
    uint32_t starts[POSTINGS_IN_BLOCK], sums[1 + MOST_GAPS + POSITIONS_SLACK], gaps = 0;
    for (size_t i = 0; i < POSTINGS_IN_BLOCK; gaps += counts[i++]) starts[i] = gaps;
    tfidf_bits bits = {positions->bytes, positions->blocks[block].lows - WIDTH_BITS, UINT64_MAX};
    if (gaps > MOST_GAPS || tfidf_rice_read(&bits, sums + 1, gaps) != TFIDF_OK) return NULL;
    memset(sums + 1 + gaps, 0, POSITIONS_SLACK * sizeof *sums);
    for (uint32_t i = 1, sum = sums[0] = 0; i <= gaps; i++) sums[i] = sum += sums[i];
    for (size_t i = 0; i < count; i++) {
        size_t within = postings[i] % POSTINGS_IN_BLOCK, size = counts[within];
        const uint32_t *before = sums + starts[within];
        for (size_t at = 0; at < size; at += POSITIONS_SLACK) /* seldom twice, so well predicted */
            for (size_t j = at; j < at + POSITIONS_SLACK; j++)
                into[j] = (uint64_t)labels[i] << 32 | (uint32_t)(before[1 + j] - *before);
        into += size;
    }
    return into;
}

ALWAYS_INLINE void read_positions(const tfidf_positions *positions, const uint32_t *postings,
                                  const uint32_t *labels, size_t count, uint64_t *restrict into) {
    for (size_t i = 0; i < count; i++) fetch(positions, postings[i]);
    for (size_t i = 0, end = 0; i < count;) {
        size_t block = postings[i] / POSTINGS_IN_BLOCK;
        while (++end < count && postings[end] / POSTINGS_IN_BLOCK == block) {}
        bool whole = end - i >= WHOLE_FROM && positions->counts.width == 1;
        uint64_t *after = whole ? read_block(positions, postings + i, labels + i, end - i, into) : NULL;
        if (after) into = after, i = end;
        for (; i < end; i++) {
            tfidf_run run = positions->blocks[block];
            run_skip(positions->bytes, &run, gaps_before(positions->counts, postings[i]), UINT64_MAX);
            for (uint32_t left = number_at(positions->counts, postings[i]), at = 0; left; left--)
                *into++ = (uint64_t)labels[i] << 32 | (at += run_next(positions->bytes, &run));
        }
    }
}

VECTOR_TARGET static void read_vector(const tfidf_positions *positions, const uint32_t *postings,
                                      const uint32_t *labels, size_t count, uint64_t *into) {
    read_positions(positions, postings, labels, count, into);
}

void tfidf_positions_read(const tfidf_positions *positions, const uint32_t *postings,
                          const uint32_t *labels, size_t count, uint64_t *into) {
    if (tfidf_vectors) read_vector(positions, postings, labels, count, into);
    else read_positions(positions, postings, labels, count, into);
}
