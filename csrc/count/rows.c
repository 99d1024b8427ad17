/* A counter's rows to CSR: each is mapped to columns, sorted and weighted while it is in cache. */
#include <string.h>

#include "base/ranks.h"
#include "count/counter.h"
#include "weight/weigh.h"

/* Up to here, comparing every pair of columns in vectors beats a radix sort's fixed cost. */
#define RANK_SORT_UP_TO 160
/* A bitmap beats both from this many entries, if they span few enough of its 64-bit words. */
#define BITS_FROM 64
#define WORDS_PER_ENTRY 4
#define MOST_WORDS 1024
#define RADIX_BITS 9
#define MAPPED_AT_ONCE 512 /* entries, in whole rows: their idf stays in the nearest cache */
#define FETCH_AHEAD 8192   /* bytes of entries: rows in between break the stream that a CPU follows */
#define BETWEEN_TEXTS 0xF8 /* any byte that UTF-8 never holds */
#define GROUP 4 /* items loaded before the first is stored: see cpu.h */

typedef struct {
    int32_t *columns;
    uint32_t *counts;
} row_view;

ALWAYS_INLINE void place(row_view row, size_t i, int32_t rank, int32_t *columns, double *values) {
    columns[rank] = row.columns[i];
    values[rank] = (int32_t)row.counts[i];
}

/* Ranks columns by the bits below theirs in a bitmap. False if that would be too sparse. */
ALWAYS_INLINE bool rank_by_bits(const int32_t *columns, size_t size, int32_t *restrict ranks) {
    int32_t largest = 0, below[MOST_WORDS];
    for (size_t i = 0; i < size; i++) largest = MAXIMUM(largest, columns[i]);
    size_t words = (size_t)largest / 64 + 1, i = 0;
    if (words > MINIMUM(WORDS_PER_ENTRY * size, MOST_WORDS)) return false;
    uint64_t bits[MOST_WORDS];
    memset(bits, 0, words * sizeof *bits);
    for (; i + GROUP <= size; i += GROUP) {
        uint32_t group[GROUP];
        for (int j = 0; j < GROUP; j++) group[j] = (uint32_t)columns[i + j];
        for (int j = 0; j < GROUP; j++) bits[group[j] / 64] |= (uint64_t)1 << group[j] % 64;
    }
    for (; i < size; i++) bits[columns[i] >> 6] |= (uint64_t)1 << (columns[i] & 63);
    for (int32_t word = 0, sum = 0; word < (int32_t)words; word++)
        below[word] = sum, sum += __builtin_popcountll(bits[word]);
    for (i = 0; i < size; i++) {
        uint64_t lower = bits[columns[i] >> 6] & (((uint64_t)1 << (columns[i] & 63)) - 1);
        ranks[i] = below[columns[i] >> 6] + __builtin_popcountll(lower);
    }
    return true;
}

/* False, and useless, if the row is too long to rank or some columns are equal. */
ALWAYS_INLINE bool rank_sort(row_view row, size_t size, int32_t *restrict ranks, int32_t *columns,
                             double *values) {
    if (size < BITS_FROM || !rank_by_bits(row.columns, size, ranks)) {
        if (size > RANK_SORT_UP_TO) return false;
        rank_keys(row.columns, size, ranks);
    }
    size_t sum = 0, i = 0;
    for (; i + GROUP <= size; i += GROUP) {
        int32_t rank[GROUP];
        for (int j = 0; j < GROUP; j++) sum += (size_t)(rank[j] = ranks[i + j]);
        for (int j = 0; j < GROUP; j++) place(row, i + j, rank[j], columns, values);
    }
    for (; i < size; i++) {
        place(row, i, ranks[i], columns, values);
        sum += (size_t)ranks[i];
    }
    return sum == size * (size - 1) / 2;
}

