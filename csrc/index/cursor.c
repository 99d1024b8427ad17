#include "index/cursor.h"

void tfidf_cursor_open(tfidf_cursor *cursor, const tfidf_segment *segment,
                       tfidf_dictionary_kind kind, size_t ahead) {
    cursor->ended = true;
    cursor->segment = segment;
    cursor->dictionary = &segment->dictionaries[kind];
    cursor->entries.buffer.count = cursor->contents.buffer.count = 0;
    cursor->entries.ahead = cursor->contents.ahead = ahead;
}

void tfidf_cursor_release(tfidf_cursor *cursor) {
    tfidf_free(cursor->spelled.items);
    tfidf_free(cursor->stem.items);
    tfidf_free(cursor->entries.buffer.items);
    tfidf_free(cursor->contents.buffer.items);
}

static inline tfidf_spelling first_key(const tfidf_dictionary *dictionary, size_t block) {
    const tfidf_block *blocks = dictionary->blocks + block;
    return spelling_at(dictionary->keys + blocks[0].key, blocks[1].key - blocks[0].key);
}

/* Reads at most eight bytes, so the padding covers it, and sums of these do not overflow. */
ALWAYS_INLINE uint64_t read_number(const uint8_t **at) {
    uint64_t number = *(*at)++;
    if (LIKELY(number < 128)) return number;
    number &= 127;
    for (uint32_t shift = 7, byte = 128; byte >= 128 && shift < 56; shift += 7) {
        byte = *(*at)++;
        number |= (uint64_t)(byte & 127) << shift;
    }
    return number;
}

