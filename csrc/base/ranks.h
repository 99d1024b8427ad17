/* Ranking a short list of keys. It is quadratic, but has no branches and fills vectors. */
#ifndef TFIDF_RANKS_H
#define TFIDF_RANKS_H

#include "base/memory.h"

#define RANK_LANES 8
#define RANK_PADDING (2 * RANK_LANES)

typedef int32_t rank_lanes
    __attribute__((vector_size(RANK_LANES * sizeof(int32_t)), aligned(4), may_alias));

/* ranks[i] is how many keys are smaller than keys[i], so equal keys share a rank. Both arrays have
 * RANK_PADDING spare items, which are read and written. */
ALWAYS_INLINE void rank_keys(const int32_t *keys, size_t size, int32_t *ranks) {
    for (size_t at = 0; at < size; at += 2 * RANK_LANES) {
        rank_lanes low = *(const rank_lanes *)(keys + at), low_ranks = {0};
        rank_lanes high = *(const rank_lanes *)(keys + at + RANK_LANES), high_ranks = {0};
        for (size_t i = 0; i < size; i++) {
            low_ranks -= low > keys[i];
            high_ranks -= high > keys[i];
        }
        *(rank_lanes *)(ranks + at) = low_ranks;
        *(rank_lanes *)(ranks + at + RANK_LANES) = high_ranks;
    }
}

#endif
