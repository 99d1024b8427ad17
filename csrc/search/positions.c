#include "search/positions.h"

#include "base/cpu.h"

#define WHOLE_FROM 12  /* postings of a block: for so many, decoding it all beats skipping to each */
#define MOST_GAPS 1024 /* in a block that is decoded whole */

/* Finds each block's run of gaps. In a weighted layout it also reads `counts`. */
static tfidf_status find_runs(tfidf_positions *positions, const tfidf_postings *term, tfidf_bits bits,
                              uint32_t *counts) {
    for (size_t at = 0, size; (size = MINIMUM(term->df - at, POSTINGS_IN_BLOCK)); at += size) {
        size_t block = at / POSTINGS_IN_BLOCK;
        uint64_t gaps = 0;
        if (counts) TRY(read_counts(&bits, counts + at, size));
        if (counts) gaps = sum_of(counts + at, size);
        else if (term->packed) gaps = term->packed->skips[block].positions;
        else
            for (size_t i = 0; i < size; i++) gaps += number_at(term->counts, at + i);
        if (gaps - 1 >= UINT32_MAX) return TFIDF_DAMAGED;
        positions->blocks[block].count = (uint32_t)gaps;
        TRY(tfidf_rice_pass(&bits, gaps, &positions->blocks[block].run));
    }
    return TFIDF_OK;
}

tfidf_status tfidf_positions_find(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                  const tfidf_segment *segment, const tfidf_postings *postings,
                                  const tfidf_positions **found) {
    tfidf_postings *term = postings->first;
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
    made->counts = counted ? counts : NULL;
    tfidf_bits bits = {made->bytes, 0, 8 * term->positions_size};
    TRY(find_runs(made, term, bits, counted ? counts : NULL));
    atomic_store_explicit(&term->positions, made, memory_order_release);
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

ALWAYS_INLINE tfidf_status locate(const tfidf_positions *positions, const tfidf_postings *term,
                                  const uint32_t *rows, size_t count, tfidf_holders holders,
                                  size_t *total) {
    size_t found;
    if (term->packed) TRY(tfidf_packed_find(term->packed, rows, count, holders, &found));
    else found = find_holders(term, rows, count, holders.places, holders.postings);
    if (found != count) return TFIDF_DAMAGED;
    tfidf_numbers counts = positions->counts ? (tfidf_numbers){positions->counts, 4} : term->counts;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(positions->blocks + holders.postings[i] / POSTINGS_IN_BLOCK);
    for (size_t i = 0; counts.width && i < count; i++) {
        holders.counts[i] = (uint32_t)number_at(counts, holders.postings[i]);
        holders.before[i] = (uint32_t)gaps_before(counts, holders.postings[i]);
    }
    bool fits = true;
    for (size_t i = 0; i < count; i++) {
        const tfidf_gaps *gaps = positions->blocks + holders.postings[i] / POSTINGS_IN_BLOCK;
        uint64_t before = holders.before[i];
        fits &= before + holders.counts[i] <= gaps->count;
        __builtin_prefetch(positions->bytes + gaps->run.highs / 8);
        __builtin_prefetch(positions->bytes + (gaps->run.lows + before * gaps->run.width) / 8);
    }
    *total = sum_of(holders.counts, count);
    return fits ? TFIDF_OK : TFIDF_DAMAGED;
}

VECTOR_TARGET static tfidf_status locate_vector(const tfidf_positions *positions,
                                                const tfidf_postings *term, const uint32_t *rows,
                                                size_t count, tfidf_holders holders, size_t *total) {
    return locate(positions, term, rows, count, holders, total);
}

tfidf_status tfidf_positions_locate(const tfidf_positions *positions, const tfidf_postings *term,
                                    const uint32_t *rows, size_t count, tfidf_holders holders,
                                    size_t *total) {
    return tfidf_vectors ? locate_vector(positions, term, rows, count, holders, total)
                         : locate(positions, term, rows, count, holders, total);
}

/* Gives the running sums of a block's gaps, from 0, unless there are too many. */
ALWAYS_INLINE bool sum_gaps(const uint8_t *bytes, const tfidf_gaps *gaps, uint32_t *sums) {
    uint32_t count = gaps->count;
    tfidf_bits bits = {bytes, gaps->run.lows - WIDTH_BITS, UINT64_MAX};
    if (count > MOST_GAPS || tfidf_rice_read(&bits, sums + 1, count) != TFIDF_OK) return false;
    memset(sums + 1 + count, 0, POSITIONS_SLACK * sizeof *sums);
    for (uint32_t i = 1, sum = sums[0] = 0; i <= count; i++) sums[i] = sum += sums[i];
    return true;
}

ALWAYS_INLINE void read_positions(const tfidf_positions *positions, tfidf_holders holders,
                                  const uint32_t *labels, size_t count, uint64_t *restrict into) {
    uint32_t sums[1 + MOST_GAPS + POSITIONS_SLACK];
    for (size_t i = 0, end = 0; i < count;) {
        size_t block = holders.postings[i] / POSTINGS_IN_BLOCK;
        while (++end < count && holders.postings[end] / POSTINGS_IN_BLOCK == block) {}
        const tfidf_gaps *gaps = positions->blocks + block;
        bool whole = end - i >= WHOLE_FROM && sum_gaps(positions->bytes, gaps, sums);
        for (; whole && i < end; i++) {
            const uint32_t *before = sums + holders.before[i], size = holders.counts[i];
            for (size_t at = 0; at < size; at += POSITIONS_SLACK) /* seldom twice, so well predicted */
                for (size_t j = at; j < at + POSITIONS_SLACK; j++)
                    into[j] = (uint64_t)labels[i] << 32 | (uint32_t)(before[1 + j] - *before);
            into += size;
        }
        for (; i < end; i++) {
            tfidf_run run = gaps->run;
            run_skip(positions->bytes, &run, holders.before[i], UINT64_MAX);
            for (uint32_t left = holders.counts[i], at = 0; left; left--)
                *into++ = (uint64_t)labels[i] << 32 | (at += run_next(positions->bytes, &run));
        }
    }
}

VECTOR_TARGET static void read_vector(const tfidf_positions *positions, tfidf_holders holders,
                                      const uint32_t *labels, size_t count, uint64_t *into) {
    read_positions(positions, holders, labels, count, into);
}

void tfidf_positions_read(const tfidf_positions *positions, tfidf_holders holders,
                          const uint32_t *labels, size_t count, uint64_t *into) {
    if (tfidf_vectors) read_vector(positions, holders, labels, count, into);
    else read_positions(positions, holders, labels, count, into);
}