ALWAYS_INLINE void radix_sort(row_view row, row_view spare, size_t size, int32_t *columns,
                              double *values) {
    uint32_t used = 1;
    for (size_t i = 0; i < size; i++) used |= (uint32_t)row.columns[i];
    int bits = 32 - __builtin_clz(used), passes = (bits + RADIX_BITS - 1) / RADIX_BITS;
    int width = (bits + passes - 1) / passes;
    uint32_t mask = (1u << width) - 1, starts[1 << RADIX_BITS];
    for (int shift = 0; passes--; shift += width) {
        memset(starts, 0, sizeof *starts << width);
        for (size_t i = 0; i < size; i++) starts[row.columns[i] >> shift & mask]++;
        for (uint32_t digit = 0, sum = 0; digit <= mask; digit++) {
            uint32_t here = starts[digit];
            starts[digit] = sum;
            sum += here;
        }
        if (!passes) spare.columns = columns;
        for (size_t i = 0; i < size; i++) {
            int32_t column = row.columns[i];
            uint32_t at = starts[column >> shift & mask]++;
            spare.columns[at] = column;
            spare.counts[at] = row.counts[i];
        }
        row_view sorted = spare;
        spare = row;
        row = sorted;
    }
    for (size_t i = 0; i < size; i++) values[i] = (int32_t)row.counts[i];
}

/* Looks up the columns of many rows' entries in one loop, so that the loads overlap, and fetches
 * their idf. Returns whether any column is negative. */
ALWAYS_INLINE bool map_entries(const tfidf_entry *entries, size_t count, const int32_t *column_of,
                               const double *idf, row_view out) {
    int32_t all = 0;
    for (size_t i = 0; i < count; i++) {
        all |= out.columns[i] = column_of ? column_of[entries[i].term] : (int32_t)entries[i].term;
        out.counts[i] = entries[i].count;
        __builtin_prefetch((const void *)((uintptr_t)(entries + i) + FETCH_AHEAD));
    }
    if (idf && (uint32_t)all >= CACHED_TERMS)
        for (size_t i = 0; i < count; i++) __builtin_prefetch(idf + MAXIMUM(out.columns[i], 0));
    return all < 0;
}

/* Leaves out or negates the entries whose column is negative, and returns how many are left. */
ALWAYS_INLINE size_t settle_negatives(row_view row, size_t count) {
    size_t size = 0;
    for (size_t group = 0; group < count; group += 64) {
        row_view rest = {row.columns + group, row.counts + group};
        uint64_t kept = 0;
        for (size_t i = 0; i < MINIMUM(count - group, 64); i++)
            kept |= (uint64_t)(rest.columns[i] != -1) << i;
        FOR_EACH_BIT(i, kept, {
            bool negated = rest.columns[i] < 0;
            row.counts[size] = negated ? -rest.counts[i] : rest.counts[i];
            row.columns[size++] = negated ? -2 - rest.columns[i] : rest.columns[i];
        });
    }
    return size;
}

ALWAYS_INLINE void convert(const double *from, size_t size, tfidf_value_type type, void *values,
                           size_t at) {
    if (type == TFIDF_FLOAT32)
        for (size_t i = 0; i < size; i++) ((float *)values)[at + i] = (float)from[i];
    else if (type == TFIDF_UINT32)
        for (size_t i = 0; i < size; i++) ((uint32_t *)values)[at + i] = (uint32_t)(int32_t)from[i];
    else if (type == TFIDF_INT64)
        for (size_t i = 0; i < size; i++) ((int64_t *)values)[at + i] = (int32_t)from[i];
}

typedef struct {
    const tfidf_counter *counter;
    size_t first, rows, at;
    const int32_t *column_of;
    const tfidf_row_format *format;
    int64_t *row_ends;
    int32_t *columns;
    void *values;
    row_view mapped, spare;
    double *spare_values;
} job;