static tfidf_status enter_next_block(tfidf_cursor *cursor) {
    const tfidf_block *block = &cursor->dictionary->blocks[cursor->next_block++];
    uint64_t size = block[1].entries - block[0].entries;
    TRY(tfidf_window_read(&cursor->entries, &cursor->segment->blob, block->entries, size,
                          &cursor->entry));
    cursor->entries_end = cursor->entry + size;
    cursor->stored.data = block->data;
    cursor->key.length = cursor->stored.postings_size = cursor->stored.positions_size = 0;
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status next_key(tfidf_cursor *cursor) {
    if (cursor->entry == cursor->entries_end) {
        if ((cursor->ended = cursor->next_block == cursor->dictionary->count)) return TFIDF_OK;
        TRY(enter_next_block(cursor));
    }
    const uint8_t *at = cursor->entry, *end = cursor->entries_end;
    uint64_t shared = read_number(&at), rest = read_number(&at);
    if (shared > cursor->key.length || at > end || rest > (size_t)(end - at)) return TFIDF_DAMAGED;
    /* Made from its two parts: reading back the bytes that are about to be stored would stall. */
    uint64_t prefix = cursor->key.prefix;
    if (shared < 8)
        prefix = (prefix & ~(UINT64_MAX >> 8 * shared)) | spelling_at(at, rest).prefix >> 8 * shared;
    cursor->spelled.count = shared;
    TRY(append_padded(&cursor->spelled, at, rest));
    cursor->key = (tfidf_spelling){prefix, cursor->spelled.items, shared + rest};
    at += rest;
    cursor->stored.data += cursor->stored.postings_size + cursor->stored.positions_size;
    cursor->stored.df = read_number(&at);
    cursor->stored.postings_size = read_number(&at);
    cursor->stored.positions_size = read_number(&at);
    cursor->entry = at;
    cursor->decoded = 0;
    return at <= end ? TFIDF_OK : TFIDF_DAMAGED;
}

tfidf_status tfidf_cursor_next(tfidf_cursor *cursor) { return next_key(cursor); }

tfidf_status tfidf_cursor_seek(tfidf_cursor *cursor, tfidf_spelling wanted) {
    const tfidf_dictionary *dictionary = cursor->dictionary;
    bool in_this_block = !cursor->ended && compare_spellings(cursor->key, wanted) <= 0 &&
                         (cursor->next_block == dictionary->count ||
                          compare_spellings(wanted, first_key(dictionary, cursor->next_block)) < 0);
    if (!in_this_block) {
        size_t block = 0;
        for (size_t size = dictionary->count, half; (half = size / 2); size -= half)
            block += compare_spellings(first_key(dictionary, block + half), wanted) <= 0 ? half : 0;
        cursor->next_block = block;
        cursor->entry = cursor->entries_end = NULL;
        TRY(next_key(cursor));
    }
    while (!cursor->ended && compare_spellings(cursor->key, wanted) < 0) TRY(next_key(cursor));
    cursor->decoded = 0;
    return TFIDF_OK;
}

tfidf_status tfidf_cursor_postings(tfidf_cursor *cursor, uint32_t *rows, uint32_t *counts,
                                   size_t *count) {
    size_t size = *count = MINIMUM(cursor->stored.df - cursor->decoded, POSTINGS_IN_BLOCK);
    if (!size) return TFIDF_OK;
    if (!cursor->decoded) {
        TRY(tfidf_window_read(&cursor->contents, &cursor->segment->blob, cursor->stored.data,
                              cursor->stored.postings_size, &cursor->bits.bytes));
        cursor->next_row = 0;
        cursor->bits.at = 8 * sizeof(tfidf_skip) * skips_for(cursor->stored.df);
        cursor->bits.end = 8 * cursor->stored.postings_size;
        if (cursor->bits.at > cursor->bits.end) return TFIDF_DAMAGED;
    }
    TRY(tfidf_read_rows(&cursor->bits, &cursor->next_row, rows, size));
    TRY(read_counts(&cursor->bits, counts, size));
    cursor->decoded += size;
    return cursor->next_row <= cursor->segment->rows ? TFIDF_OK : TFIDF_DAMAGED;
}

tfidf_status tfidf_cursor_count_live(tfidf_cursor *cursor, uint64_t *df, uint32_t *row) {
    const uint32_t *live = cursor->segment->live;
    if (!live && !row) {
        *df += cursor->stored.df;
        return cursor->stored.df <= cursor->segment->rows ? TFIDF_OK : TFIDF_DAMAGED;
    }
    uint32_t rows[POSTINGS_IN_BLOCK], counts[POSTINGS_IN_BLOCK];
    for (size_t count = 1; count;) {
        TRY(tfidf_cursor_postings(cursor, rows, counts, &count));
        *df += live ? count_rows_in(live, rows, count) : count;
        for (size_t i = 0; row && i < count; i++)
            if (!live || has_row(live, rows[i])) *row = rows[i];
    }
    cursor_rewind(cursor);
    return TFIDF_OK;
}

tfidf_status tfidf_cursor_stem(tfidf_cursor *cursor, tfidf_spelling *stem) {
    size_t shared = cursor->stored.df;
    if (shared > cursor->key.length) return TFIDF_DAMAGED;
    cursor->stem.count = 0;
    TRY(append_padded(&cursor->stem, cursor->key.bytes, shared));
    if (cursor->stored.postings_size) {
        const uint8_t *rest;
        TRY(tfidf_window_read(&cursor->contents, &cursor->segment->blob, cursor->stored.data,
                              cursor->stored.postings_size, &rest));
        TRY(append_padded(&cursor->stem, rest, cursor->stored.postings_size));
    }
    *stem = spelling_at(cursor->stem.items, cursor->stem.count);
    return TFIDF_OK;
}

static void find_least(tfidf_walk *walk) {
    size_t found = 0;
    for (size_t i = 0; i < walk->count; i++) {
        const tfidf_cursor *cursor = &walk->cursors[i];
        int order = cursor->ended ? 1 : found ? compare_spellings(cursor->key, walk->key) : -1;
        if (order > 0) continue;
        if (order < 0) found = 0, walk->key = cursor->key;
        walk->holders.items[found++] = (uint32_t)i;
    }
    walk->holders.count = found;
    walk->ended = !found || (walk->end && compare_spellings(walk->key, *walk->end) >= 0);
}

tfidf_status tfidf_walk_start(tfidf_walk *walk, const tfidf_segment *segments, size_t count,
                              tfidf_dictionary_kind kind, tfidf_spelling first,
                              const tfidf_spelling *end) {
    TRY(RESERVE(walk->holders, count));
    if (!(walk->cursors = tfidf_alloc_zeroed(count, sizeof *walk->cursors))) return TFIDF_NO_MEMORY;
    walk->count = count;
    walk->end = end;
    for (size_t i = 0; i < count; i++) {
        tfidf_cursor_open(&walk->cursors[i], &segments[i], kind, READ_AHEAD);
        TRY(tfidf_cursor_seek(&walk->cursors[i], first));
    }
    find_least(walk);
    return TFIDF_OK;
}

tfidf_status tfidf_walk_next(tfidf_walk *walk) {
    for (size_t i = 0; i < walk->holders.count; i++)
        TRY(next_key(&walk->cursors[walk->holders.items[i]]));
    find_least(walk);
    return TFIDF_OK;
}

void tfidf_walk_release(tfidf_walk *walk) {
    for (size_t i = 0; i < walk->count; i++) tfidf_cursor_release(&walk->cursors[i]);
    tfidf_free(walk->cursors);
    tfidf_free(walk->holders.items);
}
