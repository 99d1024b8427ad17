/* The terms that a prefix or a typo reaches, as one term's postings. */
#include "base/sorted.h"
#include "base/table.h"
#include "query/bitmap.h"
#include "query/keys.h"
#include "search/searcher.h"

typedef struct {
    tfidf_searcher *searcher;
    const tfidf_snapshot *snapshot;
    tfidf_spelling key;
    tfidf_spellings terms;
    uint64_t *df; /* by term */
    tfidf_cursor cursor;
    uint32_t *held;             /* the rows that have a term; their sums are in by_row */
    ARRAY(tfidf_entry) carries; /* a row, and a count that did not fit there */
} merger;

static tfidf_status add_postings(merger *self, const uint32_t *live, uint64_t *df) {
    uint16_t *sums = self->searcher->by_row.items;
    uint32_t rows[POSTINGS_IN_BLOCK], counts[POSTINGS_IN_BLOCK];
    for (size_t count;;) {
        TRY(tfidf_cursor_postings(&self->cursor, rows, counts, &count));
        if (!count) return TFIDF_OK;
        *df += live ? count_rows_in(live, rows, count) : count;
        add_rows(self->held, rows, count);
        for (size_t i = 0; i < count; i++) {
            uint64_t sum = (uint64_t)sums[rows[i]] + counts[i];
            if (LIKELY(sum <= UINT16_MAX)) {
                sums[rows[i]] = (uint16_t)sum;
                continue;
            }
            TRY(RESERVE(self->carries, self->carries.count + 1));
            self->carries.items[self->carries.count++] = (tfidf_entry){rows[i], counts[i]};
        }
    }
}

/* Moves the sums into the decoder. `most` rows have one, at most. */
static tfidf_status list_sums(merger *self, size_t segment_rows, size_t most) {
    tfidf_decoder *decoder = &self->searcher->decoder;
    uint16_t *sums = self->searcher->by_row.items;
    TRY(RESERVE(decoder->rows, most + LISTING_SLACK));
    TRY(RESERVE(decoder->counts, most + 1));
    uint32_t *rows = decoder->rows.items, *counts = decoder->counts.items;
    size_t count = tfidf_bitmap_list(self->held, segment_rows, &(size_t){0}, rows, most);
    for (size_t i = 0; i < count; i++) counts[i] = sums[rows[i]];
    for (size_t i = 0; i < count; i++) sums[rows[i]] = 0;
    for (size_t i = 0; i < self->carries.count; i++) {
        tfidf_entry carry = self->carries.items[i];
        uint32_t *sum = counts + count_below(rows, count, carry.term);
        *sum += MINIMUM(carry.count, UINT32_MAX - *sum);
    }
    decoder->rows.count = decoder->counts.count = count;
    return TFIDF_OK;
}

/* Adds each term's live rows to its df. If there is `held`, it sums their counts too. */
static tfidf_status read_terms(merger *self, const tfidf_segment *segment) {
    size_t postings = 0;
    tfidf_cursor_open(&self->cursor, segment, TFIDF_TERMS, 0);
    for (size_t i = 0; i < self->terms.count; i++) {
        TRY(tfidf_cursor_seek(&self->cursor, self->terms.items[i]));
        if (!cursor_is_on(&self->cursor, self->terms.items[i])) continue;
        postings += self->cursor.df;
        TRY(self->held ? add_postings(self, segment->live, self->df + i)
                       : tfidf_cursor_count_live(&self->cursor, self->df + i, NULL));
    }
    return self->held ? list_sums(self, segment->rows, MINIMUM(postings, segment->rows)) : TFIDF_OK;
}

static tfidf_status merge_in(merger *self, const tfidf_segment *segment) {
    if (cache_find(self->snapshot->cache, segment->stamp, self->key))
        return read_terms(self, segment);
    TRY(tfidf_cover_rows(self->searcher, segment->rows));
    if (!(self->held = new_bitmap(segment->rows))) return TFIDF_NO_MEMORY;
    self->carries.count = 0;
    tfidf_status status = read_terms(self, segment);
    tfidf_free(self->held);
    self->held = NULL;
    if (status != TFIDF_OK) memset(self->searcher->by_row.items, 0, segment->rows * sizeof(uint16_t));
    TRY(status);
    const tfidf_postings *made;
    return tfidf_postings_make(&self->searcher->decoder, self->snapshot, segment, self->key, &made);
}

static tfidf_status merge(merger *self, const char *keys, size_t size, uint64_t *largest) {
    const tfidf_snapshot *snapshot = self->snapshot;
    TRY(split_keys(keys, size, &self->terms));
    if (!(self->df = tfidf_alloc_zeroed(self->terms.count + 1, sizeof *self->df)))
        return TFIDF_NO_MEMORY;
    for (size_t i = 0; i < snapshot->segment_count; i++) TRY(merge_in(self, snapshot->segments + i));

    for (size_t i = 0; i < self->terms.count; i++) {
        if (snapshot->corpus_terms) self->df[i] = corpus_df(snapshot, self->terms.items[i]);
        *largest = MAXIMUM(*largest, self->df[i]);
    }
    uint64_t *known = tfidf_cache_reserve(snapshot->cache, snapshot->stamp, self->key, sizeof *known);
    if (!known) return TFIDF_NO_MEMORY;
    *known = *largest;
    tfidf_cache_publish(snapshot->cache, known); /* last: it says that the postings are there */
    return TFIDF_OK;
}

tfidf_status tfidf_merge_terms(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                               const char *keys, uint64_t size, uint64_t *df) {
    const char *end = keys + size;
    merger self = {.searcher = searcher, .snapshot = snapshot, .key = next_key(&keys, end)};
    const uint64_t *known = cache_find(snapshot->cache, snapshot->stamp, self.key);
    *df = known ? *known : 0;
    tfidf_status status = known ? TFIDF_OK : merge(&self, keys, (size_t)(end - keys), df);
    tfidf_cursor_release(&self.cursor);
    tfidf_free(self.terms.items);
    tfidf_free(self.df);
    tfidf_free(self.carries.items);
    return status;
}
