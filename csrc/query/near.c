/* Which rows have some terms near each other, in any order. */
#include "query/phrase.h"

/* Slides a window over the terms' positions, by dropping the earliest in it each time. */
static bool are_near(tfidf_phrase_term *terms, size_t count, const tfidf_clause *near,
                     uint32_t field_bits) {
    for (;;) {
        tfidf_phrase_term *earliest = terms;
        uint32_t last = 0;
        for (tfidf_phrase_term *term = terms; term < terms + count; term++) {
            int32_t times = near[1 + term->offset].times;
            if (term->end - term->next < times) return false;
            last = MAXIMUM(last, term->next[times - 1]);
            if (*term->next < *earliest->next) earliest = term;
        }
        if ((last - *earliest->next++) >> field_bits < (uint32_t)near->window) return true;
    }
}

tfidf_status tfidf_keep_near(tfidf_matcher *self, const tfidf_clause *near, uint32_t *rows,
                             size_t *count) {
    tfidf_phrase_term *terms = self->phrase.items;
    size_t term_count = self->phrase.count, size = *count;
    TRY(RESERVE(self->starts, term_count * size + 1));
    size_t *starts = self->starts.items; /* by term, then by row */
    uint32_t field_bits = self->segment->layout.field_bits;
    bool any = near->field == TFIDF_ANY_FIELD, found[ROWS_AT_ONCE] = {0};

    /* The fields' positions interleave, so each is tried alone. */
    for (int32_t field = any ? 0 : near->field; field <= (any ? (1 << field_bits) - 1 : near->field); field++) {
        starts[0] = 0;
        for (size_t i = 0; i < term_count; i++)
            TRY(tfidf_read_term(self, terms + i, field, rows, size, starts + i * size));
        for (size_t at = 0; at < size; at++) {
            for (size_t i = 0; i < term_count; i++) {
                terms[i].next = self->positions.items + starts[i * size + at];
                terms[i].end = self->positions.items + starts[i * size + at + 1];
            }
            found[at] |= are_near(terms, term_count, near, field_bits);
        }
    }
    *count = 0;
    for (size_t at = 0; at < size; at++)
        if (found[at]) rows[(*count)++] = rows[at];
    return TFIDF_OK;
}
