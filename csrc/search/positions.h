/* A term's positions in a segment. They stay compressed in the cache, and any one posting's are
 * read without decoding the others'. */
#ifndef TFIDF_POSITIONS_H
#define TFIDF_POSITIONS_H

#include "search/postings.h"

typedef struct tfidf_positions {
    const uint8_t *bytes;
    tfidf_numbers counts; /* by posting: how many positions it has */
    tfidf_run blocks[];   /* the gaps of each block of postings */
} tfidf_positions;

/* Gives a term's positions, reading and checking them all the first time. The segment has them. */
tfidf_status tfidf_positions_find(tfidf_decoder *decoder, const tfidf_snapshot *snapshot,
                                  const tfidf_segment *segment, const tfidf_postings *term,
                                  const tfidf_positions **found);

/* Writes the positions of some postings, end to end: as many for each as `counts` says, with its
 * label in the top 32 bits. A posting's never fall, unless the file is damaged. See tfidf_layout for
 * their fields. `into` has room for POSITIONS_SLACK more. */
#define POSITIONS_SLACK 4
void tfidf_positions_read(const tfidf_positions *positions, const uint32_t *postings,
                          const uint32_t *labels, size_t count, uint64_t *into);

#endif
