/* The screen. At a high Jaccard threshold most texts have no partner, and hashes can show that with
 * no vocabulary and no matrix. sketch.c keeps three things of each row, and sift.c compares them:
 *
 *   - Its size, which is exact.
 *   - A signature, in which each term flips one bit. Two differ in no more bits than the rows do in
 *     terms, and rows of sizes a and b that reach t differ in at most (a + b)(1 - t) / (1 + t).
 *   - A posting for each of its rarest terms. The rarest term that such rows share is among the
 *     first (1 - t) of both, and the first (1 - t) / (1 + t), the inner prefix, of the smaller.
 *
 * Hashes that collide can only let more rows pass. The order of rarity may be any one order. */
#ifndef TFIDF_SCREEN_H
#define TFIDF_SCREEN_H

#include "base/cpu.h"

/* A posting holds, from the top: the bits of its term's hash that do not choose its part; whether
 * it lies outside the inner prefix; its row's size, up to LARGE; and its row. */
#define ROW_BITS 31
#define LARGE 255 /* such rows are in no order of size, so all their postings count as inner */
#define OUTER (LARGE + 1)
#define PLACES (2 * OUTER)

static inline uint64_t posting_of(uint32_t hash, bool is_outer, uint64_t size, uint64_t row) {
    uint64_t place = size >= LARGE ? LARGE : size + is_outer * OUTER;
    return ((uint64_t)(hash / TFIDF_SCREEN_PARTS) * PLACES + place) << ROW_BITS | row;
}

static inline uint64_t term_in(uint64_t posting) { return (posting >> ROW_BITS) / PLACES; }
static inline uint32_t place_in(uint64_t posting) { return (posting >> ROW_BITS) % PLACES; }
static inline uint32_t row_in(uint64_t posting) { return posting % (UINT64_C(1) << ROW_BITS); }

/* The margin covers the rounding of a score, and of the bounds. */
static inline double least_share(const tfidf_screen *screen) {
    return screen->threshold * (1 - 1e-9);
}

static inline double differing_share(const tfidf_screen *screen) {
    return (1 - least_share(screen)) / (1 + least_share(screen));
}

#endif
