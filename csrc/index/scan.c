/* What callers other than a search ask of segments. */
#include "index/cursor.h"

struct tfidf_scan {
    tfidf_cursor cursor;
    tfidf_walk walk;
    tfidf_string_list keys, stems;
    ARRAY(uint64_t) numbers;
    ARRAY(tfidf_entry) entries;
};

tfidf_scan *tfidf_scan_new(void) { return tfidf_alloc_zeroed(1, sizeof(tfidf_scan)); }

void tfidf_scan_free(tfidf_scan *scan) {
    if (!scan) return;
    tfidf_cursor_release(&scan->cursor);
    tfidf_walk_release(&scan->walk);
    void *blocks[] = {scan->keys.bytes.items,    scan->keys.offsets.items, scan->stems.bytes.items,
                      scan->stems.offsets.items, scan->numbers.items,      scan->entries.items,
                      scan};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) tfidf_free(blocks[i]);
}

tfidf_scanned tfidf_scan_contents(const tfidf_scan *scan) {
    return (tfidf_scanned){strings_in(&scan->keys), strings_in(&scan->stems), scan->numbers.items,
                           scan->entries.items};
}

tfidf_status tfidf_scan_terms(tfidf_scan *scan, const tfidf_segment *segments, uint64_t count) {
    tfidf_walk *walk = &scan->walk;
    tfidf_spelling end = first_weightless();
    TRY(tfidf_walk_start(walk, segments, count, TFIDF_TERMS, (tfidf_spelling){0}, &end));
    while (!walk->ended) {
        uint64_t df = 0;
        TRY(walk_count_live(walk, &df));
        if (df) {
            TRY(tfidf_list_append(&scan->keys, walk->key.bytes, walk->key.length));
            TRY(RESERVE(scan->numbers, scan->numbers.count + 1));
            scan->numbers.items[scan->numbers.count++] = df;
        }
        TRY(tfidf_walk_next(walk));
    }
    return TFIDF_OK;
}

static tfidf_status start(tfidf_cursor *cursor, const tfidf_segment *segment,
                          tfidf_dictionary_kind kind) {
    tfidf_cursor_open(cursor, segment, kind, 4 * READ_AHEAD);
    return tfidf_cursor_seek(cursor, (tfidf_spelling){0});
}

static inline bool has_weight(const tfidf_cursor *cursor) {
    return !cursor->ended && compare_spellings(cursor->key, first_weightless()) < 0;
}

static tfidf_status append_stem(tfidf_scan *scan) {
    tfidf_spelling stem;
    TRY(tfidf_cursor_stem(&scan->cursor, &stem));
    return tfidf_list_append(&scan->stems, stem.bytes, stem.length);
}

tfidf_status tfidf_scan_keys(tfidf_scan *scan, const tfidf_segment *segment,
                             tfidf_dictionary_kind kind) {
    tfidf_cursor *cursor = &scan->cursor;
    TRY(start(cursor, segment, kind));
    while (has_weight(cursor)) {
        TRY(tfidf_list_append(&scan->keys, cursor->key.bytes, cursor->key.length));
        if (kind == TFIDF_WORDS) TRY(append_stem(scan));
        TRY(tfidf_cursor_next(cursor));
    }
    return TFIDF_OK;
}

/* Counts each row's terms in `next`, or, with `entries`, puts each where `next` says. */
static tfidf_status deal_terms(tfidf_cursor *cursor, const tfidf_segment *segment, uint32_t first,
                               uint32_t count, uint64_t *next, tfidf_entry *entries, size_t room) {
    uint32_t rows[POSTINGS_IN_BLOCK], counts[POSTINGS_IN_BLOCK];
    TRY(start(cursor, segment, TFIDF_TERMS));
    for (uint32_t term = 0; has_weight(cursor); term++) {
        size_t size;
        do {
            TRY(tfidf_cursor_postings(cursor, rows, counts, &size));
            for (size_t i = 0; i < size; i++) {
                if (rows[i] - first >= count) continue;
                uint64_t at = next[rows[i] - first]++;
                if (at < room) entries[at] = (tfidf_entry){term, counts[i]};
            }
        } while (size && rows[size - 1] < first + count);
        TRY(tfidf_cursor_next(cursor));
    }
    return TFIDF_OK;
}

tfidf_status tfidf_scan_rows(tfidf_scan *scan, const tfidf_segment *segment, uint32_t first,
                             uint32_t count) {
    TRY(RESERVE(scan->numbers, (size_t)count + 2));
    uint64_t *starts = memset(scan->numbers.items, 0, ((size_t)count + 2) * sizeof *starts);
    TRY(deal_terms(&scan->cursor, segment, first, count, starts + 2, NULL, 0));
    for (size_t row = 0; row < count; row++) starts[row + 2] += starts[row + 1];
    size_t room = starts[count + 1];
    TRY(RESERVE(scan->entries, room));
    /* Filling a row moves its start to its end, which is where the next row's belongs. */
    return deal_terms(&scan->cursor, segment, first, count, starts + 1, scan->entries.items, room);
}

tfidf_status tfidf_scan_stems(tfidf_scan *scan, const tfidf_segment *segment,
                              const tfidf_strings *words) {
    tfidf_cursor *cursor = &scan->cursor;
    tfidf_cursor_open(cursor, segment, TFIDF_WORDS, 0);
    for (size_t i = 0; i < words->count; i++) {
        tfidf_spelling word = spelling_of(words, i);
        TRY(tfidf_cursor_seek(cursor, word));
        if (cursor_is_on(cursor, word)) TRY(append_stem(scan));
        else TRY(tfidf_list_append(&scan->stems, word.bytes, 0));
    }
    return TFIDF_OK;
}

tfidf_status tfidf_find_keys(const tfidf_segment *segment, tfidf_dictionary_kind kind,
                             const tfidf_strings *keys, uint64_t *df, uint32_t *rows) {
    /* In order, each page is read once. */
    uint32_t *order = tfidf_alloc(keys->count, sizeof *order);
    tfidf_status status = order ? tfidf_strings_sort(keys, order) : TFIDF_NO_MEMORY;
    tfidf_cursor cursor = {0};
    tfidf_cursor_open(&cursor, segment, kind, 0);
    for (size_t i = 0; i < keys->count && status == TFIDF_OK; i++) {
        tfidf_spelling key = spelling_of(keys, order[i]);
        if (!i || (!cursor.ended && compare_spellings(cursor.key, key) < 0))
            status = tfidf_cursor_seek(&cursor, key);
        if (status == TFIDF_OK && cursor_is_on(&cursor, key))
            status = tfidf_cursor_count_live(&cursor, df + order[i], rows ? rows + order[i] : NULL);
    }
    tfidf_cursor_release(&cursor);
    tfidf_free(order);
    return status;
}
