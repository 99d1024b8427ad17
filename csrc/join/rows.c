/* Whole rows: measuring them, keeping keys apart, chaining equivalent ones, and scoring pairs. */
#include <string.h>

#include "base/sorted.h"
#include "join/join.h"

/* Between these, the product of two squared lengths is far from overflow and underflow. */
#define LEAST_SQUARE 1e-100
#define GREATEST_SQUARE 1e100
/* Pairs whose rows are fetched ahead of the one being scored. */
#define PAIRS_AHEAD 4
#define ROWS_AHEAD 32 /* the same for the slots of rows that are being chained */

static bool all_zero(const tfidf_rows *rows, uint64_t row) {
    for (int64_t at = rows->starts[row]; at < rows->starts[row + 1]; at++)
        if (rows->values[at] != 0) return false;
    return true;
}

uint32_t tfidf_rows_measure(const tfidf_rows *rows, uint64_t begin, uint64_t end, double *squares) {
    bool unsorted = false, extreme = false;
    for (uint64_t row = begin; row < end; row++) {
        double square = 0;
        int32_t previous = -1;
        for (int64_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
            int32_t column = rows->columns[at];
            unsorted |= column <= previous;
            previous = column;
            square += rows->values[at] * rows->values[at];
        }
        squares[row] = square;
        if (!(square >= LEAST_SQUARE && square <= GREATEST_SQUARE)) extreme |= !all_zero(rows, row);
    }
    return unsorted * TFIDF_ROWS_UNSORTED | extreme * TFIDF_ROWS_EXTREME;
}

void tfidf_rows_frequencies(const tfidf_rows *rows, uint64_t begin, uint64_t end, uint32_t *df) {
    for (int64_t at = rows->starts[begin]; at < rows->starts[end]; at++) df[rows->columns[at]]++;
}

typedef struct {
    uint64_t key;  /* the last to have the column, counted from 1 */
    uint64_t next; /* the new column for the next key to have it */
} split_column;

/* Takes a new column for each key that has an old one, and gives it to that key's entries. */
static void split(const tfidf_rows *rows, const int64_t *keys, const int64_t *order,
                  split_column *splits, int32_t *columns) {
    for (uint64_t i = 0, key = 0; i < rows->count; i++) {
        int64_t row = order[i];
        key += !i || keys[row] != keys[order[i - 1]];
        for (int64_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
            split_column *old = splits + rows->columns[at];
            old->next += old->key != key;
            old->key = key;
            columns[at] = (int32_t)(old->next - 1);
        }
    }
}

/* The first pass only counts, so that the second numbers the new columns in the old ones' order. */
tfidf_status tfidf_rows_separate(const tfidf_rows *rows, const int64_t *keys, const int64_t *order,
                                 int32_t *columns, uint64_t *width) {
    split_column *splits = tfidf_alloc_zeroed(*width, sizeof *splits);
    if (!splits) return TFIDF_NO_MEMORY;
    split(rows, keys, order, splits, columns);
    uint64_t made = 0;
    for (uint64_t column = 0; column < *width; column++) {
        uint64_t count = splits[column].next;
        splits[column] = (split_column){.next = made};
        made += count;
    }
    split(rows, keys, order, splits, columns);
    tfidf_free(splits);
    *width = made;
    return made > INT32_MAX ? TFIDF_TOO_LARGE : TFIDF_OK;
}

static inline uint64_t mix(double value, uint64_t number, uint64_t seed) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    __uint128_t product = (__uint128_t)(bits ^ seed) * ((number + seed) * 0x9E3779B97F4A7C15 | 1);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

void tfidf_rows_hash(const tfidf_rows *rows, const uint32_t *ranks, uint64_t seed, uint64_t begin,
                     uint64_t end, uint64_t *hashes) {
    for (uint64_t row = begin; row < end; row++) {
        uint64_t hash = mix(rows->squares[row], NONE, seed);
        double square = 0;
        for (int64_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
            square += rows->values[at] * rows->values[at];
            if (matters(ranks, rows->columns[at]))
                hash += mix(rows->values[at], (uint64_t)rows->columns[at], seed);
        }
        bool has_own_terms = !ranks && square < rows->squares[row]; /* they were left out */
        hashes[row] = square == 0 || has_own_terms ? 0 : hash | UINT64_C(1) << 63;
    }
}

