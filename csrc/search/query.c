#include "search/query.h"

#include <stdlib.h>

#include "base/sorted.h"
#include "base/table.h"
#include "weight/formulas.h"

#define INSERTION_SORT_UP_TO 48

tfidf_status tfidf_query_read(tfidf_query *query, const tfidf_counted *rows, size_t row) {
    size_t first = rows->row_starts[row], count = rows->row_starts[row + 1] - first;
    TRY(RESERVE(query->terms, count + 1));
    query->terms.count = count;
    for (size_t i = 0; i < count; i++) {
        tfidf_entry entry = rows->entries[first + i];
        tfidf_spelling spelling = spelling_of(&rows->terms, entry.term);
        if (spelling.length > UINT32_MAX) return TFIDF_TOO_LARGE;
        query->terms.items[i] = (tfidf_query_term){.spelling = spelling, .count = entry.count};
    }
    return TFIDF_OK;
}

static inline int compare(const void *first, const void *second) {
    const tfidf_query_term *a = first, *b = second;
    return compare_spellings(a->spelling, b->spelling);
}

static inline bool before(tfidf_query_term a, tfidf_query_term b) { return compare(&a, &b) < 0; }

static void sort(tfidf_query_term *terms, size_t count) {
    size_t sorted = 1; /* a stored document's terms already are */
    while (sorted < count && before(terms[sorted - 1], terms[sorted])) sorted++;
    if (sorted >= count) return;
    if (count > INSERTION_SORT_UP_TO) qsort(terms, count, sizeof *terms, compare);
    else INSERTION_SORT(terms, count, before);
}

tfidf_status tfidf_query_look_up(tfidf_query *query, const tfidf_snapshot *snapshot) {
    size_t count = query->terms.count;
    sort(query->terms.items, count);
    TRY(RESERVE(query->profiles, snapshot->part_count * count + 1));
    for (size_t at = 0; at < count; at += LOOKUPS_AT_ONCE) {
        tfidf_spelling wanted[LOOKUPS_AT_ONCE];
        int32_t terms[LOOKUPS_AT_ONCE];
        size_t size = MINIMUM(count - at, LOOKUPS_AT_ONCE);
        for (size_t i = 0; i < size; i++) wanted[i] = query->terms.items[at + i].spelling;
        for (size_t p = 0; p < snapshot->part_count; p++) {
            const tfidf_part *part = &snapshot->parts[p];
            const tfidf_profile **profiles = query->profiles.items + p * count + at;
            tfidf_look_up(part->segment, part->prefixes, wanted, size, terms);
            for (size_t i = 0; i < size; i++) {
                profiles[i] = NULL;
                if (terms[i] < 0) continue;
                if (!(profiles[i] = profile_of(part, &snapshot->weighting, terms[i])))
                    return TFIDF_NO_MEMORY;
                __builtin_prefetch(profiles[i]);
            }
        }
    }
    return TFIDF_OK;
}

static uint64_t corpus_df(const tfidf_snapshot *snapshot, tfidf_spelling term) {
    uint32_t id = tfidf_table_find_one(snapshot->corpus_terms, term.bytes, (uint32_t)term.length);
    return id == ABSENT ? 0 : snapshot->corpus_df[id];
}

void tfidf_query_weigh(tfidf_query *query, const tfidf_snapshot *snapshot) {
    const tfidf_weighting *weighting = &snapshot->weighting;
    tfidf_document size = {0, 0};
    for (size_t i = 0; i < query->terms.count; i++) {
        tfidf_query_term *term = &query->terms.items[i];
        size.length += MINIMUM(term->count, UINT32_MAX - size.length); /* a file's may not fit */
        size.largest_count = MAXIMUM(size.largest_count, term->count);
        if (snapshot->corpus_terms) term->df = corpus_df(snapshot, term->spelling);
        for (size_t p = 0; p < snapshot->part_count; p++) {
            const tfidf_profile *profile = profiles_in(query, p)[i];
            if (!profile) continue;
            __builtin_prefetch(profile->rows);
            if (!snapshot->corpus_terms) term->df += live_df(profile, &snapshot->parts[p]);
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
}
