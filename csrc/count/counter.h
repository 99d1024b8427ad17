/* A counter from inside C. Its rows are what tfidf_counter_contents shows. */
#ifndef TFIDF_COUNTER_H
#define TFIDF_COUNTER_H

#include "text/analyzer.h"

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
    ARRAY(uint32_t) row; /* the distinct terms of the text in hand */
    ARRAY(uint64_t) row_starts;
    ARRAY(tfidf_document) documents;
    ARRAY(tfidf_entry) entries;
    ARRAY(uint32_t) occurrences;
    tfidf_spans places;
};

extern const tfidf_sink tfidf_listing_sink;

/* Closes the row in hand, which ends before entry or occurrence `end`. */
tfidf_status tfidf_counter_end_row(tfidf_counter *counter, size_t end, tfidf_document document);

#endif
