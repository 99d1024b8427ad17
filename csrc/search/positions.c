#include "search/positions.h"

#include "base/cpu.h"

#define NEARBY 4 /* postings: reading on through so few beats starting from their block */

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

ALWAYS_INLINE void read_positions(const tfidf_positions *positions, const uint32_t *postings,
                                  size_t count, uint32_t *restrict into) {
    tfidf_run run = {0};
    for (size_t i = 0; i < count; i++) fetch(positions, postings[i]);
    for (size_t i = 0, next = 0; i < count; next = postings[i++] + 1) {
        size_t posting = postings[i], skipped = 0;
        if (posting - next < MINIMUM(NEARBY, posting % POSTINGS_IN_BLOCK) && i) {
            for (; next < posting; next++) skipped += number_at(positions->counts, next);
            for (; skipped; skipped--) run_next(positions->bytes, &run);
        } else {
            run = positions->blocks[posting / POSTINGS_IN_BLOCK];
            run_skip(positions->bytes, &run, gaps_before(positions->counts, posting), UINT64_MAX);
        }
        for (uint32_t left = number_at(positions->counts, posting), position = 0; left; left--)
            *into++ = position += run_next(positions->bytes, &run);
    }
}

VECTOR_TARGET static void read_positions_vector(const tfidf_positions *positions,
                                                const uint32_t *postings, size_t count,
                                                uint32_t *into) {
    read_positions(positions, postings, count, into);
}

void tfidf_positions_read(const tfidf_positions *positions, const uint32_t *postings, size_t count,
                          uint32_t *into) {
    if (tfidf_vectors) read_positions_vector(positions, postings, count, into);
    else read_positions(positions, postings, count, into);
}
