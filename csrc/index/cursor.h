/* A cursor stands on a key of a segment's dictionary, and decodes that key's postings a block at a
 * time. Nothing that it reads is cached. */
#ifndef TFIDF_CURSOR_H
#define TFIDF_CURSOR_H

#include "index/blocks.h"

#define READ_AHEAD ((size_t)32 << 10) /* bytes, for a cursor that will read on */

/* What a dictionary says of a key. */
typedef struct {
    uint64_t df; /* deleted rows included. For a word: the bytes that its stem shares */
    uint64_t data, postings_size, positions_size; /* in the blob: the postings, then the positions */
} tfidf_stored;

/* All zero before the first use. */
typedef struct {
    bool ended;         /* it is past the last key, and the next two mean nothing */
    tfidf_spelling key; /* lasts until the cursor moves */
    tfidf_stored stored;

    const tfidf_segment *segment;
    const tfidf_dictionary *dictionary;
    size_t next_block;
    const uint8_t *entry, *entries_end; /* what is left of the block in hand */
    tfidf_bytes spelled, stem;
    tfidf_window entries, contents;

    tfidf_bits bits; /* of the postings */
    uint64_t decoded, next_row;
} tfidf_cursor;

/* Turns to a dictionary; seek next. `ahead` is READ_AHEAD, or 0 for a few scattered keys. */
void tfidf_cursor_open(tfidf_cursor *cursor, const tfidf_segment *segment,
                       tfidf_dictionary_kind kind, size_t ahead);
void tfidf_cursor_release(tfidf_cursor *cursor);

/* Moves to the first key that is not below `wanted`. A short way forward is quickest. */
tfidf_status tfidf_cursor_seek(tfidf_cursor *cursor, tfidf_spelling wanted);
tfidf_status tfidf_cursor_next(tfidf_cursor *cursor);

static inline bool cursor_is_on(const tfidf_cursor *cursor, tfidf_spelling key) {
    return !cursor->ended && !compare_spellings(cursor->key, key);
}

/* Decodes the key's next postings, at most POSTINGS_IN_BLOCK, and says how many: 0 after the last.
 * The rows rise and are the segment's, and the counts are above 0. */
tfidf_status tfidf_cursor_postings(tfidf_cursor *cursor, uint32_t *rows, uint32_t *counts,
                                   size_t *count);
/* Goes back to the key's first posting. */
static inline void cursor_rewind(tfidf_cursor *cursor) { cursor->decoded = 0; }
/* Adds how many live rows have the key to `df`, and puts the last of them in `row`, unless NULL. */
tfidf_status tfidf_cursor_count_live(tfidf_cursor *cursor, uint64_t *df, uint32_t *row);
/* The stem of the word that the cursor is on, until the next call. */
tfidf_status tfidf_cursor_stem(tfidf_cursor *cursor, tfidf_spelling *stem);

/* Cursors over several segments, in step. All zero before the start. */
typedef struct {
    bool ended;
    tfidf_spelling key;
    ARRAY(uint32_t) holders; /* the segments whose cursors are on the key, rising */
    tfidf_cursor *cursors;   /* by segment */
    size_t count;
    const tfidf_spelling *end;
} tfidf_walk;

/* Stands on the first key from `first` on. The walk ends before `end` (borrowed), unless NULL. */
tfidf_status tfidf_walk_start(tfidf_walk *walk, const tfidf_segment *segments, size_t count,
                              tfidf_dictionary_kind kind, tfidf_spelling first,
                              const tfidf_spelling *end);
tfidf_status tfidf_walk_next(tfidf_walk *walk);
void tfidf_walk_release(tfidf_walk *walk);

/* Adds how many live rows of all the segments have the key to `df`. */
static inline tfidf_status walk_count_live(tfidf_walk *walk, uint64_t *df) {
    for (size_t i = 0; i < walk->holders.count; i++)
        TRY(tfidf_cursor_count_live(&walk->cursors[walk->holders.items[i]], df, NULL));
    return TFIDF_OK;
}

#endif
