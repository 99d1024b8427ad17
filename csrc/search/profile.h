/* A term's profile in a segment: its weights there in fixed point, laid out for pruning.
 *
 * A posting's impact is its tf part, over its document's norm if there is one, as a share of the
 * term's `top` impact, rounded down. It has no idf in it, so it outlives changes to the index.
 * A profile is made when a query first holds the term, and only `live` changes. */
#ifndef TFIDF_PROFILE_H
#define TFIDF_PROFILE_H

#include "search/arena.h"
#include "search/segment.h"

/* A term in more than one of this many rows is dense: it gets a byte for every row. A higher
 * number speeds up queries, and takes more memory. */
#define DENSE_ONE_IN 20
#define RANKS 16

typedef struct {
    uint32_t rows;   /* which rows of the block have the term */
    uint32_t before; /* how many earlier rows do */
} tfidf_presence;

typedef struct {
    const uint32_t *rows;
    uint64_t first; /* posting */
    uint32_t df;    /* deleted rows included */
    double top;
    _Atomic uint64_t live;  /* the last part to count them: its stamp, then 32 bits of live rows */
    uint8_t ranked[RANKS]; /* 2^i postings have an impact of at least ranked[i] / 256 */
    /* Dense terms only, else NULL. Both arrays of bytes are padded with zeros to whole blocks. */
    uint8_t *column;          /* the impact of each row, in 256ths */
    uint8_t *peaks;           /* the highest of each block */
    tfidf_presence *presence; /* by block */
    uint16_t impacts[];       /* sparse terms only: by posting, in 65,536ths */
} tfidf_profile;

struct tfidf_profiles {
    double mean_length;
    tfidf_arena arena;
    _Atomic(tfidf_profile *) by_term[];
};

/* NULL: out of memory. */
const tfidf_profile *tfidf_profile_make(const tfidf_part *part, const tfidf_weighting *weighting,
                                        uint32_t term);

static inline const tfidf_profile *profile_of(const tfidf_part *part,
                                              const tfidf_weighting *weighting, uint32_t term) {
    const tfidf_profile *made =
        atomic_load_explicit(&part->profiles->by_term[term], memory_order_acquire);
    return LIKELY(made) ? made : tfidf_profile_make(part, weighting, term);
}

size_t tfidf_profile_count_live(const tfidf_profile *profile, const tfidf_part *part);

/* How many of the part's live rows have the term. */
static inline size_t live_df(const tfidf_profile *profile, const tfidf_part *part) {
    if (!part->live) return profile->df;
    uint64_t known = atomic_load_explicit(&profile->live, memory_order_relaxed);
    return known >> 32 == part->stamp ? (uint32_t)known : tfidf_profile_count_live(profile, part);
}

/* Finds which of some rows, in any order, have the term, and returns how many do. For each it gives
 * the row's place in `rows` and its posting, counted from the term's first. */
ALWAYS_INLINE size_t find_holders(const tfidf_profile *profile, const uint32_t *rows, size_t count,
                                  uint32_t *restrict places, uint32_t *restrict postings) {
    size_t found = 0;
    if (profile->presence) {
        const tfidf_presence *presence = profile->presence;
        for (size_t i = 0; i < count; i++) {
            tfidf_presence block = presence[rows[i] / BLOCK];
            uint32_t up_to_row = block.rows << (BLOCK - 1 - rows[i] % BLOCK);
            places[found] = (uint32_t)i;
            postings[found] = block.before + __builtin_popcount(up_to_row) - 1;
            found += up_to_row >> (BLOCK - 1);
        }
        return found;
    }
    /* All the binary searches take each step together, so their reads overlap. */
    const uint32_t *holders = profile->rows;
    memset(postings, 0, count * sizeof *postings);
    for (uint32_t size = profile->df, half; (half = size / 2); size -= half)
        for (size_t i = 0; i < count; i++)
            postings[i] += half & -(uint32_t)(holders[postings[i] + half] <= rows[i]);
    for (size_t i = 0; i < count; i++) {
        uint32_t posting = postings[i];
        places[found] = (uint32_t)i;
        postings[found] = posting;
        found += holders[posting] == rows[i];
    }
    return found;
}

#endif
