/* The terms that a prefix or a typo reaches, as one term's postings. */
#include "base/ranks.h"
#include "base/sorted.h"
#include "query/bitmap.h"
#include "query/keys.h"
#include "search/searcher.h"
#include "index/weights.h"

#define FEW_ROWS 384 /* are sorted sooner than a large segment's bitmap is read */
#define TIED 1e-9 /* tf parts this near each other may round to one score */

typedef struct {
    double tf;
    uint32_t row, count;
} contender;

typedef struct {
    tfidf_searcher *searcher;
    const tfidf_snapshot *snapshot;
    tfidf_spelling key;
    bool champions;
    tfidf_spellings terms;
    uint64_t *df;               /* by term */
    ARRAY(tfidf_entry) carries; /* a row, and a count that did not fit its sum in by_row */
    ARRAY(contender) contenders;
} merger;

static inline tfidf_status set_sum(merger *self, uint32_t row, uint64_t sum) {
    if (UNLIKELY(sum > UINT16_MAX)) {
        TRY(RESERVE(self->carries, self->carries.count + 1));
        self->carries.items[self->carries.count++] = (tfidf_entry){row, sum - 1};
        sum = 1;
    }
    self->searcher->by_row.items[row] = (uint16_t)sum;
    return TFIDF_OK;
}

/* Adds the cursor's counts to by_row, and appends the rows that are new to the decoder's. */
static tfidf_status add_postings(merger *self, const uint32_t *live, uint64_t *df) {
    tfidf_decoder *decoder = &self->searcher->decoder;
    uint16_t *sums = self->searcher->by_row.items, before[POSTINGS_IN_BLOCK];
    uint32_t rows[POSTINGS_IN_BLOCK], counts[POSTINGS_IN_BLOCK];
    for (size_t count; decoder->cursor.decoded < decoder->cursor.stored.df;) {
        TRY(tfidf_cursor_postings(&decoder->cursor, rows, counts, &count));
        TRY(RESERVE(decoder->rows, decoder->rows.count + count));
        *df += live ? count_rows_in(live, rows, count) : count;
        for (size_t i = 0; i < count; i++) before[i] = sums[rows[i]];
        uint32_t *held = decoder->rows.items + decoder->rows.count;
        for (size_t i = 0; i < count; i++) {
            TRY(set_sum(self, rows[i], (uint64_t)before[i] + counts[i]));
            *held = rows[i];
            held += !before[i];
        }
        decoder->rows.count = (size_t)(held - decoder->rows.items);
    }
    return TFIDF_OK;
}

/* Moves some rows' sums from by_row to their counts in the batch, and keeps the live rows that
 * TFIDF_CHAMPIONS others have not yet outdone. A row with no count has contended before. */
static tfidf_status contend(merger *self, const tfidf_segment *segment, const uint32_t *rows,
                            tfidf_batch *batch, size_t size) {
    tfidf_topk *top = &self->searcher->top;
    uint16_t *sums = self->searcher->by_row.items, any = 0;
    for (size_t i = 0; i < size; i++) any |= sums[rows[i]], batch->counts[i] += sums[rows[i]];
    for (size_t i = 0; any && i < size; i++) sums[rows[i]] = 0;
    tfidf_batch_weigh_rows(batch, segment, rows, size, &self->snapshot->weighting,
                           self->snapshot->mean_length);
    TRY(RESERVE(self->contenders, self->contenders.count + size));
    double least = top->floor * (1 - TIED);
    for (size_t i = 0; i < size; i++) {
        if (LIKELY(!(batch->tf[i] >= least)) || !batch->counts[i]) continue;
        if (segment->live && !has_row(segment->live, rows[i])) continue;
        tfidf_topk_offer(top, batch->tf[i], rows[i]);
        self->contenders.items[self->contenders.count++] =
            (contender){batch->tf[i], rows[i], batch->counts[i]};
    }
    return TFIDF_OK;
}

/* Leaves only the champions, among the rows so far and those of the cursor's term. */
static tfidf_status keep_champions(merger *self, const tfidf_segment *segment, uint64_t *df) {
    tfidf_topk *top = &self->searcher->top;
    tfidf_decoder *decoder = &self->searcher->decoder;
    TRY(tfidf_topk_start(top, TFIDF_CHAMPIONS, 0));
    self->contenders.count = 0;
    tfidf_batch batch;
    uint32_t rows[POSTINGS_IN_BLOCK];
    for (size_t size; decoder->cursor.decoded < decoder->cursor.stored.df;) {
        TRY(tfidf_cursor_postings(&decoder->cursor, rows, batch.counts, &size));
        *df += segment->live ? count_rows_in(segment->live, rows, size) : size;
        TRY(contend(self, segment, rows, &batch, size));
    }
    for (size_t at = 0, size; (size = MINIMUM(decoder->rows.count - at, BATCH)); at += size) {
        memset(batch.counts, 0, sizeof batch.counts);
        TRY(contend(self, segment, decoder->rows.items + at, &batch, size));
    }
    tfidf_topk_tighten(top);
    TRY(RESERVE(decoder->rows, self->contenders.count));
    decoder->rows.count = 0;
    for (size_t i = 0; i < self->contenders.count; i++) {
        contender each = self->contenders.items[i];
        if (each.tf < top->floor * (1 - TIED)) continue;
        TRY(set_sum(self, decoder->rows.items[decoder->rows.count++] = each.row, each.count));
    }
    return TFIDF_OK;
}

/* Adds each term's live rows to its df, and if `summing`, its counts to by_row. The commonest term,
 * which often has most of the postings, is put off: champions are picked from it as it is read. */
