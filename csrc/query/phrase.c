/* Which rows have some terms one after the other, or near each other.
 *
 * Rows are taken a batch at a time. A position is labelled with its row's place in the batch, so a
 * term's positions in all of them are one rising list, and no loop depends on one row's length. */
#include <stdlib.h>

#include "query/matcher.h"
#include "search/positions.h"

#define ROWS_AT_ONCE 256 /* few enough that their positions stay in the L1 cache */

typedef struct {
    const uint32_t *rows;
    uint32_t places[ROWS_AT_ONCE + 1]; /* of the rows that may still have the phrase, rising */
    size_t count;
} batch;

/* Appends a term's positions in a field, or TFIDF_ANY_FIELD, to the matcher's. */
static tfidf_status read_term(tfidf_matcher *self, tfidf_phrase_term *term, int32_t field,
                              const batch *left) {
    uint32_t rows[ROWS_AT_ONCE], found[4][ROWS_AT_ONCE];
    tfidf_holders holders = {found[0], found[1], found[2], found[3]};
    for (size_t i = 0; i < left->count; i++) rows[i] = left->rows[left->places[i]];
    size_t end;
    TRY(tfidf_positions_locate(term->positions, term->postings, rows, left->count, holders, &end));
    end += term->next = self->positions.count;
    TRY(RESERVE(self->positions, end + POSITIONS_SLACK));
    uint64_t *all = self->positions.items, mask = (1u << self->segment->layout.field_bits) - 1;
    tfidf_positions_read(term->positions, holders, left->places, left->count, all + term->next);
    if (field != TFIDF_ANY_FIELD && mask) {
        size_t kept = term->next;
        for (size_t i = kept; i < end; i++)
            kept += ((all[kept] = all[i]) & mask) == (uint64_t)field;
        end = kept;
    }
    self->positions.count = term->end = end;
    return TFIDF_OK;
}

static void keep_rows_of(const uint64_t *positions, size_t count, batch *left) {
    size_t kept = 0;
    for (size_t i = 0, last = SIZE_MAX; i < count; last = positions[i++] >> 32) {
        left->places[kept] = (uint32_t)(positions[i] >> 32);
        kept += positions[i] >> 32 != last;
    }
    left->count = kept;
}

/* The anchors are those of the rarest term's positions that the phrase may still be at. Each other
 * term is read only for the rows that have one. */
static tfidf_status keep_in_order(tfidf_matcher *self, const tfidf_clause *phrase, batch *left) {
    tfidf_phrase_term *rarest = self->phrase.items, *end = rarest + self->phrase.count;
    self->positions.count = 0;
    TRY(read_term(self, rarest, phrase->field, left));
    for (tfidf_phrase_term *term = rarest + 1; term < end && left->count; term++) {
        size_t anchors = self->positions.count, kept = 0;
        TRY(read_term(self, term, TFIDF_ANY_FIELD, left));
        uint64_t *all = self->positions.items, apart = (uint64_t)term->offset - rarest->offset;
        int64_t shift = (int64_t)(apart << self->segment->layout.field_bits);
        for (size_t anchor = 0, next = term->next, last = term->end;
             anchor < anchors && next < last;) {
            int64_t wanted = (int64_t)all[anchor] + shift, found = (int64_t)all[next];
            all[kept] = all[anchor];
            kept += wanted == found;
            anchor += wanted <= found;
            next += found <= wanted;
        }
        keep_rows_of(all, self->positions.count = kept, left);
    }
    if (self->phrase.count == 1) keep_rows_of(self->positions.items, self->positions.count, left);
    return TFIDF_OK;
}

/* Slides a window over the terms' positions, by dropping the earliest in it each time. */
static void mark_near(tfidf_matcher *self, const tfidf_clause *near, bool *found) {
    const uint64_t *all = self->positions.items;
    tfidf_phrase_term *terms = self->phrase.items;
    uint64_t window = (uint64_t)near->window << self->segment->layout.field_bits;
    for (;;) {
        tfidf_phrase_term *earliest = terms;
        uint64_t last = 0;
        for (tfidf_phrase_term *term = terms; term < terms + self->phrase.count; term++) {
            size_t times = (size_t)near[1 + term->offset].times;
            if (term->end - term->next < times) return;
            last = MAXIMUM(last, all[term->next + times - 1]);
            earliest = all[term->next] < all[earliest->next] ? term : earliest;
        }
        uint64_t first = all[earliest->next++];
        found[first >> 32] |= (last >> 32 == first >> 32) & (last - first < window);
    }
}

/* The fields' positions interleave, so each field is tried alone. */
static tfidf_status keep_near(tfidf_matcher *self, const tfidf_clause *near, batch *left) {
    bool found[ROWS_AT_ONCE] = {0};
    for (int32_t field = 0; field < 1 << self->segment->layout.field_bits; field++) {
        if (near->field != TFIDF_ANY_FIELD && near->field != field) continue;
        self->positions.count = 0;
        for (size_t i = 0; i < self->phrase.count; i++)
            TRY(read_term(self, self->phrase.items + i, field, left));
        mark_near(self, near, found);
    }
    size_t kept = 0;
    for (uint32_t i = 0; i < left->count; kept += found[i++]) left->places[kept] = i;
    left->count = kept;
    return TFIDF_OK;
}

static int rarest_first(const void *first, const void *second) {
    const tfidf_phrase_term *a = first, *b = second;
    return (a->postings->df > b->postings->df) - (a->postings->df < b->postings->df);
}

static tfidf_status list_terms(tfidf_matcher *self, const tfidf_clause *phrase) {
    TRY(RESERVE(self->phrase, (size_t)phrase->size));
    self->phrase.count = (size_t)phrase->size - 1;
    tfidf_decoder *decoder = &self->searcher->decoder;
    for (uint32_t i = 0; i < self->phrase.count; i++) {
        tfidf_phrase_term *term = self->phrase.items + i;
        term->postings = self->postings.items[phrase[1 + i].key];
        if (term->postings->packed)
            term->postings = tfidf_postings_latest(decoder, self->snapshot->cache, term->postings);
        term->offset = i;
        TRY(tfidf_positions_find(decoder, self->snapshot, self->segment, term->postings,
                                 &term->positions));
    }
    qsort(self->phrase.items, self->phrase.count, sizeof *self->phrase.items, rarest_first);
    return TFIDF_OK;
}

tfidf_status tfidf_check_phrase(tfidf_matcher *self, const tfidf_clause *phrase, uint32_t *rows,
                                size_t *count) {
    if (!*count) return TFIDF_OK;
    TRY(list_terms(self, phrase));
    size_t kept = 0;
    for (size_t at = 0; at < *count; at += ROWS_AT_ONCE) {
        batch left = {.rows = rows + at, .count = MINIMUM(*count - at, ROWS_AT_ONCE)};
        for (uint32_t i = 0; i < left.count; i++) left.places[i] = i;
        TRY((phrase->kind == TFIDF_PHRASE ? keep_in_order : keep_near)(self, phrase, &left));
        for (size_t i = 0; i < left.count; i++) rows[kept++] = left.rows[left.places[i]];
    }
    *count = kept;
    return TFIDF_OK;
}
