/* Which rows have some terms one after the other. The terms are taken rarest first, each for a batch
 * of rows, so that reads overlap and a common term is read only for the rows that are left. */
#include "query/phrase.h"

/* Keeps the anchors that have a position `shift` after them, and returns where those end. */
static inline uint32_t *keep_anchors(const uint32_t *anchor, const uint32_t *end, int64_t shift,
                                     const uint32_t *next, const uint32_t *last, uint32_t *kept) {
    while (anchor < end && next < last) {
        uint32_t position = *anchor;
        int64_t wanted = position + shift, found = *next;
        *kept = position; /* over an anchor that has been read, or this one */
        kept += wanted == found;
        anchor += wanted <= found;
        next += found <= wanted;
    }
    return kept;
}

tfidf_status tfidf_keep_in_order(tfidf_matcher *self, const tfidf_clause *phrase, uint32_t *rows,
                                 size_t *count) {
    const tfidf_phrase_term *terms = self->phrase.items;
    size_t starts[ROWS_AT_ONCE + 1] = {0}, theirs[ROWS_AT_ONCE + 1], left = *count;
    int64_t step = (int64_t)1 << self->segment->layout.field_bits;

    /* A row's anchors are those of the rarest term's positions that the phrase may still be at. */
    TRY(tfidf_read_term(self, terms, phrase->field, rows, left, starts));
    for (const tfidf_phrase_term *term = terms + 1; left && term < terms + self->phrase.count; term++) {
        theirs[0] = starts[left];
        TRY(tfidf_read_term(self, term, TFIDF_ANY_FIELD, rows, left, theirs));
        uint32_t *all = self->positions.items, *kept = all;
        int64_t shift = ((int64_t)term->offset - terms->offset) * step;
        size_t passed = 0;
        for (size_t i = 0, start = 0; i < left; i++) {
            size_t end = starts[i + 1];
            uint32_t *before = kept;
            kept = keep_anchors(all + start, all + end, shift, all + theirs[i], all + theirs[i + 1], kept);
            start = end;
            rows[passed] = rows[i];
            starts[passed + 1] = (size_t)(kept - all);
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
