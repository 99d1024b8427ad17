/* From each document's terms to each term's documents: a counting sort of the occurrences. */
#include <stdlib.h>

#include "base/cpu.h"
#include "index/writer.h"

#define AT_ONCE 256 /* occurrences whose places are read together, to overlap cache misses */

typedef struct {
    tfidf_writer *writer;
    tfidf_counted listing;
    const uint32_t *weights;
    uint32_t fields;
    tfidf_document *sizes;
    uint32_t *order;  /* the terms' ids, in byte order */
    uint32_t *next;   /* by term id: where its next occurrence goes */
    uint64_t *sorted; /* occurrences: a row, then 32 bits of position */
} inverter;

static tfidf_status scatter(inverter *self) {
    const tfidf_counted *listing = &self->listing;
    uint32_t *restrict next = self->next, bits = self->writer->layout.field_bits, all = 0;
    uint64_t *restrict sorted = self->sorted;
    for (size_t text = 0; text < listing->rows; text++) {
        size_t first = listing->row_starts[text], end = listing->row_starts[text + 1];
        uint32_t row = (uint32_t)text / self->fields, field = (uint32_t)text % self->fields;
        uint64_t place = (uint64_t)row << 32 | field;
        for (size_t at = first, size; (size = MINIMUM(end - at, AT_ONCE)); at += size) {
            uint32_t targets[AT_ONCE];
            for (size_t i = 0; i < size; i++) targets[i] = next[listing->occurrences[at + i]]++;
            for (size_t i = 0; i < size; i++) {
                uint32_t offset =
                    listing->positions ? listing->positions[at + i] : (uint32_t)(at + i - first);
                all |= offset;
                sorted[targets[i]] = place | offset << bits;
            }
        }
    }
    return (uint64_t)all << bits > UINT32_MAX ? TFIDF_TOO_LARGE : TFIDF_OK;
}

