/* Rice runs: a width, the low bits of every number, and then the rest of each in unary. With the
 * halves apart, each decodes without a branch for every number. */
#ifndef TFIDF_RICE_H
#define TFIDF_RICE_H

#include "index/segment.h"

#define WIDTH_BITS 5
#define PEEKED 56 /* bits that one load is sure to give */

typedef uint32_t eight __attribute__((vector_size(32)));
extern eight tfidf_ends_in[256]; /* for each byte, the place after each of its 1 bits */

/* Bits to be read, the lowest of each byte first. TFIDF_PADDING readable bytes follow them. */
typedef struct {
    const uint8_t *bytes;
    uint64_t at, end;
} tfidf_bits;

/* Where the next number of a run has each of its halves, in bits. */
typedef struct {
    uint64_t lows, highs;
    uint32_t width;
} tfidf_run;

ALWAYS_INLINE uint64_t peek(const uint8_t *bytes, uint64_t at, uint32_t width) {
    uint64_t word;
    memcpy(&word, bytes + at / 8, sizeof word);
    return word >> at % 8 & (((uint64_t)1 << width) - 1);
}

/* Reads the next number of a run that tfidf_rice_pass has passed. */
ALWAYS_INLINE uint32_t run_next(const uint8_t *bytes, tfidf_run *run) {
    uint64_t start = run->highs, ones;
    while (UNLIKELY(!(ones = peek(bytes, run->highs, PEEKED)))) run->highs += PEEKED;
    run->highs += (uint64_t)__builtin_ctzll(ones) + 1;
    uint64_t low = peek(bytes, run->lows, run->width);
    run->lows += run->width;
    return (uint32_t)((run->highs - start - 1) << run->width | low);
}

/* Skips `count` numbers of a run. False if it does not have so many before bit `end`. */
ALWAYS_INLINE bool run_skip(const uint8_t *bytes, tfidf_run *run, uint64_t count, uint64_t end) {
    run->lows += count * run->width;
    for (; count && run->highs < end; run->highs += PEEKED) {
        uint64_t ones = peek(bytes, run->highs, PEEKED), here = (uint64_t)__builtin_popcountll(ones);
        if (here < count) {
            count -= here;
            continue;
        }
        for (uint32_t half = 32; half; half /= 2) { /* a binary search for the count-th 1 */
            uint64_t below = (uint64_t)__builtin_popcountll(ones & (((uint64_t)1 << half) - 1));
            uint64_t beyond = -(uint64_t)(below < count);
            count -= below & beyond;
            ones >>= half & beyond;
            run->highs += half & beyond;
        }
        return ++run->highs <= end;
    }
    return !count;
}

/* Appends a run of `count` > 0 numbers to bytes whose last has `*spare` bits unused. */
tfidf_status tfidf_rice_write(tfidf_bytes *out, uint32_t *spare, const uint32_t *numbers,
                              size_t count);
/* Reads a run of `count` > 0 numbers. */
tfidf_status tfidf_rice_read(tfidf_bits *bits, uint32_t *numbers, size_t count);
/* Checks such a run and moves past it, and says where it starts. */
tfidf_status tfidf_rice_pass(tfidf_bits *bits, size_t count, tfidf_run *run);

/* Reads a run of counts, which are stored less 1. */
static inline tfidf_status read_counts(tfidf_bits *bits, uint32_t *counts, size_t count) {
    TRY(tfidf_rice_read(bits, counts, count));
    for (size_t i = 0; i < count; i++) counts[i] = (counts[i] & INT32_MAX) + 1;
    return TFIDF_OK;
}

#endif
