/* Whether rows have some terms one after the other, or near each other. */
#include "query/matcher.h"
#include "search/positions.h"

#define ROWS_AT_ONCE 128    /* their postings are sought together */
#define MOST_HOLDINGS 65536 /* a very long phrase takes fewer rows at once */

typedef struct {
    const tfidf_clause *clause;
    tfidf_phrase_term *terms;
    size_t count, rarest;
    uint32_t field_bits;
    const uint32_t *holdings; /* by term, `stride` apart: its posting in the row */
    size_t stride;
    uint32_t *room; /* for every term's positions */
} phrase;

/* Reads a term's positions in a field (or any) into `room`, and returns where they end. */
static inline uint32_t *read_positions(const phrase *self, size_t term, int32_t field, uint32_t *room) {
    uint32_t posting = self->holdings[term * self->stride], mask = (1u << self->field_bits) - 1;
    size_t count = tfidf_positions_read(self->terms[term].positions, posting, room), kept = 0;
    if (field == TFIDF_ANY_FIELD) return room + count;
    for (size_t i = 0; i < count; i++) {
        room[kept] = room[i];
        kept += (room[i] & mask) == (uint32_t)field;
    }
    return room + kept;
}

static bool in_order(const phrase *self) {
    uint32_t *anchors = self->room, *end = read_positions(self, self->rarest, self->clause->field, anchors);
    for (size_t term = 0; term < self->count && anchors < end; term++) {
        if (term == self->rarest) continue;
        int64_t shift = ((int64_t)term - (int64_t)self->rarest) * (1 << self->field_bits);
        uint32_t *next = end, *last = read_positions(self, term, TFIDF_ANY_FIELD, next), *kept = anchors;
        for (const uint32_t *anchor = anchors; anchor < end && next < last;) {
            int64_t wanted = *anchor + shift, found = *next;
            if (wanted == found) *kept++ = *anchor;
            anchor += wanted <= found;
            next += found <= wanted;
        }
        end = kept;
    }
    return anchors < end;
}

/* Slides a window over the field, by dropping the earliest position in it each time. */
static bool near_in(const phrase *self, int32_t field) {
    uint32_t *room = self->room;
    for (size_t i = 0; i < self->count; i++) {
        self->terms[i].next = room;
        self->terms[i].end = room = read_positions(self, i, field, room);
    }
    for (;;) {
        tfidf_phrase_term *earliest = self->terms;
        uint32_t last = 0;
        for (size_t i = 0; i < self->count; i++) {
            tfidf_phrase_term *term = self->terms + i;
            int32_t times = self->clause[1 + i].times;
            if (term->end - term->next < times) return false;
            last = MAXIMUM(last, term->next[times - 1]);
            if (*term->next < *earliest->next) earliest = term;
        }
        if ((last - *earliest->next++) >> self->field_bits < (uint32_t)self->clause->window) return true;
    }
}

static bool near(const phrase *self) {
    if (self->clause->field != TFIDF_ANY_FIELD) return near_in(self, self->clause->field);
    for (int32_t field = 0; field < 1 << self->field_bits; field++)
        if (near_in(self, field)) return true;
    return false;
}

static tfidf_status prepare(tfidf_matcher *matcher, const tfidf_clause *clause, phrase *self) {
    size_t count = (size_t)clause->size - 1, rarest = 0, total = 0, most = 0;
    size_t stride = MAXIMUM(1, MINIMUM(ROWS_AT_ONCE, MOST_HOLDINGS / count));
    TRY(RESERVE(matcher->phrase, count));
    TRY(RESERVE(matcher->holdings, count * stride));
    tfidf_phrase_term *terms = matcher->phrase.items;
    for (size_t i = 0; i < count; i++) {
        terms[i].postings = matcher->postings.items[clause[1 + i].key];
        TRY(tfidf_positions_find(&matcher->searcher->decoder, matcher->snapshot, matcher->segment,
                                 terms[i].postings, &terms[i].positions));
        if (terms[i].postings->df < terms[rarest].postings->df) rarest = i;
        total += terms[i].positions->most;
        most = MAXIMUM(most, terms[i].positions->most);
    }
    TRY(RESERVE(matcher->positions, clause->kind == TFIDF_NEAR ? total : 2 * most));
    *self = (phrase){clause, terms, count, rarest, matcher->segment->layout.field_bits, NULL, stride,
                     matcher->positions.items};
    return TFIDF_OK;
}

tfidf_status tfidf_check_phrase(tfidf_matcher *matcher, const tfidf_clause *clause, uint32_t *rows,
                                size_t *count) {
    if (!*count) return TFIDF_OK;
    phrase self;
    TRY(prepare(matcher, clause, &self));
    uint32_t *holdings = matcher->holdings.items, places[ROWS_AT_ONCE];
    size_t kept = 0;
    for (size_t at = 0; at < *count; at += self.stride) {
        size_t size = MINIMUM(*count - at, self.stride);
        for (size_t i = 0; i < self.count; i++)
            find_holders(self.terms[i].postings, rows + at, size, places, holdings + i * self.stride);
        for (size_t i = 0; i < size; i++) {
            self.holdings = holdings + i;
            rows[kept] = rows[at + i];
            kept += clause->kind == TFIDF_PHRASE ? in_order(&self) : near(&self);
        }
    }
    *count = kept;
    return TFIDF_OK;
}
