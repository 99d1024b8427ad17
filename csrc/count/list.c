/* Listing: every occurrence of a term, in order, and where it stands in its text. */
#include <string.h>

#include "count/counter.h"

/* Gives each occurrence up to `end` that has no position its number in its row. */
static tfidf_status fill_positions(tfidf_counter *counter, size_t end) {
    TRY(RESERVE(counter->positions, end + TERM_BATCH));
    const uint64_t *starts = counter->row_starts.items;
    size_t rows = counter->documents.count, row = counter->positions.count ? rows : 0;
    for (size_t at = counter->positions.count; at < end; at++) {
        while (row < rows && at >= starts[row + 1]) row++;
        counter->positions.items[at] = (uint32_t)(at - starts[row]);
    }
    counter->positions.count = end;
    return TFIDF_OK;
}

static tfidf_status list_positions(tfidf_counter *counter, size_t listed, const uint32_t *positions,
                                   size_t count) {
    if (!positions) return counter->positions.count ? fill_positions(counter, listed + count) : TFIDF_OK;
    TRY(fill_positions(counter, listed));
    memcpy(counter->positions.items + listed, positions, count * sizeof *positions);
    counter->positions.count += count;
    return TFIDF_OK;
}

static tfidf_status list_terms(tfidf_sink *sink, const uint32_t *ids, const tfidf_span *places,
                               const uint32_t *positions, size_t count) {
    tfidf_counter *counter = (tfidf_counter *)sink;
    size_t listed = counter->occurrences.count;
    TRY(RESERVE(counter->occurrences, listed + count + 1));
    memcpy(counter->occurrences.items + listed, ids, count * sizeof *ids);
    counter->occurrences.count += count;
    if (sink->wants_positions) TRY(list_positions(counter, listed, positions, count));
    if (!counter->analyzer.work.clean.tracked) return TFIDF_OK;

    TRY(RESERVE(counter->places, listed + count));
    const tfidf_span *origins = counter->analyzer.work.clean.origins.items;
    for (size_t i = 0; i < count; i++)
        counter->places.items[counter->places.count++] =
            (tfidf_span){origins[places[i].start].start, origins[places[i].end - 1].end};
    return TFIDF_OK;
}

/* Turns the places of the text in hand from bytes to characters. */
static tfidf_status count_characters(tfidf_counter *counter, const uint8_t *source, size_t size) {
    TRY(RESERVE(counter->row, size + 1));
    uint32_t *before = counter->row.items;
    before[0] = 0;
    for (size_t at = 0; at < size; at++) before[at + 1] = before[at] + ((source[at] & 0xC0) != 0x80);
    for (size_t i = counter->row_starts.items[counter->documents.count]; i < counter->places.count;
         i++) {
        tfidf_span *place = &counter->places.items[i];
        *place = (tfidf_span){before[place->start], before[place->end]};
    }
    return TFIDF_OK;
}

static tfidf_status end_listed_text(tfidf_sink *sink, const uint8_t *source, size_t size) {
    tfidf_counter *counter = (tfidf_counter *)sink;
    const tfidf_clean *clean = &counter->analyzer.work.clean;
    if (clean->tracked && (clean->has_non_ascii || clean->has_kept))
        TRY(count_characters(counter, source, size));
    return end_row(counter, counter->occurrences.count, (tfidf_document){0, 0});
}

const tfidf_sink tfidf_listing_sink = {
    .number = tfidf_number_terms, .take = list_terms, .end = end_listed_text};
