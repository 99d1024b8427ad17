/* The index that a join searches.
 *
 * Rows count as absolute values over their side's divisor, in order of rank, rarest term first.
 * Each term has a full list of its rows, for tiles.c, and may have a prefix list, for prefixes.c.
 * Both hold only rounded-up weights: they rule pairs out, and what is left is scored exactly. */
#ifndef TFIDF_JOIN_H
#define TFIDF_JOIN_H

#include "base/cpu.h"
#include "base/topk.h"
#include "weight/formulas.h"

#define NONE ((uint32_t)TFIDF_ABSENT)

/* The least positive score. */
#define LEAST_SCORE 1e-12

static inline double score_of(tfidf_measure measure, double dot, double left_square,
                              double right_square) {
    if (dot == 0) return 0;
    switch (measure) {
    case TFIDF_MEASURE_JACCARD: return dot / (left_square + right_square - dot);
    case TFIDF_MEASURE_CONTAINMENT: return dot / MINIMUM(left_square, right_square);
    case TFIDF_MEASURE_LEFT_CONTAINMENT: return dot / left_square;
    default: return cosine_of(dot, left_square, right_square);
    }
}

/* What a bound must reach for its pair to have a chance of scoring `floor`. Sets with a Jaccard of
 * J have a cosine of at least 2J / (1 + J). The margin covers single-precision bounds and the
 * rounding of scores, which adds at most half of LEAST_SCORE. */
static inline double least_bound(const tfidf_join_plan *plan, double floor) {
    if (plan->measure == TFIDF_MEASURE_JACCARD) floor = 2 * floor / (1 + floor);
    return floor * (1 - 1e-5) - 0.6 * LEAST_SCORE;
}

/* What to multiply a row's values by. */
static inline double unit_of(tfidf_divisor divisor, double square) {
    return 1 / (divisor == TFIDF_BY_LENGTH ? sqrt(square) : divisor == TFIDF_BY_SIZE ? square : 1);
}

static inline bool is_indexed(const tfidf_join_plan *plan, int64_t row) {
    return plan->heads[row] == row && plan->right.squares[row] != 0;
}

static inline bool matters(const uint32_t *ranks, int32_t column) {
    return !ranks || ranks[column] != NONE;
}

static inline uint64_t length_of(const tfidf_rows *rows, uint64_t row) {
    return (uint64_t)(rows->starts[row + 1] - rows->starts[row]);
}

/* A row is read whole unless it is this many times as long as the other: then a binary search for
 * each of the other's terms costs less. */
#define SEARCH_FROM 32

/* A dot product by searching the other row for each entry, so the other may be far longer. */
double tfidf_rows_dot(const tfidf_rows *rows, uint64_t row, const tfidf_rows *others,
                      uint64_t other);

/* ---- A row's ranked terms ---- */

typedef struct {
    uint32_t rank;
    float weight;
    float rest; /* the norm from this term on: the length, sum or largest, by the divisor */
} ranked_term;

/* All zero before the first use. */
typedef struct {
    ARRAY(ranked_term) terms;
    tfidf_topk sorter;
} ranked_row;

/* Leaves the row's terms in ranked->terms. An empty row has none. */
tfidf_status tfidf_rank_row(ranked_row *ranked, const tfidf_rows *rows, uint64_t row,
                            const uint32_t *ranks, tfidf_divisor divisor);
void tfidf_ranked_row_free(ranked_row *ranked);

/* ---- Full lists ---- */

/* A weight of 1, and a sum of 1. The other half of 16 bits is room for rounding up. */
#define WEIGHT_ONE 32768
/* Dense columns are padded to a multiple of this many rows. */
#define STRIP 64

static inline uint16_t fixed_weight(double weight) { return (uint16_t)(weight * WEIGHT_ONE + 1); }

/* A sparse list has its rows in rising order, then NONE. A dense one has a weight for every row. */
typedef struct {
    uint64_t start; /* in `rows` and `weights`, or in `dense` */
    uint32_t length;
    bool is_dense;
} full_list;

/* ---- Prefix lists ---- */

/* A signature is a Bloom filter of a row's later terms: each sets two bits of one byte. More bytes
 * rule out more pairs, and take more memory. */
#define SIGNATURE_BYTES 16

static inline uint32_t signature_byte(uint32_t rank) { return rank % SIGNATURE_BYTES; }

static inline uint8_t signature_mask(uint32_t rank) {
    /* All 28 pairs of bits, in runs of four that share none; one run comes twice. */
    static const uint8_t pairs[32] = {
        0x03, 0x0C, 0x30, 0xC0, 0x05, 0x0A, 0x50, 0xA0, 0x09, 0x06, 0x90, 0x60,
        0x11, 0x22, 0x44, 0x88, 0x21, 0x12, 0x84, 0x48, 0x41, 0x82, 0x14, 0x28,
        0x81, 0x42, 0x24, 0x18, 0x11, 0x22, 0x44, 0x88,
    };
    return pairs[rank / SIGNATURE_BYTES % 32];
}

/* A `rest` of 1. */
#define REST_ONE 255
/* The `need` of a row whose peak is 1. Larger is finer, and saturates at shorter rows. */
#define NEED_ONE 40
#define LANES 32

/* A row, seen from one of its terms. Its peak is the largest weight / scale from that term on. */
typedef struct __attribute__((packed)) {
    uint8_t signature[SIGNATURE_BYTES];
    uint8_t rest; /* rounded up; lists fall in this order, and end below the threshold */
    uint8_t need; /* NEED_ONE / peak, rounded down */
    uint32_t row;
} prefix_posting;

/* The lists lie end to end, as postings while they are built and then transposed in place. */
typedef struct {
    uint8_t rest[LANES], need[LANES];
    uint8_t signature[SIGNATURE_BYTES][LANES];
    uint32_t rows[LANES];
} prefix_block;
_Static_assert(sizeof(prefix_block) == LANES * sizeof(prefix_posting), "they share their memory");

struct tfidf_join {
    tfidf_join_plan plan;
    /* By range, then rank: how many postings the range has, and later where its next one goes. */
    struct cursor {
        uint32_t full, prefix;
    } *cursors;

    full_list *lists;
    uint32_t *rows;
    uint16_t *weights, *dense;

    uint64_t *prefix_starts; /* by rank, in postings */
    prefix_block *blocks;    /* aligned to a cache line, within block_memory */
    void *block_memory;
};

#endif
