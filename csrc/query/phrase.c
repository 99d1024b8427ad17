#include "query/phrase.h"

#include <stdlib.h>

#include "base/cpu.h"

VECTOR_TARGET static void find_vector(const tfidf_postings *term, const uint32_t *rows, size_t count,
                                      uint32_t *places, uint32_t *postings) {
    find_holders(term, rows, count, places, postings);
}

tfidf_status tfidf_read_term(tfidf_matcher *self, const tfidf_phrase_term *term, int32_t field,
                             const uint32_t *rows, size_t count, size_t *starts) {
    uint32_t places[ROWS_AT_ONCE], postings[ROWS_AT_ONCE];
    if (tfidf_vectors) find_vector(term->postings, rows, count, places, postings);
    else find_holders(term->postings, rows, count, places, postings);
    tfidf_numbers counts = term->positions->counts;
    for (size_t i = 0, end = *starts; i < count; i++) starts[i + 1] = end += number_at(counts, postings[i]);
    TRY(RESERVE(self->positions, starts[count]));
    uint32_t *positions = self->positions.items, mask = (1u << self->segment->layout.field_bits) - 1;
    tfidf_positions_read(term->positions, postings, count, positions + *starts);
    if (field == TFIDF_ANY_FIELD || !mask) return TFIDF_OK;
    for (size_t i = 1, next = *starts, kept = next; i <= count; starts[i++] = kept)
        for (; next < starts[i]; next++)
            if ((positions[next] & mask) == (uint32_t)field) positions[kept++] = positions[next];
    return TFIDF_OK;
}

static int rarest_first(const void *first, const void *second) {
    const tfidf_phrase_term *a = first, *b = second;
    return (a->postings->df > b->postings->df) - (a->postings->df < b->postings->df);
}

static tfidf_status list_terms(tfidf_matcher *self, const tfidf_clause *phrase) {
    TRY(RESERVE(self->phrase, (size_t)phrase->size));
    self->phrase.count = (size_t)phrase->size - 1;
    for (uint32_t i = 0; i < self->phrase.count; i++) {
        tfidf_phrase_term *term = self->phrase.items + i;
        *term = (tfidf_phrase_term){.postings = self->postings.items[phrase[1 + i].key], .offset = i};
        TRY(tfidf_positions_find(&self->searcher->decoder, self->snapshot, self->segment,
                                 term->postings, &term->positions));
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
        size_t size = MINIMUM(*count - at, ROWS_AT_ONCE);
        TRY(phrase->kind == TFIDF_PHRASE ? tfidf_keep_in_order(self, phrase, rows + at, &size)
                                         : tfidf_keep_near(self, phrase, rows + at, &size));
        memmove(rows + kept, rows + at, size * sizeof *rows);
        kept += size;
    }
    *count = kept;
    return TFIDF_OK;
}
