/* Counting: a term's count in the text in hand lives beside its df, so a text needs no table of its
 * own, only the list of the terms that it touched. Slots and states lie far apart in memory,
 * so terms wait until enough have come to fetch theirs together. */
#include "count/counter.h"

#include <string.h>

#include "base/set_bits.h"

#define MOST_WAITING 4096 /* terms, or texts: more would leave the nearest caches */
#define LANES 8           /* ids in a vector */
#define STATES_AHEAD 256 /* cleared at a time, so that few texts need more */

tfidf_status tfidf_cover_terms(tfidf_counter *counter) {
    size_t have = counter->states.count, wanted = (size_t)counter->known_count + counter->terms.count;
    if (LIKELY(wanted <= have)) return TFIDF_OK;
    if (wanted > MOST_STRINGS) return TFIDF_TOO_LARGE;
    wanted += STATES_AHEAD;
    TRY(RESERVE(counter->states, wanted));
    memset(counter->states.items + have, 0, (wanted - have) * sizeof(tfidf_term_state));
    if (counter->options & TFIDF_KEEP_TOTALS) {
        TRY(RESERVE(counter->totals, wanted));
        memset(counter->totals.items + have, 0, (wanted - have) * sizeof(uint64_t));
    }
    counter->states.count = wanted;
    return TFIDF_OK;
}

/* Unknown terms get ids too, since a document's largest count may be theirs. */
static tfidf_status number_against_known(tfidf_counter *counter, const uint8_t *text,
                                         const tfidf_span *terms, size_t count, uint32_t *ids) {
    tfidf_span unknown[TERM_BATCH];
    uint32_t unknown_ids[TERM_BATCH];
    uint16_t positions[TERM_BATCH];
    size_t missing = 0;
    tfidf_table_find_spans(counter->known, text, terms, count, ids);
    uint32_t all = 0;
    for (size_t i = 0; i < count; i++) all |= ids[i];
    if (all != ABSENT) return TFIDF_OK;
    for (size_t i = 0; i < count; i++) {
        positions[missing] = (uint16_t)i;
        missing += ids[i] == ABSENT;
    }
    for (size_t i = 0; i < missing; i++) unknown[i] = terms[positions[i]];
    TRY(tfidf_table_add_spans(&counter->terms, text, unknown, missing, unknown_ids));
    for (size_t i = 0; i < missing; i++) ids[positions[i]] = counter->known_count + unknown_ids[i];
    return TFIDF_OK;
}

tfidf_status tfidf_number_terms(tfidf_sink *sink, const uint8_t *text, const tfidf_span *terms,
                                size_t count, uint32_t *ids) {
    tfidf_counter *counter = (tfidf_counter *)sink;
    return counter->known ? number_against_known(counter, text, terms, count, ids)
                          : tfidf_table_add_spans(&counter->terms, text, terms, count, ids);
}

/* Counts terms, and lists at `next` those that are new to the text. Returns where that ends. */
static uint32_t *tally(tfidf_term_state *states, const uint32_t *ids, size_t count, uint32_t *next) {
    for (const uint32_t *group = ids; group < ids + count; group += 64) {
        size_t size = MINIMUM((size_t)(ids + count - group), 64), i = 0;
        uint64_t firsts = 0;
        for (; i + 4 <= size; i += 4) {
            uint32_t a = group[i], b = group[i + 1], c = group[i + 2], d = group[i + 3];
            uint64_t four = states[a].count++ == 0;
            four |= (uint64_t)(states[b].count++ == 0) << 1;
            four |= (uint64_t)(states[c].count++ == 0) << 2;
            four |= (uint64_t)(states[d].count++ == 0) << 3;
            firsts |= four << i;
        }
        for (; i < size; i++) firsts |= (uint64_t)(states[group[i]].count++ == 0) << i;
        FOR_EACH_BIT(first, firsts, *next++ = group[first]);
    }
    return next;
}

#if defined(__x86_64__)
#include <immintrin.h>

/* Reads up to LANES ids more, and writes as many more. */
VECTOR_TARGET static uint32_t *tally_vector(tfidf_term_state *states, const uint32_t *ids,
                                            size_t count, uint32_t *next) {
    uint32_t before[TERM_BATCH + LANES];
    for (size_t size, i; (size = MINIMUM(count, TERM_BATCH)); count -= size, ids += size) {
        for (i = 0; i + 4 <= size; i += 4) {
            uint32_t four[4] = {ids[i], ids[i + 1], ids[i + 2], ids[i + 3]};
            for (size_t j = 0; j < 4; j++) before[i + j] = states[four[j]].count++;
        }
        for (; i < size; i++) before[i] = states[ids[i]].count++;
        memset(before + size, 1, LANES * sizeof *before);
        for (i = 0; i < size; i += LANES) {
            __m256i counts = _mm256_loadu_si256((const __m256i *)(before + i));
            __m256i some = _mm256_loadu_si256((const __m256i *)(ids + i));
            int firsts = _mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(counts, (__m256i){0}));
            __m256i lanes = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)set_bits[firsts]));
            _mm256_storeu_si256((__m256i *)next, _mm256_permutevar8x32_epi32(some, lanes));
            next += __builtin_popcount((unsigned)firsts);
        }
    }
    return next;
}
#else
#define tally_vector tally
#endif

static tfidf_status count_terms(tfidf_counter *counter, const uint32_t *ids, size_t count) {
    if ((counter->length += count) > LONGEST_TEXT) return TFIDF_TOO_LARGE;
    TRY(RESERVE(counter->row, counter->row.count + count + LANES));
    uint32_t *next = counter->row.items + counter->row.count;
    next = (tfidf_vectors ? tally_vector : tally)(counter->states.items, ids, count, next);
    counter->row.count = (size_t)(next - counter->row.items);
    return TFIDF_OK;
}

