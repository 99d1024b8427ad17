#include "query/phrase.h"

#include <stdlib.h>

#include "base/cpu.h"

ALWAYS_INLINE void find(const tfidf_phrase_term *term, const uint32_t *rows, size_t count,
                        uint32_t *postings) {
    uint32_t places[ROWS_AT_ONCE];
    find_holders(term->postings, rows, count, places, postings);
    const tfidf_positions *positions = term->positions;
    for (size_t i = 0; i < count; i++) {
        /* Where its gaps would lie if each posting had one. */
        size_t within = postings[i] % POSTINGS_IN_BLOCK, width = positions->counts.width;
        const tfidf_run *run = positions->blocks + postings[i] / POSTINGS_IN_BLOCK;
        __builtin_prefetch(positions->bytes + run->highs / 8);
        __builtin_prefetch(positions->bytes + (run->lows + within * run->width) / 8);
        __builtin_prefetch((const char *)positions->counts.items + (postings[i] - within) * width);
        __builtin_prefetch((const char *)positions->counts.items + (postings[i] | CACHE_LINE) * width);
    }
}

VECTOR_TARGET static void find_vector(const tfidf_phrase_term *term, const uint32_t *rows,
                                      size_t count, uint32_t *postings) {
    find(term, rows, count, postings);
}

void tfidf_find_postings(const tfidf_phrase_term *term, const uint32_t *rows, size_t count,
                         uint32_t *postings) {
    if (tfidf_vectors) find_vector(term, rows, count, postings);
    else find(term, rows, count, postings);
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
