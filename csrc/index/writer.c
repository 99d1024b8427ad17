#include "index/writer.h"

#include "index/weights.h"

/* More keys in a block make a dictionary quicker to open, and a key slower to find. */
#define KEYS_IN_BLOCK 64
#define LONGEST_NUMBER 10 /* bytes */

tfidf_writer *tfidf_writer_new(tfidf_layout layout) {
    tfidf_writer *writer = tfidf_alloc_zeroed(1, sizeof *writer);
    if (writer) writer->layout = layout;
    return writer;
}

void tfidf_writer_free(tfidf_writer *writer) {
    if (!writer) return;
    void *blocks[] = {
        writer->blocks.items,      writer->keys.items,          writer->entries.items,
        writer->data.items,        writer->last_key.items,      writer->dropped.bytes.items,
        writer->rows.items,        writer->counts.items,        writer->dropped.offsets.items,
        writer->occurrences.items, writer->gaps.items,          writer,
    };
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) tfidf_free(blocks[i]);
}

void tfidf_writer_rank_by(tfidf_writer *writer, const tfidf_weighting *weighting,
                          tfidf_numbers lengths, double mean_length) {
    writer->weighting = *weighting;
    writer->sized = (tfidf_segment){.lengths = lengths, .own_mean_length = mean_length};
}

tfidf_written tfidf_writer_contents(const tfidf_writer *writer) {
    return (tfidf_written){
        .blocks = writer->blocks.items,
        .count = writer->blocks.count,
        .keys = writer->keys.items,
        .entries = writer->entries.items,
        .data = writer->data.items,
        .sizes = {writer->keys.count, writer->entries.count, writer->data.count},
        .dropped = strings_in(&writer->dropped),
    };
}

/* Both are padded. */
static inline size_t shared_length(const uint8_t *a, const uint8_t *b, size_t most) {
    for (size_t at = 0; at < most; at += 8) {
        uint64_t different = spelling_at(a + at, 8).prefix ^ spelling_at(b + at, 8).prefix;
        if (different) return MINIMUM(at + (size_t)__builtin_clzll(different) / 8, most);
    }
    return most;
}

static inline void put_number(tfidf_bytes *bytes, uint64_t number) {
    uint8_t *at = bytes->items + bytes->count;
    for (; number >= 128; number >>= 7) *at++ = (uint8_t)(number | 128);
    *at++ = (uint8_t)number;
    bytes->count = (size_t)(at - bytes->items);
}

/* The key's data has been written from `data` on, with its positions from `positions` on. */
static tfidf_status add_entry(tfidf_writer *writer, tfidf_spelling key, uint64_t df, size_t data,
                              size_t positions) {
    tfidf_bytes *entries = &writer->entries, *last = &writer->last_key;
    if (writer->written++ % KEYS_IN_BLOCK == 0) {
        TRY(RESERVE(writer->blocks, writer->blocks.count + 1));
        writer->blocks.items[writer->blocks.count++] =
            (tfidf_block){writer->keys.count, entries->count, data};
        TRY(append_padded(&writer->keys, key.bytes, key.length));
        last->count = 0;
    }
    size_t shared = shared_length(last->items, key.bytes, MINIMUM(last->count, key.length));
    TRY(RESERVE(*entries, entries->count + 5 * LONGEST_NUMBER + key.length));
    put_number(entries, shared);
    put_number(entries, key.length - shared);
    TRY(append_padded(entries, key.bytes + shared, key.length - shared));
    put_number(entries, df);
    put_number(entries, positions - data);
    put_number(entries, writer->data.count - positions);
    last->count = 0;
    return append_padded(last, key.bytes, key.length);
}

static tfidf_status write_less_one(tfidf_writer *writer, uint32_t *spare, const uint32_t *counts,
                                   size_t size) {
    uint32_t lessened[POSTINGS_IN_BLOCK];
    for (size_t i = 0; i < size; i++) lessened[i] = counts[i] - 1;
    return tfidf_rice_write(&writer->data, spare, lessened, size);
}

