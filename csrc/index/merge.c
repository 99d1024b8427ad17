/* Merging segments: their dictionaries in step, and each term's postings end to end. A range of the
 * keys at a time, so that threads share the work and none holds much. */
#include "base/table.h"
#include "index/writer.h"

#define DELETED UINT32_MAX

void tfidf_renumber(const tfidf_segment *segments, uint64_t count, uint32_t *new_rows) {
    uint32_t next = 0;
    for (const tfidf_segment *segment = segments; segment < segments + count; segment++)
        for (uint32_t row = 0; row < segment->rows; row++)
            *new_rows++ = !segment->live || has_row(segment->live, row) ? next++ : DELETED;
}

/* Appends the gaps of the `size` postings that follow the writer's last. */
static tfidf_status read_gaps(tfidf_writer *writer, tfidf_bits *positions, size_t size) {
    uint32_t *occurrences = writer->occurrences.items + writer->rows.count;
    if (writer->layout.weighted) TRY(read_counts(positions, occurrences, size));
    else memcpy(occurrences, writer->counts.items + writer->rows.count, size * sizeof *occurrences);
    size_t count = sum_of(occurrences, size);
    if (count > positions->end - positions->at) return TFIDF_DAMAGED;
    TRY(RESERVE(writer->gaps, writer->gaps.count + count));
    writer->gaps.count += count;
    return tfidf_rice_read(positions, writer->gaps.items + writer->gaps.count - count, count);
}

/* Takes in those of the `size` postings that are live. Their gaps start at `first_gap`. */
static void keep_live(tfidf_writer *writer, size_t size, size_t first_gap, const uint32_t *new_rows) {
    uint32_t *rows = writer->rows.items, *gaps = writer->gaps.items;
    size_t kept = writer->rows.count, end = kept + size, deleted = 0;
    for (size_t i = kept; i < end; i++) deleted += (rows[i] = new_rows[rows[i]]) == DELETED;
    writer->rows.count = end - deleted;
    if (!deleted) return;
    writer->gaps.count = first_gap;
    for (size_t i = kept, gap = first_gap; i < end; i++) {
        uint32_t count = writer->layout.positions ? writer->occurrences.items[i] : 0;
        if (rows[i] != DELETED) {
            for (size_t j = 0; j < count; j++) gaps[writer->gaps.count++] = gaps[gap + j];
            rows[kept] = rows[i];
            writer->counts.items[kept] = writer->counts.items[i];
            writer->occurrences.items[kept++] = count;
        }
        gap += count;
    }
}

/* `first_row` is how many rows the earlier segments have. */
static tfidf_status append_postings(tfidf_writer *writer, tfidf_cursor *cursor, uint32_t first_row,
                                    const uint32_t *new_rows) {
    const uint8_t *data; /* one read for both, so that the cursor's own does not move the window */
    TRY(tfidf_window_read(&cursor->contents, &cursor->segment->blob, cursor->stored.data,
                          cursor->stored.postings_size + cursor->stored.positions_size, &data));
    tfidf_bits positions = {data + cursor->stored.postings_size, 0, 8 * cursor->stored.positions_size};
    while (cursor->decoded < cursor->stored.df) {
        size_t at = writer->rows.count, first_gap = writer->gaps.count, size;
        TRY(reserve_postings(writer, at + POSTINGS_IN_BLOCK));
        uint32_t *rows = writer->rows.items + at;
        TRY(tfidf_cursor_postings(cursor, rows, writer->counts.items + at, &size));
        if (writer->layout.positions) TRY(read_gaps(writer, &positions, size));
        for (size_t i = 0; i < size; i++) rows[i] += first_row;
        if (new_rows) keep_live(writer, size, first_gap, new_rows);
        else writer->rows.count += size;
    }
    return TFIDF_OK;
}

static tfidf_status merge_term(tfidf_writer *writer, tfidf_walk *walk, const void *new_rows) {
    uint32_t first_row = 0;
    for (size_t i = 0, passed = 0; i < walk->holders.count; i++) {
        for (; passed < walk->holders.items[i]; passed++)
            first_row += (uint32_t)walk->cursors[passed].segment->rows;
        TRY(append_postings(writer, &walk->cursors[passed], first_row, new_rows));
    }
    if (writer->rows.count) return tfidf_writer_add_term(writer, walk->key);
    return tfidf_list_append(&writer->dropped, walk->key.bytes, walk->key.length);
}

/* The oldest saved stem wins, as it does when a word is looked up. */
static tfidf_status merge_word(tfidf_writer *writer, tfidf_walk *walk, const void *dropped) {
    tfidf_spelling stem;
    TRY(tfidf_cursor_stem(&walk->cursors[walk->holders.items[0]], &stem));
    if (dropped && tfidf_table_find_one(dropped, stem.bytes, (uint32_t)stem.length) != ABSENT)
        return TFIDF_OK;
    return tfidf_writer_add_word(writer, walk->key, stem);
}

static tfidf_status merge(tfidf_writer *writer, const tfidf_segment *segments, size_t count,
                          const tfidf_strings *bounds, size_t range, tfidf_dictionary_kind kind,
                          const void *context) {
    bool is_last = range + 1 == bounds->count;
    tfidf_spelling end = spelling_of(bounds, range + !is_last);
    tfidf_walk walk = {0};
    tfidf_status status = tfidf_walk_start(&walk, segments, count, kind, spelling_of(bounds, range),
                                           is_last ? NULL : &end);
    while (status == TFIDF_OK && !walk.ended) {
        status = (kind == TFIDF_WORDS ? merge_word : merge_term)(writer, &walk, context);
        if (status == TFIDF_OK) status = tfidf_walk_next(&walk);
    }
    tfidf_walk_release(&walk);
    return status;
}

tfidf_status tfidf_merge_postings(tfidf_writer *writer, const tfidf_segment *segments,
                                  uint64_t count, const tfidf_strings *bounds, uint64_t range,
                                  const uint32_t *new_rows) {
    return merge(writer, segments, count, bounds, range, TFIDF_TERMS, new_rows);
}

tfidf_status tfidf_merge_words(tfidf_writer *writer, const tfidf_segment *segments, uint64_t count,
                               const tfidf_strings *bounds, uint64_t range,
                               const tfidf_table *dropped) {
    return merge(writer, segments, count, bounds, range, TFIDF_WORDS, dropped);
}
