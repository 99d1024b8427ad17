/* A counter from inside C. Its rows are what tfidf_counter_contents shows. */
#ifndef TFIDF_COUNTER_H
#define TFIDF_COUNTER_H

#include "text/analyzer.h"

#define CACHED_TERMS 65536 /* eight bytes for each stay in cache, and are not worth fetching */

typedef struct {
    uint32_t count; /* in the text in hand; 0 between texts */
    uint32_t df;
} tfidf_term_state;

struct tfidf_counter {
    tfidf_sink sink; /* first, so that a sink is its counter */
    tfidf_analyzer analyzer;
    int options;
    const tfidf_table *known;
    uint32_t known_count; /* own terms are numbered from here on */
    tfidf_table terms;
    ARRAY(tfidf_term_state) states; /* by term id */
    ARRAY(uint64_t) totals;
    uint64_t length, total_length; /* in terms: of the text in hand, and of all before it */
    ARRAY(uint32_t) waiting, waiting_ends; /* terms not yet counted, and where their texts end */
    tfidf_spans unnumbered;                /* the last of those, while they have no ids yet */
    tfidf_bytes unnumbered_text;
    ARRAY(uint32_t) row; /* the distinct terms of the text in hand */
    ARRAY(uint64_t) row_starts;
    ARRAY(tfidf_document) documents;
    ARRAY(tfidf_entry) entries;
    ARRAY(uint32_t) occurrences;
    tfidf_spans places;
    ARRAY(uint32_t) positions; /* none, until a text needs them */
};

extern const tfidf_sink tfidf_counting_sink, tfidf_listing_sink;

/* Both sinks' way to number terms. */
tfidf_status tfidf_number_terms(tfidf_sink *sink, const uint8_t *text, const tfidf_span *terms,
                                size_t count, uint32_t *ids);
/* Gives every term that has an id its state. */
tfidf_status tfidf_cover_terms(tfidf_counter *counter);
tfidf_status tfidf_count_waiting(tfidf_counter *counter);

/* Closes the row in hand, which ends before entry or occurrence `end`. */
static inline tfidf_status end_row(tfidf_counter *counter, size_t end, tfidf_document document) {
    size_t rows = counter->documents.count + 1;
    if (rows > INT32_MAX) return TFIDF_TOO_LARGE;
    TRY(RESERVE(counter->documents, rows));
    TRY(RESERVE(counter->row_starts, rows + 1));
    counter->documents.items[counter->documents.count++] = document;
    counter->row_starts.items[rows] = end;
    return TFIDF_OK;
}

#endif
