/* A term's postings in a segment. They are read into the cache when a query first holds the term. A
 * long term starts out packed. A short one, or one that has been unpacked, is laid out for pruning,
 * as sparse or as dense.
 *
 * A posting's impact is its tf part, over its document's norm if there is one, as a share of the
 * term's `top` impact, rounded down. It has no idf in it, so it outlives changes to the index. */
#ifndef TFIDF_POSTINGS_H
#define TFIDF_POSTINGS_H

#include "search/cache.h"
#include "search/packed.h"

/* A term in more than one of this many rows is dense: it gets a bit for every row. From about
 * here on, that takes less memory than a list of its rows. */
#define DENSE_ONE_IN 20
/* In a segment of up to this many rows, a dense term also gets a byte for every row, which is
 * quicker to read while that stays in the CPU's cache. */
#define MOST_IN_COLUMN 65536
#define RANKS 16
#define IMPACT_LANES 16 /* impacts in a vector */
#define FEW_POSTINGS 32 /* up to here, four bytes for each count take no more than a block of one */

typedef struct {
    uint32_t rows;   /* which rows of the block have the term */
    uint32_t before; /* how many earlier rows do */
} tfidf_presence;

typedef struct tfidf_postings {
    uint32_t df; /* deleted rows included */
    uint8_t ranked[RANKS]; /* 2^i postings have an impact of at least ranked[i] / 256 */
    double top;
    tfidf_packed *packed;  /* if not NULL, the term has nothing else down to `live` */
    tfidf_numbers counts;  /* by posting: four bytes each, or one, padded to whole blocks */
    /* Sparse terms only, else NULL; by posting. */
    uint32_t *rows;
    uint16_t *impacts; /* in 65,536ths; the last vector of them may be read whole */
    /* Dense terms only, else NULL. */
    uint8_t *levels;          /* by posting: its impact in 256ths. Reads may stray by BLOCK */
    uint8_t *column;          /* by row: the same, or 0; NULL past MOST_IN_COLUMN rows */
    uint8_t *peaks;           /* the highest of each block, and zeros up to a multiple of BLOCK */
    tfidf_presence *presence; /* by block */

    /* Most searches read only the fields above, which take two lines of the CPU's cache. */
    _Atomic uint64_t live; /* the last live_stamp to count them, then 32 bits of live rows */
    struct tfidf_postings *first; /* the term as it was first read, which has the rest */
    uint64_t positions_at, positions_size; /* in the blob */
    _Atomic(const struct tfidf_positions *) positions;
} tfidf_postings;

/* One thread's working memory for making postings. All zero before the first use. */
typedef struct {
    tfidf_cursor cursor;
    ARRAY(uint32_t) rows, counts;
    ARRAY(double) impacts;
    ARRAY(tfidf_postings *) uncached; /* unpacked terms that the cache had no room for */
} tfidf_decoder;
/* Frees the uncached terms, once the search of their segment is over. */
void tfidf_decoder_forget(tfidf_decoder *decoder);
void tfidf_decoder_release(tfidf_decoder *decoder);

/* Lays out decoder->rows (rising; none is fine) and decoder->counts (above 0): in the cache, to be
 * published, or without a key in a block that the caller frees. NULL: out of memory. */
tfidf_postings *tfidf_postings_lay_out(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                       const tfidf_segment *segment, const tfidf_spelling *key);
/* Likewise lays out a packed term. Its top stays the bound that its skips gave. */
tfidf_status tfidf_postings_lay_out_packed(const tfidf_postings *packed,
                                           const tfidf_snapshot *snapshot,
                                           const tfidf_segment *segment, const tfidf_spelling *key,
                                           tfidf_postings **made);
size_t tfidf_unpacked_size(const tfidf_segment *segment, size_t df, uint32_t count_width);

/* Reads a term of the segment into the cache. Its df is 0 if the segment lacks it. */
tfidf_status tfidf_postings_read(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                 const tfidf_segment *segment, tfidf_spelling key,
                                 const tfidf_postings **made);
/* Caches the decoder's postings under a key that no term has. They are then found like a term's,
 * but have no positions. */
tfidf_status tfidf_postings_make(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                 const tfidf_segment *segment, tfidf_spelling key);

/* These take a packed term. The first gives its unpacked form if there is one, and else itself. */
const tfidf_postings *tfidf_postings_latest(const tfidf_decoder *decoder, const tfidf_cache *cache,
                                            const tfidf_postings *term);
/* Where the cache has no room, what this gives lasts only until tfidf_decoder_forget. */
tfidf_status tfidf_postings_unpack(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                   const tfidf_segment *segment, const tfidf_postings **term);
/* Unpacks it only if that has become worth it, and only into the cache. */
tfidf_status tfidf_postings_promote(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                    const tfidf_segment *segment, const tfidf_postings **term);

static inline bool is_packed(const tfidf_postings *term) { return term && term->packed; }

/* Gives a term's postings from the cache, so for the whole call, or NULL if the segment lacks it. */
static inline tfidf_status find_postings(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                         const tfidf_segment *segment, tfidf_spelling term,
                                         const tfidf_postings **found) {
    *found = cache_find(snapshot->cache, segment->stamp, term);
    if (UNLIKELY(!*found)) TRY(tfidf_postings_read(decoder, snapshot, segment, term, found));
    else if ((*found)->packed) TRY(tfidf_postings_promote(decoder, snapshot, segment, found));
    if (!(*found)->df) *found = NULL;
    return TFIDF_OK;
}

size_t tfidf_postings_count_live(const tfidf_postings *term, const tfidf_segment *segment);

/* How many of the segment's live rows have the term. */
static inline size_t live_df(const tfidf_postings *term, const tfidf_segment *segment) {
    if (!segment->live) return term->df;
    uint64_t known = atomic_load_explicit(&term->live, memory_order_relaxed);
    return known >> 32 == segment->live_stamp ? (uint32_t)known
                                              : tfidf_postings_count_live(term, segment);
}

/* Says whether a row has a dense term, and gives the term's last posting up to that row, or -1. */
ALWAYS_INLINE bool is_present(const tfidf_presence *presence, uint32_t row, int32_t *posting) {
    tfidf_presence block = presence[row / BLOCK];
    uint32_t up_to_row = block.rows << (BLOCK - 1 - row % BLOCK);
    *posting = (int32_t)block.before + __builtin_popcount(up_to_row) - 1;
    return up_to_row >> (BLOCK - 1);
}

/* Finds which of some rows, in any order, have an unpacked term, and returns how many do. For each
 * it gives the row's place in `rows` and its posting, counted from the term's first. */
ALWAYS_INLINE size_t find_holders(const tfidf_postings *term, const uint32_t *rows, size_t count,
                                  uint32_t *restrict places, uint32_t *restrict postings) {
    size_t found = 0;
    if (term->presence) {
        const tfidf_presence *presence = term->presence;
        for (size_t i = 0; i < count; i++) {
            int32_t posting;
            bool present = is_present(presence, rows[i], &posting);
            places[found] = (uint32_t)i;
            postings[found] = (uint32_t)posting;
            found += present;
        }
        return found;
    }
    /* All the binary searches take each step together, so their reads overlap. */
    const uint32_t *holders = term->rows;
    memset(postings, 0, count * sizeof *postings);
    for (uint32_t size = term->df, half; (half = size / 2); size -= half)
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
