/* A term's positions in a segment. They stay compressed in the cache, and any one posting's are
 * read without decoding the others'. */
#ifndef TFIDF_POSITIONS_H
#define TFIDF_POSITIONS_H

#include "search/postings.h"

typedef struct {
    tfidf_run run;
    uint32_t count;
} tfidf_gaps;

typedef struct tfidf_positions {
    const uint8_t *bytes;
    const uint32_t *counts; /* by posting: how many positions it has; NULL if that is its count */
    tfidf_gaps blocks[];    /* by block of postings */
} tfidf_positions;

/* Gives a term's positions, reading and checking them all the first time. The segment has them. */
tfidf_status tfidf_positions_find(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                  const tfidf_segment *segment, const tfidf_postings *term,
                                  const tfidf_positions **found);

/* Fills all of `holders` for some rows that each have the term: `counts` and `before` then count
 * positions. Gives how many those rows have in all. */
tfidf_status tfidf_positions_locate(const tfidf_positions *positions, const tfidf_postings *term,
                                    const uint32_t *rows, size_t count, tfidf_holders holders,
                                    size_t *total);

/* Writes the positions of those rows, end to end, each with its row's label in the top 32 bits. A
 * row's never fall, unless the file is damaged. See tfidf_layout for their fields. `into` has room
 * for POSITIONS_SLACK more. */
#define POSITIONS_SLACK 4
void tfidf_positions_read(const tfidf_positions *positions, tfidf_holders holders,
                          const uint32_t *labels, size_t count, uint64_t *into);

#endif
