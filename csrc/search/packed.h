/* A long term as its segment stores it. A search decodes only the blocks that it needs, until those
 * have cost so much that the term is worth decoding whole (postings.h). */
#ifndef TFIDF_PACKED_H
#define TFIDF_PACKED_H

#include <stdatomic.h>

#include "index/cursor.h"

typedef struct {
    const tfidf_skip *skips; /* their last rows rise, and are the segment's */
    size_t df, blocks;
    tfidf_bits bits;
    _Atomic uint64_t spent; /* on reading it packed, in the units below */
    double peaks[];         /* by block: no posting's impact is higher */
} tfidf_packed;

/* Rough costs, in nanoseconds. */
#define DECODING_COST 6 /* of a posting, when its term is decoded whole and cached */
#define RUN_COST 128    /* of a block's rows, or of its counts */
#define LOOKUP_COST 20  /* of looking for one row */

static inline void packed_charge(tfidf_packed *term, uint64_t cost) {
    atomic_fetch_add_explicit(&term->spent, cost, memory_order_relaxed);
}

/* Checks the skips of a term whose fields are set. */
bool tfidf_packed_is_sound(const tfidf_packed *term, size_t rows);

/* Decodes a block's rows, and its counts unless that is NULL, and says how many it has. */
tfidf_status tfidf_packed_read(const tfidf_packed *term, size_t block, uint32_t *rows,
                               uint32_t *counts, size_t *size);

/* How many rows of a set have the term. A damaged block has none, until a search refuses it. */
size_t tfidf_packed_count_in(tfidf_packed *term, const uint32_t *set);

/* For each of some rows that has a term: its place among them, and its posting. */
typedef struct {
    uint32_t *places;
    uint32_t *postings; /* counted from the term's first */
    uint32_t *counts;   /* NULL: not wanted */
    uint32_t *before;   /* the sum of the counts before it in its block; NULL: not wanted */
} tfidf_holders;

/* Finds which of some rows have the term, and says how many. Rising rows are found soonest. */
tfidf_status tfidf_packed_find(tfidf_packed *term, const uint32_t *rows, size_t count,
                               tfidf_holders holders, size_t *found);

#endif