static tfidf_status read_terms(merger *self, const tfidf_segment *segment, bool summing) {
    tfidf_cursor *cursor = &self->searcher->decoder.cursor;
    tfidf_cursor_open(cursor, segment, TFIDF_TERMS, 0);
    tfidf_stored commonest = {0};
    size_t put_off = 0;
    for (size_t i = 0; i < self->terms.count; i++) {
        TRY(tfidf_cursor_seek(cursor, self->terms.items[i]));
        if (!cursor_is_on(cursor, self->terms.items[i])) continue;
        tfidf_stored here = cursor->stored;
        size_t number = i;
        if (summing && here.df > commonest.df) {
            cursor->stored = commonest, number = put_off;
            commonest = here, put_off = i;
        }
        TRY(summing ? add_postings(self, segment->live, self->df + number)
                    : tfidf_cursor_count_live(cursor, self->df + number, NULL));
        cursor->stored = here;
    }
    cursor->stored = commonest;
    cursor_rewind(cursor);
    if (summing && self->champions && !self->carries.count)
        return keep_champions(self, segment, self->df + put_off);
    return add_postings(self, segment->live, self->df + put_off);
}

/* The rows are distinct, and have LISTING_SLACK after them. */
static tfidf_status sort_rows(uint32_t *rows, size_t count, size_t segment_rows) {
    if (count <= FEW_ROWS) {
        int32_t keys[FEW_ROWS + RANK_PADDING] = {0}, ranks[FEW_ROWS + RANK_PADDING];
        rank_keys(memcpy(keys, rows, count * sizeof *rows), count, ranks);
        for (size_t i = 0; i < count; i++) rows[ranks[i]] = (uint32_t)keys[i];
        return TFIDF_OK;
    }
    uint32_t *held = new_bitmap(segment_rows);
    if (!held) return TFIDF_NO_MEMORY;
    add_rows(held, rows, count);
    tfidf_bitmap_list(held, segment_rows, &(size_t){0}, rows, count);
    tfidf_free(held);
    return TFIDF_OK;
}

/* Puts the decoder's rows in order, and moves their sums to its counts. */
static tfidf_status list_sums(merger *self, size_t segment_rows) {
    tfidf_decoder *decoder = &self->searcher->decoder;
    uint16_t *sums = self->searcher->by_row.items;
    size_t count = decoder->counts.count = decoder->rows.count;
    TRY(RESERVE(decoder->rows, count + LISTING_SLACK));
    TRY(RESERVE(decoder->counts, count + 1));
    uint32_t *rows = decoder->rows.items, *counts = decoder->counts.items;
    TRY(sort_rows(rows, count, segment_rows));
    for (size_t i = 0; i < count; i++) counts[i] = sums[rows[i]];
    for (size_t i = 0; i < count; i++) sums[rows[i]] = 0;
    for (size_t i = 0; i < self->carries.count; i++) {
        tfidf_entry carry = self->carries.items[i];
        uint32_t *sum = counts + count_below(rows, count, carry.term);
        *sum += MINIMUM(carry.count, UINT32_MAX - *sum);
    }
    return TFIDF_OK;
}

static tfidf_status sum_terms(merger *self, const tfidf_segment *segment) {
    self->carries.count = self->searcher->decoder.rows.count = 0;
    TRY(read_terms(self, segment, true));
    return list_sums(self, segment->rows);
}

static tfidf_status merge_in(merger *self, const tfidf_segment *segment) {
    tfidf_searcher *searcher = self->searcher;
    if (cache_find(self->snapshot->cache, segment->stamp, self->key))
        return read_terms(self, segment, false);
    TRY(tfidf_cover_rows(searcher, segment->rows));
    tfidf_status status = sum_terms(self, segment);
    if (status != TFIDF_OK) memset(searcher->by_row.items, 0, segment->rows * sizeof(uint16_t));
    TRY(status);
    return tfidf_postings_make(&searcher->decoder, self->snapshot, segment, self->key);
}

static tfidf_status merge(merger *self, const char *keys, size_t size, uint64_t *largest) {
    const tfidf_snapshot *snapshot = self->snapshot;
    TRY(split_keys(keys, size, &self->terms));
    if (!(self->df = tfidf_alloc_zeroed(self->terms.count + 1, sizeof *self->df)))
        return TFIDF_NO_MEMORY;
    for (size_t i = 0; i < snapshot->segment_count; i++)
        TRY(merge_in(self, snapshot->segments + i));

    for (size_t i = 0; i < self->terms.count; i++) {
        if (snapshot->corpus_terms) self->df[i] = corpus_df(snapshot, self->terms.items[i]);
        *largest = MAXIMUM(*largest, self->df[i]);
    }
    uint64_t *known =
        tfidf_cache_reserve(snapshot->cache, snapshot->stamp, self->key, sizeof *known);
    if (!known) return TFIDF_NO_MEMORY;
    *known = *largest;
    tfidf_cache_publish(snapshot->cache, known); /* last: it says that the postings are there */
    return TFIDF_OK;
}

int64_t tfidf_merge_terms(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                          const char *keys, uint64_t size, bool champions) {
    const char *end = keys + size;
    merger self = {.searcher = searcher, .snapshot = snapshot, .key = next_key(&keys, end)};
    double documents = (double)snapshot->documents; /* scores rise with tf only if idf is above 0 */
    self.champions = champions && idf_part(&snapshot->weighting, documents, documents) > 0;
    const uint64_t *known = cache_find(snapshot->cache, snapshot->stamp, self.key);
    uint64_t df = known ? *known : 0;
    tfidf_status status = known ? TFIDF_OK : merge(&self, keys, (size_t)(end - keys), &df);
    tfidf_free(self.terms.items);
    tfidf_free(self.df);
    tfidf_free(self.carries.items);
    tfidf_free(self.contenders.items);
    return status ? -(int64_t)status : (int64_t)MINIMUM(df, INT64_MAX);
}
