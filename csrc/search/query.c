#include "search/query.h"

#include <stdlib.h>

#include "weight/formulas.h"

#define INSERTION_SORT_UP_TO 48

tfidf_status tfidf_query_read(tfidf_query *query, const tfidf_counted *rows, size_t row) {
    size_t first = rows->row_starts[row], count = rows->row_starts[row + 1] - first;
    TRY(RESERVE(query->terms, count + 1));
    TRY(RESERVE(query->spans, count + 1));
    TRY(RESERVE(query->ids, count + 1));
    query->terms.count = count;
    for (size_t i = 0; i < count; i++) {
        tfidf_entry entry = rows->entries[first + i];
        const uint64_t *offsets = rows->terms.offsets + entry.term;
        const uint8_t *bytes = rows->terms.bytes + offsets[0];
        size_t length = offsets[1] - offsets[0];
        if (length > UINT32_MAX) return TFIDF_TOO_LARGE;
        query->terms.items[i] = (tfidf_query_term){.prefix = sort_prefix(bytes, length),
                                                   .bytes = bytes,
                                                   .length = (uint32_t)length,
                                                   .count = entry.count};
    }
    return TFIDF_OK;
}

static inline int compare(const void *first, const void *second) {
    const tfidf_query_term *a = first, *b = second;
    if (a->prefix != b->prefix) return a->prefix < b->prefix ? -1 : 1;
    return compare_bytes(a->bytes, a->length, b->bytes, b->length);
}

static void sort(tfidf_query_term *terms, size_t count) {
    if (count > INSERTION_SORT_UP_TO) {
        size_t sorted = 1;
        while (sorted < count && compare(&terms[sorted - 1], &terms[sorted]) < 0) sorted++;
        if (sorted < count) qsort(terms, count, sizeof *terms, compare);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        tfidf_query_term term = terms[i];
        size_t at = i;
        for (; at && compare(&term, &terms[at - 1]) < 0; at--) terms[at] = terms[at - 1];
        terms[at] = term;
    }
}

/* Copies the terms end to end, the form in which a table looks up many at once. */
static tfidf_status spell(tfidf_query *query) {
    size_t size = 0;
    for (size_t i = 0; i < query->terms.count; i++) size += query->terms.items[i].length;
    if (size > UINT32_MAX) return TFIDF_TOO_LARGE;
    TRY(RESERVE(query->text, size + TFIDF_PADDING));
    uint32_t at = 0;
    for (size_t i = 0; i < query->terms.count; i++) {
        const tfidf_query_term *term = &query->terms.items[i];
        if (term->length <= 32) memcpy(query->text.items + at, term->bytes, 32);
        else memcpy(query->text.items + at, term->bytes, term->length);
        query->spans.items[i] = (tfidf_span){at, at + term->length};
        at += term->length;
    }
    return TFIDF_OK;
}

static const uint32_t *find_in(tfidf_query *query, const tfidf_table *table) {
    tfidf_table_find_spans(table, query->text.items, query->spans.items, query->terms.count,
                           query->ids.items);
    return query->ids.items;
}

tfidf_status tfidf_query_look_up(tfidf_query *query, const tfidf_snapshot *snapshot) {
    size_t count = query->terms.count;
    sort(query->terms.items, count);
    TRY(spell(query));
    TRY(RESERVE(query->profiles, snapshot->part_count * count + 1));
    const tfidf_profile **profiles = query->profiles.items;
    for (size_t p = 0; p < snapshot->part_count; p++, profiles += count) {
        const tfidf_part *part = &snapshot->parts[p];
        const uint32_t *ids = find_in(query, part->table);
        for (size_t i = 0; i < count; i++) {
            profiles[i] = NULL;
            if (ids[i] == ABSENT) continue;
            if (!(profiles[i] = profile_of(part, &snapshot->weighting, ids[i])))
                return TFIDF_NO_MEMORY;
            __builtin_prefetch(profiles[i]);
        }
    }
    return TFIDF_OK;
}

void tfidf_query_weigh(tfidf_query *query, const tfidf_snapshot *snapshot) {
    const tfidf_weighting *weighting = &snapshot->weighting;
    const uint32_t *ids = snapshot->corpus_terms ? find_in(query, snapshot->corpus_terms) : NULL;
    tfidf_document size = {0, 0};
    for (size_t i = 0; i < query->terms.count; i++) {
        tfidf_query_term *term = &query->terms.items[i];
        size.length += MINIMUM(term->count, UINT32_MAX - size.length); /* a file's may not fit */
        size.largest_count = MAXIMUM(size.largest_count, term->count);
        if (ids) term->df = ids[i] == ABSENT ? 0 : snapshot->corpus_df[ids[i]];
        for (size_t p = 0; p < snapshot->part_count; p++) {
            const tfidf_profile *profile = profiles_in(query, p)[i];
            if (!profile) continue;
            __builtin_prefetch(profile->rows);
            if (!ids) term->df += live_df(profile, &snapshot->parts[p]);
        }
    }
    query->square = 0;
    for (size_t i = 0; i < query->terms.count; i++) {
        tfidf_query_term *term = &query->terms.items[i];
        term->idf = idf_part(weighting, (double)snapshot->documents, (double)term->df);
        term->weight = term->count;
        if (weighting->norm == TFIDF_NORM_L2)
            term->weight = term->idf * tf_part(weighting->tf, weighting, term->count, size,
                                               snapshot->mean_length);
        query->square += term->weight * term->weight;
    }
}

void tfidf_query_release(tfidf_query *query) {
    tfidf_free(query->terms.items);
    tfidf_free(query->profiles.items);
    tfidf_free(query->text.items);
    tfidf_free(query->spans.items);
    tfidf_free(query->ids.items);
}
