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
    size_t term_count = self->phrase.count, size = *count, room = term_count * size;
    for (size_t i = 0; i < term_count; i++) room += terms[i].positions->most;
    TRY(RESERVE(self->positions, room));
    uint32_t *postings = self->positions.items, field_bits = self->segment->layout.field_bits;
    for (size_t i = 0; i < term_count; i++) tfidf_find_postings(terms + i, rows, size, postings + i * size);

    /* The fields' positions interleave, so each is tried alone. */
    bool any = near->field == TFIDF_ANY_FIELD;
    int32_t first = any ? 0 : near->field, end = any ? 1 << field_bits : first + 1;
    *count = 0;
    for (size_t at = 0; at < size; at++) {
        bool found = false;
        for (int32_t field = first; field < end && !found; field++) {
            uint32_t *into = postings + term_count * size;
            for (size_t i = 0; i < term_count; i++) {
                terms[i].next = into;
                into += read_in_field(terms + i, postings[i * size + at], field, field_bits, into);
                terms[i].end = into;
            }
            found = are_near(terms, term_count, near, field_bits);
        }
        rows[*count] = rows[at];
        *count += found;
    }
    return TFIDF_OK;
}