static int compare(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* A row's occurrences came a field at a time, and its positions interleave the fields. */
static void interleave(uint64_t *sorted, size_t count) {
    for (size_t first = 0, end; first < count; first = end) {
        bool rising = true;
        for (end = first + 1; end < count && sorted[end] >> 32 == sorted[first] >> 32; end++)
            rising &= sorted[end - 1] <= sorted[end];
        if (!rising) qsort(sorted + first, end - first, sizeof *sorted, compare);
    }
}

/* Gives the writer one term's postings, with a count of 1 for each occurrence. */
ALWAYS_INLINE void group(tfidf_writer *writer, const uint64_t *sorted, size_t count) {
    uint32_t *restrict gaps = writer->gaps.items, *restrict firsts = writer->counts.items;
    size_t df = 0;
    uint64_t last = UINT64_MAX;
    for (size_t at = 0; at < count; at += 64) {
        uint64_t starting = 0;
        for (size_t i = 0, size = MINIMUM(count - at, 64); i < size; i++) {
            uint64_t occurrence = sorted[at + i], starts = (occurrence ^ last) >> 32 != 0;
            gaps[at + i] = (uint32_t)(occurrence - (last & (starts - 1)));
            starting |= starts << i;
            last = occurrence;
        }
        FOR_EACH_BIT(i, starting, firsts[df++] = (uint32_t)(at + i));
    }
    firsts[df] = (uint32_t)count;
    for (size_t i = 0; i < df; i++) {
        writer->rows.items[i] = (uint32_t)(sorted[firsts[i]] >> 32);
        writer->occurrences.items[i] = firsts[i] = firsts[i + 1] - firsts[i];
    }
    writer->rows.count = df;
}

static tfidf_status weigh_fields(inverter *self, const uint64_t *sorted) {
    tfidf_writer *writer = self->writer;
    uint64_t field_mask = ((uint64_t)1 << writer->layout.field_bits) - 1;
    for (size_t i = 0; i < writer->rows.count; i++) {
        uint64_t count = 0;
        for (size_t left = writer->occurrences.items[i]; left--;)
            count += self->weights[*sorted++ & field_mask];
        if (count > INT32_MAX) return TFIDF_TOO_LARGE;
        writer->counts.items[i] = (uint32_t)count;
    }
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status add_to_sizes(inverter *self) {
    const uint32_t *rows = self->writer->rows.items, *counts = self->writer->counts.items;
    uint32_t all = 0;
    for (size_t i = 0, df = self->writer->rows.count; i < df; i++) {
        tfidf_document *size = &self->sizes[rows[i]];
        all |= size->length += counts[i];
        size->largest_count = MAXIMUM(size->largest_count, counts[i]);
    }
    return all > INT32_MAX ? TFIDF_TOO_LARGE : TFIDF_OK;
}

ALWAYS_INLINE tfidf_status write_terms(inverter *self) {
    tfidf_writer *writer = self->writer;
    for (size_t rank = 0, first = 0; rank < self->listing.terms.count; rank++) {
        uint32_t id = self->order[rank];
        uint64_t *sorted = self->sorted + first;
        size_t count = self->next[id] - first;
        if (!count) continue;
        first += count;
        TRY(reserve_postings(writer, count + 1));
        TRY(RESERVE(writer->gaps, count));
        if (self->fields > 1 && writer->layout.positions) interleave(sorted, count);
        group(writer, sorted, count);
        if (writer->layout.weighted) TRY(weigh_fields(self, sorted));
        tfidf_spelling term = spelling_of(&self->listing.terms, id);
        if (compare_spellings(term, first_weightless()) < 0) TRY(add_to_sizes(self));
        TRY(tfidf_writer_add_term(writer, term));
    }
    return TFIDF_OK;
}

VECTOR_TARGET static tfidf_status write_terms_vector(inverter *self) { return write_terms(self); }

static tfidf_status invert(inverter *self, size_t occurrences) {
    const tfidf_counted *listing = &self->listing;
    TRY(tfidf_strings_sort(&listing->terms, self->order));
    uint32_t *restrict next = self->next;
    for (size_t i = 0; i < occurrences; i++) next[listing->occurrences[i]]++;
    for (uint32_t rank = 0, first = 0; rank < listing->terms.count; rank++) {
        uint32_t count = next[self->order[rank]];
        next[self->order[rank]] = first;
        first += count;
    }
    TRY(scatter(self));
    return tfidf_vectors ? write_terms_vector(self) : write_terms(self);
}

tfidf_status tfidf_write_postings(tfidf_writer *writer, tfidf_counted listing,
                                  const uint32_t *weights, uint32_t fields, tfidf_document *sizes) {
    size_t occurrences = listing.row_starts[listing.rows];
    if (occurrences > UINT32_MAX) return TFIDF_TOO_LARGE;
    inverter self = {
        writer,
        listing,
        weights,
        fields,
        sizes,
        tfidf_alloc(listing.terms.count, sizeof *self.order),
        tfidf_alloc_zeroed(listing.terms.count, sizeof *self.next),
        tfidf_alloc(occurrences, sizeof *self.sorted),
    };
    tfidf_status status =
        self.order && self.next && self.sorted ? invert(&self, occurrences) : TFIDF_NO_MEMORY;
    tfidf_free(self.order);
    tfidf_free(self.next);
    tfidf_free(self.sorted);
    return status;
}

tfidf_status tfidf_write_words(tfidf_writer *writer, const tfidf_strings *words,
                               const tfidf_strings *stems) {
    uint32_t *order = tfidf_alloc(words->count, sizeof *order);
    tfidf_status status = order ? tfidf_strings_sort(words, order) : TFIDF_NO_MEMORY;
    for (size_t i = 0; i < words->count && status == TFIDF_OK; i++)
        status = tfidf_writer_add_word(writer, spelling_of(words, order[i]),
                                       spelling_of(stems, order[i]));
    tfidf_free(order);
    return status;
}
