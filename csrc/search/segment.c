#include "base/cpu.h"
#include "base/sorted.h"
#include "search/lookup.h"

#define INVERT_AT_ONCE 256 /* entries whose places are read together, to overlap cache misses */

/* Where a posting that holds a large count is in the list of those. */
static size_t large_place(const tfidf_segment *segment, uint64_t posting) {
    size_t at = 0;
    for (size_t size = segment->large; size > 1; size -= size / 2)
        at += segment->large_postings[at + size / 2] <= posting ? size / 2 : 0;
    return at;
}

uint32_t tfidf_large_count(const tfidf_segment *segment, uint64_t posting) {
    return segment->large_counts[large_place(segment, posting)];
}

/* The term's posting for a row if it has one, else some other of its postings. */
static uint64_t find_posting(const tfidf_segment *segment, size_t term, uint32_t row) {
    uint64_t first = segment->starts[term], last = segment->starts[term + 1] - 1;
    return first + count_below(segment->rows + first, last - first, row);
}

/* Lists the postings that hold a large count, then goes over the rows again for those counts. */
void tfidf_segment_list_large(tfidf_segment *segment, const int64_t *row_starts,
                              const int32_t *columns, const uint32_t *exact) {
    const uint8_t *counts = segment->counts, *end = counts + segment->starts[segment->terms.count];
    size_t listed = 0;
    for (const uint8_t *at = counts; (at = memchr(at, TFIDF_LARGE_COUNT, end - at)); at++)
        segment->large_postings[listed++] = at - counts;

    for (uint32_t row = 0; row < segment->documents; row++) {
        if (segment->sizes[row].largest_count < TFIDF_LARGE_COUNT) continue;
        for (int64_t i = row_starts[row]; i < row_starts[row + 1]; i++) {
            if (exact[i] < TFIDF_LARGE_COUNT) continue;
            uint64_t posting = find_posting(segment, columns[i], row);
            segment->large_counts[large_place(segment, posting)] = exact[i];
        }
    }
}

tfidf_status tfidf_segment_invert(tfidf_segment *segment, const int64_t *row_starts,
                                  const int32_t *columns, const uint32_t *exact, uint32_t first,
                                  uint32_t end) {
    uint64_t *next = tfidf_alloc(end - first, sizeof *next);
    if (!next) return TFIDF_NO_MEMORY;
    memcpy(next, segment->starts + first, (end - first) * sizeof *next);
    uint32_t *restrict rows = segment->rows;
    uint8_t *restrict counts = segment->counts;
    const uint32_t *terms = (const uint32_t *)columns;
    uint64_t postings[INVERT_AT_ONCE];
    for (uint32_t row = 0; row < segment->documents; row++) {
        int64_t at = row_starts[row], stop = row_starts[row + 1];
        if (first) at += count_below(terms + at, stop - at, first);
        if (end < segment->terms.count) stop = at + count_below(terms + at, stop - at, end);
        for (int64_t size; (size = MINIMUM(stop - at, INVERT_AT_ONCE)); at += size) {
            for (int64_t i = 0; i < size; i++) postings[i] = next[terms[at + i] - first];
            for (int64_t i = 0; i < size; i++) {
                uint64_t posting = postings[i];
                uint32_t term = terms[at + i];
                uint8_t count = (uint8_t)MINIMUM(exact[at + i], TFIDF_LARGE_COUNT);
                next[term - first] = posting + 1;
                rows[posting] = row;
                counts[posting] = count;
            }
        }
    }
    tfidf_free(next);
    return TFIDF_OK;
}

void tfidf_segment_terms_by_row(const tfidf_segment *segment, int64_t *row_starts,
                                int32_t *columns) {
    const uint32_t *rows = segment->rows;
    uint64_t posting = segment->starts[segment->terms.count];
    memset(row_starts, 0, (segment->documents + 1) * sizeof *row_starts);
    for (uint64_t i = 0; i < posting; i++) row_starts[rows[i]]++;
    for (size_t row = 0; row < segment->documents; row++) row_starts[row + 1] += row_starts[row];
    /* Each row is filled from its end, which leaves its start in row_starts. */
    for (size_t term = segment->terms.count; term--;)
        for (uint64_t start = segment->starts[term]; posting > start;)
            columns[--row_starts[rows[--posting]]] = (int32_t)term;
}

