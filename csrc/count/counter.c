/* A counter's life: it starts, takes texts through the analyzer, and shows what it holds. */
#include "count/counter.h"

#include <string.h>

#define LARGE_CHUNK 65536   /* bytes: an input that is cut into these has many entries */
#define MOST_UNKNOWN 100000 /* terms: past this, they are forgotten so as not to pile up */

tfidf_status tfidf_counter_start(tfidf_counter *counter, const tfidf_table *known, int options) {
    counter->sink = options & TFIDF_LIST ? tfidf_listing_sink : tfidf_counting_sink;
    counter->sink.wants_positions = options & TFIDF_LIST_POSITIONS;
    tfidf_analyzer_start(&counter->analyzer, options & TFIDF_LIST_PLACES, options & TFIDF_KEEP_STEMS);
    counter->options = options;
    counter->known = known;
    counter->known_count = known ? known->count : 0;
    tfidf_table_clear(&counter->terms);
    /* Counts are 0 already, so only statistics need the states cleared. */
    if (options & (TFIDF_KEEP_DF | TFIDF_KEEP_TOTALS)) counter->states.count = 0;
    counter->total_length = counter->documents.count = counter->entries.count = 0;
    counter->occurrences.count = counter->places.count = counter->positions.count = 0;
    TRY(RESERVE(counter->row_starts, 1));
    TRY(RESERVE(counter->waiting, 1));
    counter->row_starts.items[0] = 0;
    return tfidf_cover_terms(counter);
}

tfidf_status tfidf_counter_add(tfidf_counter *counter, const char *texts, uint64_t size,
                               uint8_t separator, uint64_t count) {
    if (counter->known && counter->terms.count > MOST_UNKNOWN) {
        tfidf_table_clear(&counter->terms);
        tfidf_analyzer_forget_ids(&counter->analyzer);
    }
    bool is_fit = counter->options & TFIDF_KEEP_ROWS && counter->options & TFIDF_KEEP_DF;
    if (is_fit && size >= LARGE_CHUNK) /* growing through small pages would take longer */
        TRY(RESERVE(counter->entries, TFIDF_LARGE_BLOCK / sizeof(tfidf_entry)));
    tfidf_status status = tfidf_analyze(&counter->analyzer, (const uint8_t *)texts, size, separator,
                                        count, &counter->sink);
    if (status != TFIDF_OK && status != TFIDF_ASKING) return status;
    if (counter->waiting_ends.count) TRY(tfidf_count_waiting(counter));
    return status;
}

void tfidf_counter_stop_adding(tfidf_counter *counter) {
    tfidf_analyzer_release(&counter->analyzer);
    tfidf_table_drop_slots(&counter->terms);
    tfidf_discard(counter->entries.items, counter->entries.count * sizeof(tfidf_entry), SIZE_MAX);
}

void tfidf_counter_finish(tfidf_counter *counter) {
    tfidf_counter_stop_adding(counter);
    tfidf_table_release(&counter->terms);
    tfidf_free(counter->states.items);
    tfidf_free(counter->totals.items);
    memset(&counter->states, 0, sizeof counter->states);
    memset(&counter->totals, 0, sizeof counter->totals);
}

tfidf_counted tfidf_counter_contents(const tfidf_counter *counter) {
    return (tfidf_counted){
        .terms = tfidf_table_strings(&counter->terms),
        .rows = counter->documents.count,
        .total_length = counter->total_length,
        .row_starts = counter->row_starts.items,
        .documents = counter->documents.items,
        .entries = counter->entries.items,
        .occurrences = counter->occurrences.items,
        .places = (const uint32_t *)counter->places.items,
        .positions = counter->positions.count ? counter->positions.items : NULL,
    };
}

void tfidf_counter_statistics(const tfidf_counter *counter, const uint32_t *ids, uint64_t count,
                              uint64_t *df, uint64_t *totals) {
    for (uint64_t i = 0; i < count; i++) df[i] = counter->states.items[ids ? ids[i] : i].df;
    for (uint64_t i = 0; totals && i < count; i++)
        totals[i] = counter->totals.items[ids ? ids[i] : i];
}

tfidf_memos *tfidf_counter_memos(tfidf_counter *counter) { return &counter->analyzer.work.memos; }

tfidf_counter *tfidf_counter_new(const tfidf_rules *rules, uint64_t seed) {
    tfidf_counter *counter = tfidf_alloc_zeroed(1, sizeof *counter);
    if (!counter) return NULL;
    tfidf_analyzer_init(&counter->analyzer, rules, seed);
    tfidf_table_init(&counter->terms, seed);
    return counter;
}

void tfidf_counter_free(tfidf_counter *counter) {
    if (!counter) return;
    tfidf_counter_finish(counter);
    void *blocks[] = {counter->row.items,         counter->row_starts.items,
                      counter->documents.items,   counter->entries.items,
                      counter->occurrences.items, counter->places.items,
                      counter->positions.items,   counter->waiting.items,
                      counter->waiting_ends.items, counter->unnumbered.items,
                      counter->unnumbered_text.items, counter};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) tfidf_free(blocks[i]);
}