static tfidf_status end_counted_text(tfidf_counter *counter) {
    TRY(RESERVE(counter->entries, counter->entries.count + counter->row.count + 1));
    tfidf_entry *first = counter->entries.items + counter->entries.count, *next = first;
    tfidf_term_state *states = counter->states.items;
    const uint32_t *row = counter->row.items;
    uint32_t largest = 0, first_unknown = counter->known ? counter->known_count : ABSENT;
    for (size_t i = 0, count = counter->row.count, coming = count ? row[0] : 0; i < count; i++) {
        uint32_t id = (uint32_t)coming;
        coming = row[MINIMUM(i + 1, count - 1)];
        tfidf_term_state state = states[id];
        states[id] = (tfidf_term_state){0, state.df + 1};
        largest = MAXIMUM(largest, state.count);
        if (LIKELY(id < first_unknown)) *next++ = (tfidf_entry){id, state.count};
    }
    if (counter->options & TFIDF_KEEP_TOTALS)
        for (tfidf_entry *entry = first; entry < next; entry++)
            counter->totals.items[entry->term] += entry->count;

    tfidf_document document = {(uint32_t)counter->length, largest};
    counter->total_length += counter->length;
    counter->length = counter->row.count = 0;
    if (!(counter->options & TFIDF_KEEP_ROWS)) return TFIDF_OK;
    counter->entries.count += (size_t)(next - first);
    return end_row(counter, counter->entries.count, document);
}

static tfidf_status number_waiting(tfidf_counter *counter) {
    size_t count = counter->unnumbered.count;
    uint32_t *ids = counter->waiting.items + counter->waiting.count - count;
    for (size_t at = 0; at < count; at += TERM_BATCH)
        TRY(tfidf_number_terms(&counter->sink, counter->unnumbered_text.items,
                               counter->unnumbered.items + at, MINIMUM(count - at, TERM_BATCH),
                               ids + at));
    counter->unnumbered.count = counter->unnumbered_text.count = 0;
    return TFIDF_OK;
}

tfidf_status tfidf_count_waiting(tfidf_counter *counter) {
    TRY(number_waiting(counter));
    TRY(tfidf_cover_terms(counter));
    TRY(RESERVE(counter->waiting, counter->waiting.count + LANES));
    const uint32_t *ids = counter->waiting.items;
    size_t start = 0, count = counter->waiting.count;
    if (counter->states.count > CACHED_TERMS)
        for (size_t i = 0; i < count; i++) __builtin_prefetch(counter->states.items + ids[i]);
    for (size_t text = 0; text < counter->waiting_ends.count; text++) {
        size_t end = counter->waiting_ends.items[text];
        TRY(count_terms(counter, ids + start, end - start));
        TRY(end_counted_text(counter));
        start = end;
    }
    counter->waiting.count = counter->waiting_ends.count = 0;
    return count_terms(counter, ids + start, count - start);
}

static tfidf_status wait_for_more(tfidf_counter *counter, size_t added) {
    counter->waiting.count += added;
    return counter->waiting.count < MOST_WAITING ? TFIDF_OK : tfidf_count_waiting(counter);
}

static tfidf_status take_terms(tfidf_sink *sink, const uint32_t *ids, const tfidf_span *places,
                               const uint32_t *positions, size_t count) {
    (void)places, (void)positions;
    tfidf_counter *counter = (tfidf_counter *)sink;
    TRY(number_waiting(counter));
    TRY(RESERVE(counter->waiting, counter->waiting.count + count));
    memcpy(counter->waiting.items + counter->waiting.count, ids, count * sizeof *ids);
    return wait_for_more(counter, count);
}

/* A short text has too few terms to hide the wait for their slots, so they wait unnumbered. */
static tfidf_status take_short(tfidf_sink *sink, const uint8_t *text, const tfidf_span *terms,
                               size_t count) {
    tfidf_counter *counter = (tfidf_counter *)sink;
    size_t at = counter->unnumbered_text.count, size = terms[count - 1].end - terms[0].start;
    TRY(RESERVE(counter->unnumbered_text, at + size + TFIDF_PADDING));
    TRY(RESERVE(counter->unnumbered, counter->unnumbered.count + count));
    TRY(RESERVE(counter->waiting, counter->waiting.count + count));
    memcpy(counter->unnumbered_text.items + at, text + terms[0].start, size);
    tfidf_span *copies = counter->unnumbered.items + counter->unnumbered.count;
    uint32_t shift = (uint32_t)at - terms[0].start;
    for (size_t i = 0; i < count; i++)
        copies[i] = (tfidf_span){terms[i].start + shift, terms[i].end + shift};
    counter->unnumbered_text.count += size;
    counter->unnumbered.count += count;
    return wait_for_more(counter, count);
}

static tfidf_status take_end(tfidf_sink *sink, const uint8_t *source, size_t size) {
    (void)source, (void)size;
    tfidf_counter *counter = (tfidf_counter *)sink;
    TRY(RESERVE(counter->waiting_ends, counter->waiting_ends.count + 1));
    counter->waiting_ends.items[counter->waiting_ends.count++] = (uint32_t)counter->waiting.count;
    return counter->waiting_ends.count < MOST_WAITING ? TFIDF_OK : tfidf_count_waiting(counter);
}

const tfidf_sink tfidf_counting_sink = {.number = tfidf_number_terms,
                                        .take = take_terms,
                                        .end = take_end,
                                        .any_order = true,
                                        .take_short = take_short};
