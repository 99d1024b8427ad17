/* Listing: every occurrence of a term, in order, and where it stands in its text. */
#include "count/counter.h"

static tfidf_status list_terms(tfidf_sink *sink, const uint8_t *text, const tfidf_span *terms,
                               const tfidf_span *places, size_t count) {
    tfidf_counter *counter = (tfidf_counter *)sink;
    size_t listed = counter->occurrences.count;
    TRY(RESERVE(counter->occurrences, listed + count + 1));
    TRY(tfidf_table_add_spans(&counter->terms, text, terms, count,
                              counter->occurrences.items + listed));
    counter->occurrences.count += count;
    if (!counter->analyzer.clean.tracked) return TFIDF_OK;

    TRY(RESERVE(counter->places, listed + count));
    const tfidf_span *origins = counter->analyzer.clean.origins.items;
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
    const tfidf_analyzer *analyzer = &counter->analyzer;
    if (analyzer->clean.tracked && (analyzer->clean.has_non_ascii || analyzer->clean.has_kept))
        TRY(count_characters(counter, source, size));
    return tfidf_counter_end_row(counter, counter->occurrences.count, (tfidf_document){0, 0});
}

const tfidf_sink tfidf_listing_sink = {list_terms, end_listed_text};
