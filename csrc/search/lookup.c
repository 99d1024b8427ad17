#include "search/lookup.h"

void tfidf_segment_prefixes(const tfidf_segment *segment, uint64_t *prefixes) {
    for (size_t term = 0; term < segment->terms.count; term++)
        prefixes[term] = spelling_of(&segment->terms, term).prefix;
}

/* Searches from `low`, before which no term is the one, in strides that double and then halve. */
static int32_t gallop(const tfidf_strings *terms, size_t low, tfidf_spelling wanted) {
    size_t high = terms->count, stride = 1;
    while (low < high) {
        size_t at = low + MINIMUM(stride - 1, (high - low) / 2);
        int order = compare_spellings(spelling_of(terms, at), wanted);
        if (!order) return (int32_t)at;
        if (order > 0) high = at;
        else low = at + 1, stride = MINIMUM(2 * stride, terms->count);
    }
    return -1;
}

void tfidf_look_up(const tfidf_segment *segment, const uint64_t *prefixes,
                   const tfidf_spelling *wanted, size_t count, int32_t *terms) {
    size_t places[LOOKUPS_AT_ONCE], all = segment->terms.count;
    for (size_t i = 0; i < count; i++) places[i] = 0;
    for (size_t size = all, half; (half = size / 2); size -= half)
        for (size_t i = 0; i < count; i++)
            places[i] += half & -(size_t)(prefixes[places[i] + half] < wanted[i].prefix);
    for (size_t i = 0; all && i < count; i++) {
        places[i] += prefixes[places[i]] < wanted[i].prefix;
        __builtin_prefetch(segment->terms.bytes + segment->terms.offsets[places[i]]);
    }
    for (size_t i = 0; i < count; i++) terms[i] = gallop(&segment->terms, places[i], wanted[i]);
}

void tfidf_segment_find(const tfidf_segment *segment, const uint64_t *prefixes,
                        const tfidf_strings *strings, int32_t *terms) {
    tfidf_spelling wanted[LOOKUPS_AT_ONCE];
    for (size_t at = 0; at < strings->count; at += LOOKUPS_AT_ONCE) {
        size_t count = MINIMUM(strings->count - at, LOOKUPS_AT_ONCE);
        for (size_t i = 0; i < count; i++) wanted[i] = spelling_of(strings, at + i);
        tfidf_look_up(segment, prefixes, wanted, count, terms + at);
    }
}
