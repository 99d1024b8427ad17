/* Pairs compete for their rows. Both rows of a pair have numbers from one range. */
#include <string.h>

#include "join/join.h"

static inline void keep_best_two(double *best, double score) {
    best[1] = MAXIMUM(best[1], MINIMUM(best[0], score));
    best[0] = MAXIMUM(best[0], score);
}

static inline double lead_over(const double *best, double score) {
    return score - best[score == best[0]];
}

tfidf_status tfidf_contest_leads(const tfidf_contest *pairs, const double *scores, double *leads) {
    double(*best)[2] = tfidf_alloc_zeroed(pairs->rows, sizeof *best);
    if (!best) return TFIDF_NO_MEMORY;
    for (uint64_t i = 0; i < pairs->count; i++)
        for (int side = 0; side < 2; side++) keep_best_two(best[pairs->sides[side][i]], scores[i]);
    for (int side = 0; side < 2; side++)
        for (uint64_t i = 0; i < pairs->count; i++)
            *leads++ = lead_over(best[pairs->sides[side][i]], scores[i]);
    tfidf_free(best);
    return TFIDF_OK;
}

void tfidf_contest_play(const tfidf_contest *pairs, const double *odds, double prior,
                         const double *repeats, double *room, double *chances, double *totals) {
    uint64_t count = pairs->count;
    for (int side = 0; side < 2; side++) {
        const uint32_t *rows = pairs->sides[side];
        const double *elsewhere = room + (side ? 0 : count);
        double *here = room + (side ? count : 0), repeat = repeats[side];
        memset(totals, 0, pairs->rows * sizeof *totals);
        for (uint64_t i = 0; i < count; i++)
            totals[rows[i]] += here[i] = prior * odds[i] * elsewhere[i];
        for (uint64_t i = 0; i < count; i++)
            here[i] = repeat + (1 - repeat) / (1 + (totals[rows[i]] - here[i]));
    }
    memset(totals, 0, pairs->rows * sizeof *totals);
    for (uint64_t i = 0; i < count; i++) {
        double allowed = prior * odds[i] * room[i] * room[count + i];
        chances[i] = allowed / (1 + allowed);
        for (int side = 0; side < 2; side++) totals[pairs->sides[side][i]] += chances[i];
    }
}
