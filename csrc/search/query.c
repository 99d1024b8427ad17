#include "search/query.h"

#include <stdlib.h>

#include "base/cpu.h"
#include "base/ranks.h"
#include "base/sorted.h"
#include "weight/formulas.h"

#define INSERTION_SORT_UP_TO 48 /* a term's place fits six bits */
#define PREFETCHED 512          /* postings of a term: past these, the CPU reads ahead by itself */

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

ALWAYS_INLINE void sort(tfidf_query_term *terms, size_t count) {
    size_t sorted = 1; /* a stored document's terms already are */
    while (sorted < count && before(terms[sorted - 1], terms[sorted])) sorted++;
    if (sorted >= count) return;
    if (count > INSERTION_SORT_UP_TO) {
        qsort(terms, count, sizeof *terms, compare);
        return;
    }
    /* Placed by their prefixes, without a branch, they leave next to nothing to insert. */
    tfidf_query_term unsorted[INSERTION_SORT_UP_TO];
    int32_t keys[INSERTION_SORT_UP_TO + RANK_PADDING], ranks[INSERTION_SORT_UP_TO + RANK_PADDING];
    for (size_t i = 0; i < count; i++)
        keys[i] = (int32_t)((terms[i].spelling.prefix >> 32 & ~(uint64_t)63) | i) ^ INT32_MIN;
    memset(keys + count, 0, RANK_PADDING * sizeof *keys);
    rank_keys(keys, count, ranks);
    memcpy(unsorted, terms, count * sizeof *terms);
    for (size_t i = 0; i < count; i++) terms[ranks[i]] = unsorted[i];
    INSERTION_SORT(terms, count, before);
}

VECTOR_TARGET static void sort_vector(tfidf_query_term *terms, size_t count) { sort(terms, count); }

tfidf_status tfidf_query_look_up(tfidf_query *query, tfidf_decoder *decoder,
                                 const tfidf_snapshot *snapshot) {
    size_t count = query->terms.count;
    const tfidf_query_term *terms = query->terms.items;
    if (tfidf_vectors) sort_vector(query->terms.items, count);
    else sort(query->terms.items, count);
    TRY(RESERVE(query->postings, snapshot->segment_count * count + 1));
    const tfidf_postings **found = query->postings.items;
    for (size_t number = 0; number < snapshot->segment_count; number++) {
        const tfidf_segment *segment = &snapshot->segments[number];
        for (size_t i = 0; i < count; i++) /* so that the cache misses overlap */
            cache_prefetch(snapshot->cache, segment->stamp, terms[i].spelling);
        for (size_t i = 0; i < count; i++)
            TRY(find_postings(decoder, snapshot, segment, terms[i].spelling, found++));
    }
    return TFIDF_OK;
}

ALWAYS_INLINE void prefetch_start(const tfidf_postings *term) {
    size_t end = term->rows ? MINIMUM(term->df, PREFETCHED) : 0;
    for (size_t at = 0; at < end; at += CACHE_LINE / sizeof *term->impacts) {
        __builtin_prefetch(term->rows + at);
        __builtin_prefetch((const char *)(term->rows + at) + CACHE_LINE);
        __builtin_prefetch(term->impacts + at);
    }
    __builtin_prefetch(term->counts.items);
}

void tfidf_query_weigh(tfidf_query *query, const tfidf_snapshot *snapshot) {
    const tfidf_weighting *weighting = &snapshot->weighting;
    tfidf_document size = {0, 0};
    for (size_t i = 0; i < query->terms.count; i++) {
        tfidf_query_term *term = &query->terms.items[i];
        size.length += MINIMUM(term->count, UINT32_MAX - size.length); /* a file's may not fit */
        size.largest_count = MAXIMUM(size.largest_count, term->count);
        if (snapshot->corpus_terms) term->df = corpus_df(snapshot, term->spelling);
        for (size_t p = 0; p < snapshot->segment_count; p++) {
            const tfidf_postings *listed = postings_in(query, p)[i];
            if (!listed) continue;
            prefetch_start(listed);
            if (!snapshot->corpus_terms) term->df += live_df(listed, &snapshot->segments[p]);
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
    tfidf_free(query->postings.items);
}
