/* Which rows have some terms one after the other. The terms are taken rarest first, each for a batch
 * of rows, so that reads overlap and a common term is read only for the rows that are left. */
#include "query/phrase.h"

/* Keeps the anchors that have a position `shift` after them, and returns where those end. */
static inline uint32_t *keep_anchors(const uint32_t *anchor, const uint32_t *end, int64_t shift,
                                     const uint32_t *next, const uint32_t *last, uint32_t *kept) {
    while (anchor < end && next < last) {
        uint32_t position = *anchor;
        int64_t wanted = position + shift, found = *next;
        if (wanted == found) *kept++ = position;
        anchor += wanted <= found;
        next += found <= wanted;
    }
    return kept;
}

tfidf_status tfidf_keep_in_order(tfidf_matcher *self, const tfidf_clause *phrase, uint32_t *rows,
                                 size_t *count) {
    const tfidf_phrase_term *terms = self->phrase.items;
    uint32_t field_bits = self->segment->layout.field_bits, postings[ROWS_AT_ONCE];
    size_t starts[ROWS_AT_ONCE + 1] = {0}, left = *count;

    /* A row's anchors are the rarest term's positions there that the phrase may still be at. */
    tfidf_find_postings(terms, rows, left, postings);
    for (size_t i = 0; i < left; i++) {
        TRY(RESERVE(self->positions, starts[i] + terms->positions->most));
        uint32_t *into = self->positions.items + starts[i];
        starts[i + 1] = starts[i] + read_in_field(terms, postings[i], phrase->field, field_bits, into);
    }
    for (const tfidf_phrase_term *term = terms + 1; left && term < terms + self->phrase.count; term++) {
        TRY(RESERVE(self->positions, starts[left] + term->positions->most));
        uint32_t *anchors = self->positions.items, *read = anchors + starts[left], *kept = anchors;
        int64_t shift = ((int64_t)term->offset - terms->offset) * ((int64_t)1 << field_bits);
        tfidf_find_postings(term, rows, left, postings);
        size_t passed = 0;
        for (size_t i = 0, start = 0; i < left; i++) {
            size_t size = tfidf_positions_read(term->positions, postings[i], read), end = starts[i + 1];
            uint32_t *before = kept;
            kept = keep_anchors(anchors + start, anchors + end, shift, read, read + size, kept);
            start = end;
            rows[passed] = rows[i];
            starts[passed + 1] = (size_t)(kept - anchors);
            passed += kept > before;
        }
        left = passed;
    }
    *count = 0;
    for (size_t i = 0; i < left; i++) {
        rows[*count] = rows[i];
        *count += starts[i + 1] > starts[i];
    }
    return TFIDF_OK;
}