ALWAYS_INLINE void write_rows(job work) {
    const tfidf_row_format *format = work.format;
    tfidf_weigher weigher = {.idf = format->idf, .mean_length = format->mean_length};
    if (format->weighting) weigher.weighting = *format->weighting;
    const uint64_t *starts = work.counter->row_starts.items + work.first;
    size_t first_mapped = 0, end_mapped = 0;
    bool has_negatives = false;
    for (size_t r = 0, at = work.at; r < work.rows; r++) {
        if (r == end_mapped) {
            first_mapped = r;
            while (++end_mapped < work.rows && starts[end_mapped] - starts[r] < MAPPED_AT_ONCE) {}
            has_negatives = map_entries(work.counter->entries.items + starts[r],
                                        starts[end_mapped] - starts[r], work.column_of,
                                        format->idf, work.mapped);
        }
        size_t offset = starts[r] - starts[first_mapped], size = starts[r + 1] - starts[r];
        row_view row = {work.mapped.columns + offset, work.mapped.counts + offset};
        if (has_negatives) size = settle_negatives(row, size);
        int32_t *columns = work.columns + at;
        double *values =
            format->type == TFIDF_FLOAT64 ? (double *)work.values + at : work.spare_values;
        if (!rank_sort(row, size, work.spare.columns, columns, values))
            radix_sort(row, work.spare, size, columns, values);
        if (format->weighting)
            weigh_row(&weigher, work.counter->documents.items[work.first + r], columns, values,
                      size);
        convert(values, size, format->type, work.values, at);
        work.row_ends[r] = (int64_t)(at += size);
    }
}

VECTOR_TARGET static void write_rows_vector(job work) { write_rows(work); }

tfidf_status tfidf_counter_write_rows(const tfidf_counter *counter, uint64_t first, uint64_t rows,
                                      const int32_t *column_of, const tfidf_row_format *format,
                                      uint64_t out_row, uint64_t out_entry, int64_t *row_starts,
                                      int32_t *columns, void *values) {
    const uint64_t *starts = counter->row_starts.items + first;
    size_t room = 0;
    for (size_t r = 0; r < rows; r++) room = MAXIMUM(room, starts[r + 1] - starts[r]);
    room += MINIMUM(starts[rows] - starts[0], MAPPED_AT_ONCE) + RANK_PADDING;
    double *scratch = tfidf_alloc_zeroed(room, sizeof(double) + 4 * sizeof(uint32_t));
    if (!scratch) return TFIDF_NO_MEMORY;
    uint32_t *words = (uint32_t *)(scratch + room);
    job work = {counter, first, rows, out_entry, column_of, format, row_starts + out_row + 1,
                columns, values, .mapped = {(int32_t *)words, words + room},
                .spare = {(int32_t *)words + 2 * room, words + 3 * room}, .spare_values = scratch};
    if (tfidf_vectors) write_rows_vector(work);
    else write_rows(work);
    tfidf_free(scratch);
    return TFIDF_OK;
}

int64_t tfidf_lone_row_write(const tfidf_lone_row *row, const char *text, uint64_t size) {
    tfidf_counter *counter = row->counter;
    int64_t starts[2];
    tfidf_status status = TFIDF_OK;
    if (counter->documents.count) status = tfidf_counter_start(counter, row->known, TFIDF_KEEP_ROWS);
    if (!status) status = tfidf_counter_add(counter, text, size, BETWEEN_TEXTS, 1);
    if (!status && counter->entries.count <= row->room)
        status = tfidf_counter_write_rows(counter, 0, 1, NULL, row->format, 0, 0, starts,
                                          row->columns, row->values);
    row->row_starts[1] = (int32_t)counter->entries.count;
    return status ? -(int64_t)status : (int64_t)counter->entries.count;
}

uint64_t tfidf_counter_row_entries(const tfidf_counter *counter, uint64_t first, uint64_t rows,
                                   const int32_t *column_of) {
    uint64_t start = counter->row_starts.items[first], end = counter->row_starts.items[first + rows];
    if (!column_of) return end - start;
    uint64_t kept = 0;
    for (uint64_t i = start; i < end; i++) kept += column_of[counter->entries.items[i].term] != -1;
    return kept;
}

void tfidf_counter_discard_rows(tfidf_counter *counter, uint64_t first, uint64_t rows) {
    const uint64_t *starts = counter->row_starts.items + first;
    tfidf_discard(counter->entries.items, starts[0] * sizeof(tfidf_entry),
                  starts[rows] * sizeof(tfidf_entry));
}