static bool equivalent(const tfidf_rows *rows, const uint32_t *ranks, uint64_t one,
                       uint64_t other) {
    if (rows->squares[one] != rows->squares[other]) return false;
    int64_t a = rows->starts[one], a_end = rows->starts[one + 1];
    int64_t b = rows->starts[other], b_end = rows->starts[other + 1];
    for (;; a++, b++) {
        while (a < a_end && !matters(ranks, rows->columns[a])) a++;
        while (b < b_end && !matters(ranks, rows->columns[b])) b++;
        if (a == a_end || b == b_end) return a == a_end && b == b_end;
        if (rows->columns[a] != rows->columns[b] || rows->values[a] != rows->values[b])
            return false;
    }
}

tfidf_status tfidf_rows_chain(const tfidf_rows *rows, const uint32_t *ranks, const uint64_t *hashes,
                              bool rising, uint32_t *heads, uint32_t *next) {
    uint64_t size = 2, hashed = 0;
    for (uint64_t row = 0; row < rows->count; row++) hashed += hashes[row] != 0;
    while (size < 2 * hashed) size *= 2;
    struct {
        uint32_t check, tail; /* the hash's high half, and 1 + the chain's last row so far */
    } *slots = tfidf_alloc_zeroed(size, sizeof *slots);
    if (!slots) return TFIDF_NO_MEMORY;

    for (uint64_t i = 0; i < rows->count; i++) {
        uint32_t row = (uint32_t)(rising ? i : rows->count - 1 - i);
        uint64_t ahead = rising ? row + ROWS_AHEAD : row - ROWS_AHEAD;
        if (ahead < rows->count) __builtin_prefetch(slots + (hashes[ahead] & (size - 1)));
        heads[row] = row;
        next[row] = NONE;
        if (!hashes[row]) continue;
        uint32_t check = (uint32_t)(hashes[row] >> 32);
        uint64_t at = hashes[row] & (size - 1);
        for (; slots[at].tail; at = (at + 1) & (size - 1)) {
            uint32_t tail = slots[at].tail - 1;
            if (slots[at].check == check && equivalent(rows, ranks, row, tail)) {
                heads[row] = heads[tail];
                next[tail] = row;
                break;
            }
        }
        slots[at].check = check;
        slots[at].tail = row + 1;
    }
    tfidf_free(slots);
    return TFIDF_OK;
}

double tfidf_rows_dot(const tfidf_rows *rows, uint64_t row, const tfidf_rows *others,
                      uint64_t other) {
    const uint32_t *columns = (const uint32_t *)others->columns + others->starts[other];
    const double *values = others->values + others->starts[other];
    size_t length = length_of(others, other);
    double dot = 0;
    for (int64_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
        uint32_t column = (uint32_t)rows->columns[at];
        size_t place = count_below(columns, length, column);
        if (place < length && columns[place] == column) dot += rows->values[at] * values[place];
    }
    return dot;
}

/* The same sum by one walk along both rows, which is quicker unless one is far longer. */
static double merged_dot(const tfidf_rows *left, uint64_t row, const tfidf_rows *right,
                         uint64_t other) {
    int64_t a = left->starts[row], a_end = left->starts[row + 1];
    int64_t b = right->starts[other], b_end = right->starts[other + 1];
    double dot = 0;
    while (a < a_end && b < b_end) {
        int32_t one = left->columns[a], another = right->columns[b];
        dot += left->values[a] * right->values[b] * (one == another);
        a += one <= another;
        b += another <= one;
    }
    return dot;
}

void tfidf_rows_score(const tfidf_rows *left, const tfidf_rows *right, tfidf_measure measure,
                      const uint32_t *lefts, const uint32_t *rights, uint64_t count,
                      double *scores) {
    for (uint64_t i = 0; i < count; i++) {
        if (i + 2 * PAIRS_AHEAD < count) {
            __builtin_prefetch(right->starts + rights[i + 2 * PAIRS_AHEAD]);
            __builtin_prefetch(right->squares + rights[i + PAIRS_AHEAD]);
            __builtin_prefetch(right->columns + right->starts[rights[i + PAIRS_AHEAD]]);
            __builtin_prefetch(right->values + right->starts[rights[i + PAIRS_AHEAD]]);
        }
        uint64_t row = lefts[i], other = rights[i];
        double dot = left == right && row == other ? left->squares[row]
                     : length_of(right, other) > SEARCH_FROM * length_of(left, row)
                         ? tfidf_rows_dot(left, row, right, other)
                         : merged_dot(left, row, right, other);
        scores[i] = score_of(measure, dot, left->squares[row], right->squares[other]);
    }
}