/* Writes the skip of the block from posting `at` on, which starts at bit `start`. */
static tfidf_status write_skip(const tfidf_writer *writer, size_t at, size_t size, uint64_t start,
                               uint8_t *into) {
    const uint32_t *rows = writer->rows.items + at;
    uint64_t positions = writer->layout.positions ? sum_of(writer->occurrences.items + at, size) : 0;
    if ((start | positions) > UINT32_MAX) return TFIDF_TOO_LARGE;
    tfidf_batch batch;
    memcpy(batch.counts, writer->counts.items + at, size * sizeof *batch.counts);
    tfidf_batch_weigh_rows(&batch, &writer->sized, rows, size, &writer->weighting,
                           writer->sized.own_mean_length);
    size_t best = 0;
    double highest = batch.tf[0];
    for (size_t i = 1; i < size; i++)
        if (batch.tf[i] > highest) highest = batch.tf[best = i];
    tfidf_skip skip = {rows[size - 1], (uint32_t)start, (uint32_t)positions, batch.counts[best],
                       batch.sizes[best].length};
    memcpy(into, &skip, sizeof skip);
    return TFIDF_OK;
}

static tfidf_status write_postings(tfidf_writer *writer) {
    tfidf_bytes *data = &writer->data;
    size_t skips = data->count, first = skips + skips_for(writer->rows.count) * sizeof(tfidf_skip);
    TRY(RESERVE(*data, first));
    data->count = first;
    uint32_t spare = 0, skipped[POSTINGS_IN_BLOCK];
    for (size_t at = 0, size; (size = MINIMUM(writer->rows.count - at, POSTINGS_IN_BLOCK));
         at += size) {
        if (skips < first) {
            TRY(write_skip(writer, at, size, 8 * (data->count - first) - spare, data->items + skips));
            skips += sizeof(tfidf_skip);
        }
        const uint32_t *rows = writer->rows.items + at;
        skipped[0] = at ? rows[0] - rows[-1] - 1 : rows[0];
        for (size_t i = 1; i < size; i++) skipped[i] = rows[i] - rows[i - 1] - 1;
        TRY(tfidf_rice_write(data, &spare, skipped, size));
        TRY(write_less_one(writer, &spare, writer->counts.items + at, size));
    }
    return TFIDF_OK;
}

static tfidf_status write_positions(tfidf_writer *writer) {
    uint32_t spare = 0;
    const uint32_t *gaps = writer->gaps.items;
    for (size_t at = 0, size; (size = MINIMUM(writer->rows.count - at, POSTINGS_IN_BLOCK));
         at += size) {
        const uint32_t *occurrences = writer->occurrences.items + at;
        if (writer->layout.weighted) TRY(write_less_one(writer, &spare, occurrences, size));
        size_t count = sum_of(occurrences, size);
        TRY(tfidf_rice_write(&writer->data, &spare, gaps, count));
        gaps += count;
    }
    return TFIDF_OK;
}

tfidf_status tfidf_writer_add_term(tfidf_writer *writer, tfidf_spelling term) {
    size_t data = writer->data.count, df = writer->rows.count;
    TRY(write_postings(writer));
    size_t positions = writer->data.count;
    if (writer->layout.positions) TRY(write_positions(writer));
    writer->rows.count = writer->gaps.count = 0;
    return add_entry(writer, term, df, data, positions);
}

tfidf_status tfidf_writer_add_word(tfidf_writer *writer, tfidf_spelling word, tfidf_spelling stem) {
    size_t data = writer->data.count;
    size_t shared = shared_length(word.bytes, stem.bytes, MINIMUM(word.length, stem.length));
    TRY(append_padded(&writer->data, stem.bytes + shared, stem.length - shared));
    return add_entry(writer, word, shared, data, writer->data.count);
}