void tfidf_segment_counts(const tfidf_segment *segment, uint32_t row, const int32_t *terms,
                          uint64_t count, uint32_t *counts) {
    for (size_t i = 0; i < count; i++) {
        counts[i] = 0;
        if (terms[i] < 0) continue;
        uint64_t posting = find_posting(segment, terms[i], row);
        if (segment->rows[posting] == row) counts[i] = count_at(segment, posting);
    }
}

void tfidf_segment_df(const tfidf_segment *segment, const uint32_t *live, const int32_t *terms,
                      uint64_t count, uint64_t *df) {
    for (size_t i = 0; i < count; i++) {
        df[i] = 0;
        if (terms[i] < 0) continue;
        uint64_t start = segment->starts[terms[i]], all = segment->starts[terms[i] + 1] - start;
        df[i] = live ? count_rows_in(live, segment->rows + start, all) : all;
    }
}

/* Terms rise, and each has at least one posting. */
static bool terms_are_sound(const tfidf_segment *segment, uint64_t postings) {
    const uint64_t *starts = segment->starts;
    size_t terms = segment->terms.count;
    bool sound = starts[0] == 0 && starts[terms] == postings;
    for (size_t term = 0; term < terms; term++) sound &= starts[term] < starts[term + 1];
    for (size_t term = 1; term < terms && sound; term++)
        sound = compare_terms(&segment->terms, term - 1, &segment->terms, term) < 0;
    return sound;
}

/* Rows are in range and rise within each term: all their falls are where a term starts. */
ALWAYS_INLINE bool rows_are_sound(const tfidf_segment *segment, uint64_t postings) {
    const uint32_t *rows = segment->rows;
    if (!postings) return true;
    uint64_t falls = 0;
    uint32_t last = rows[0];
    for (uint64_t i = 1; i < postings; i++) {
        falls += rows[i] <= rows[i - 1];
        last = MAXIMUM(last, rows[i]);
    }
    for (size_t term = 1; term < segment->terms.count; term++)
        falls -= rows[segment->starts[term]] <= rows[segment->starts[term] - 1];
    return !falls && last < segment->documents;
}

/* No count is 0 or above its document's largest, so no formula divides by 0. */
ALWAYS_INLINE bool counts_are_sound(const tfidf_segment *segment, uint64_t postings) {
    const tfidf_document *sizes = segment->sizes;
    const uint32_t *rows = segment->rows;
    const uint8_t *counts = segment->counts;
    uint32_t faults = 0;
    for (size_t row = 0; row < segment->documents; row++)
        faults |= sizes[row].largest_count > sizes[row].length;
    for (uint64_t i = 0; i < postings; i++)
        faults |= counts[i] - 1u >= sizes[rows[i]].largest_count;
    return !faults;
}

/* The list of large counts names exactly the postings that hold one. */
static bool large_counts_are_sound(const tfidf_segment *segment, uint64_t postings) {
    const uint8_t *counts = segment->counts, *end = counts + postings;
    size_t listed = 0;
    for (const uint8_t *at = counts; at < end && (at = memchr(at, TFIDF_LARGE_COUNT, end - at));
         at++) {
        uint64_t posting = at - counts;
        if (listed == segment->large || segment->large_postings[listed] != posting) return false;
        uint32_t count = segment->large_counts[listed++];
        if (count < TFIDF_LARGE_COUNT) return false;
        if (count > segment->sizes[segment->rows[posting]].largest_count) return false;
    }
    return listed == segment->large;
}

ALWAYS_INLINE bool is_sound(const tfidf_segment *segment, uint64_t postings) {
    return segment->documents <= INT32_MAX && segment->terms.count <= INT32_MAX &&
           terms_are_sound(segment, postings) && rows_are_sound(segment, postings) &&
           counts_are_sound(segment, postings) && large_counts_are_sound(segment, postings);
}

VECTOR_TARGET static bool is_sound_vector(const tfidf_segment *segment, uint64_t postings) {
    return is_sound(segment, postings);
}

tfidf_status tfidf_segment_check(const tfidf_segment *segment, uint64_t postings) {
    bool sound = tfidf_vectors ? is_sound_vector(segment, postings) : is_sound(segment, postings);
    return sound ? TFIDF_OK : TFIDF_DAMAGED;
}
