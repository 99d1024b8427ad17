/* The screen. At a high Jaccard threshold most texts have no partner, and hashes can show that with
 * no vocabulary and no matrix. sketch.c keeps three things of each row, by which sift.c links rows:
 *
 *   - Its size, which is exact.
 *   - A signature, in which each term flips one bit. Two differ in no more bits than the rows do in
 *     terms, and rows of sizes a and b that reach t differ in at most (a + b)(1 - t) / (1 + t).
 *   - A posting for each of its rarest terms. The rarest term that such rows share is among the
 *     first (1 - t) of both, and the first (1 - t) / (1 + t), the inner prefix, of the smaller.
 *
 * Hashes that collide can only link more rows. The order of rarity may be any one order. */
#ifndef TFIDF_SCREEN_H
#define TFIDF_SCREEN_H

#include "base/cpu.h"

/* A posting holds, from the top: 24 bits of its term's hash, whose other 8 choose its part; its
 * row's size, up to LARGE; whether it is in the inner prefix; and its row. */
#define LARGE 255 /* such rows are in no order of size, so all their postings count as inner */
_Static_assert(TFIDF_SCREEN_PARTS == 256, "a part stands for 8 bits");

static inline uint64_t posting_of(uint32_t hash, uint32_t size, bool is_inner, uint64_t row) {
    uint64_t high = (hash & ~0xFFu) | MINIMUM(size, LARGE);
    return high << 32 | (uint64_t)(is_inner | (size >= LARGE)) << 31 | row;
}

static inline uint64_t term_in(uint64_t posting) { return posting >> 40; }
static inline uint32_t size_in(uint64_t posting) { return (uint8_t)(posting >> 32); }
static inline bool is_inner(uint64_t posting) { return posting >> 31 & 1; }
static inline uint32_t row_in(uint64_t posting) { return posting & INT32_MAX; }

/* The margin covers the rounding of a score, and of the bounds. */
static inline double least_share(double threshold) { return threshold * (1 - 1e-9); }

static inline double differing_share(double threshold) {
    return (1 - least_share(threshold)) / (1 + least_share(threshold));
}

#endif
