#include "search/positions.h"

#include "base/cpu.h"

/* Finds each block's run of gaps. In a weighted layout it also reads `counts`. */
static tfidf_status find_runs(tfidf_positions *positions, tfidf_bits bits, size_t df,
                              uint32_t *counts) {
    for (size_t at = 0, size; (size = MINIMUM(df - at, POSTINGS_IN_BLOCK)); at += size) {
        if (counts) TRY(read_counts(&bits, counts + at, size));
        uint64_t gaps = 0;
        uint32_t most = positions->most;
        for (size_t i = 0; i < size; i++) {
            uint32_t count = (uint32_t)number_at(positions->counts, at + i);
            gaps += count;
            most = MAXIMUM(most, count);
        }
        positions->most = most;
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

ALWAYS_INLINE size_t read_positions(const tfidf_positions *positions, uint32_t posting,
                                    uint32_t *restrict into) {
    tfidf_run run = positions->blocks[posting / POSTINGS_IN_BLOCK];
    run_skip(positions->bytes, &run, gaps_before(positions->counts, posting), UINT64_MAX);
    size_t count = number_at(positions->counts, posting);
    for (uint32_t i = 0, position = 0; i < count; i++)
        into[i] = position += run_next(positions->bytes, &run);
    return count;
}

VECTOR_TARGET static size_t read_positions_vector(const tfidf_positions *positions, uint32_t posting,
                                                  uint32_t *into) {
    return read_positions(positions, posting, into);
}

size_t tfidf_positions_read(const tfidf_positions *positions, uint32_t posting, uint32_t *into) {
    return (tfidf_vectors ? read_positions_vector(positions, posting, into)
                          : read_positions(positions, posting, into));
}
