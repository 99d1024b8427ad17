/* The kernel for when pruning fades: long rows and low floors. It adds up the query's full lists,
 * one tile of rows at a time and in 16 bits, and nominates the rows whose sum is near the floor. */
#include <string.h>

#include "base/sorted.h"
#include "join/joiner.h"

/* The query's commonest terms are left out while their norm is under this share of the floor;
 * they cannot add more than that norm. A larger share saves adding, and nominates more rows. */
#define SKIPPED_SHARE 0.4
/* Any more terms are left out too, so that what is rounded up cannot overflow a sum. */
#define MOST_TERMS 16384
/* Lists are added this many postings, or dense columns, at a time. */
#define AT_ONCE 4

/* In cycles, as in joiner.c. */
#define COST_OF_POSTING 2.5
#define COST_OF_DENSE_ROW 0.08
#define COST_OF_LIST_IN_TILE 30

static size_t terms_added(const tfidf_joiner *joiner) {
    size_t count = MINIMUM(joiner->ranked.terms.count, MOST_TERMS);
    double skipped = SKIPPED_SHARE * least_for_best(joiner);
    while (count && joiner->ranked.terms.items[count - 1].rest < skipped) count--;
    return count;
}

uint64_t tfidf_tiles_cost(const tfidf_joiner *joiner) {
    uint64_t postings = 0, dense = 2 /* scanning and wiping */, count = terms_added(joiner);
    for (size_t i = 0; i < count; i++) {
        full_list list = joiner->join->lists[joiner->ranked.terms.items[i].rank];
        dense += list.is_dense;
        postings += list.is_dense ? 0 : list.length;
    }
    double rows = joiner->end - joiner->begin, all = (double)joiner->join->plan.right.count;
    return (uint64_t)(rows * (COST_OF_POSTING * (double)postings / all +
                              COST_OF_DENSE_ROW * (double)dense) +
                      (rows / TILE + 1) * COST_OF_LIST_IN_TILE * (double)count);
}

/* A query's weight is a share of 2^16, so this has the scale of the row's. It rounds down. */
ALWAYS_INLINE uint16_t product(uint16_t query_weight, uint16_t row_weight) {
    return (uint16_t)((uint32_t)query_weight * row_weight >> 16);
}

/* Adds 1 for each product's rounding, so a row that is in none of the lists stands out at 0.
 * Not inlined, so that its loop has the registers to itself. */
__attribute__((noinline)) static void add_sparse(const tfidf_join *join, tile_term *term,
                                                 uint16_t *sums, uint32_t begin, uint32_t end) {
    const uint32_t *rows = join->rows + term->at, *last = join->rows + term->end;
    const uint16_t *weights = join->weights + term->at;
    uint16_t weight = term->weight;
    for (; last - rows >= AT_ONCE && rows[AT_ONCE - 1] < end; rows += AT_ONCE, weights += AT_ONCE) {
        /* All are read before any is written: a CPU may hold back loads behind a store. */
        uint32_t a = rows[0] - begin, b = rows[1] - begin, c = rows[2] - begin, d = rows[3] - begin;
        sums[a] += product(weight, weights[0]) + 1;
        sums[b] += product(weight, weights[1]) + 1;
        sums[c] += product(weight, weights[2]) + 1;
        sums[d] += product(weight, weights[3]) + 1;
    }
    for (; *rows < end; rows++, weights++) sums[*rows - begin] += product(weight, *weights) + 1;
    term->at = (uint64_t)(rows - join->rows);
}

ALWAYS_INLINE void add_dense(const uint16_t *restrict columns, const tile_term *terms, int count,
                             uint16_t *restrict sums, size_t rows) {
    tile_term held[AT_ONCE];
    for (int term = 0; term < count; term++) held[term] = terms[term];
    for (size_t row = 0; row < rows; row++)
        for (int term = 0; term < count; term++)
            sums[row] += product(held[term].weight, columns[held[term].at + row]);
}

ALWAYS_INLINE uint16_t largest_of(const uint16_t *strip) {
    uint16_t largest = 0;
    for (int i = 0; i < STRIP; i++) largest = MAXIMUM(largest, strip[i]);
    return largest;
}

/* The least sum of a row that may reach the floor, given the most that sums leave out. */
static inline int32_t least_sum(const tfidf_joiner *joiner, double left_out) {
    return (int32_t)ceil((least_for_best(joiner) - left_out) * WEIGHT_ONE);
}

/* Nominates the tile's rows whose sums reach both the floor and the bar. */
ALWAYS_INLINE void scan(tfidf_joiner *joiner, uint32_t begin, uint32_t end, double left_out,
                        int32_t bar) {
    int32_t least = MAXIMUM(bar, least_sum(joiner, left_out));
    for (uint32_t first = begin; first < end; first += STRIP) {
        const uint16_t *strip = joiner->sums + (first - begin);
        if (largest_of(strip) < least) continue;
        for (uint32_t i = 0; i < MINIMUM(STRIP, end - first); i++)
            if (strip[i] >= least && (strip[i] || is_indexed(&joiner->join->plan, first + i)))
                nominate(joiner, first + i);
        if (joiner->nominated < NOMINEES) continue;
        tfidf_score_nominees(joiner);
        least = MAXIMUM(bar, least_sum(joiner, left_out));
    }
    tfidf_score_nominees(joiner);
}

/* A sum that about k of the tile's rows reach. */
ALWAYS_INLINE int32_t likely_bar(const tfidf_joiner *joiner, size_t rows) {
    uint32_t strips_at[UINT8_MAX + 1] = {0};
    for (size_t row = 0; row < rows; row += STRIP) strips_at[largest_of(joiner->sums + row) >> 8]++;
    int32_t level = UINT8_MAX;
    for (size_t strips = 0; level && (strips += strips_at[level]) < joiner->top.k;) level--;
    return level << 8;
}

ALWAYS_INLINE void search(tfidf_joiner *joiner) {
    const tfidf_join *join = joiner->join;
    const ranked_term *ranked = joiner->ranked.terms.items;
    size_t count = terms_added(joiner), sparse = 0, dense = count;
    uint32_t first = joiner->begin / STRIP * STRIP;

    tile_term *terms = joiner->tile_terms.items; /* the sparse ones, then the dense */
    for (size_t i = 0; i < count; i++) {
        full_list list = join->lists[ranked[i].rank];
        size_t earlier =
            list.is_dense || !first ? 0 : count_below(join->rows + list.start, list.length, first);
        terms[list.is_dense ? --dense : sparse++] = (tile_term){
            .at = list.start + earlier,
            .end = list.start + list.length,
            .weight = (uint16_t)MINIMUM(ranked[i].weight * 65536 + 1, UINT16_MAX),
        };
    }
    /* The skipped terms, and the rounding of each dense product. */
    double left_out = (count < joiner->ranked.terms.count ? ranked[count].rest : 0) +
                      (double)(count - dense) / WEIGHT_ONE;

    for (uint32_t begin = first; begin < joiner->end; begin += TILE) {
        uint32_t end = MINIMUM(begin + TILE, joiner->end);
        size_t rows = (end - begin + STRIP - 1) / STRIP * STRIP, at = 0;
        memset(joiner->sums, 0, rows * sizeof *joiner->sums);
        for (; at < sparse; at++) add_sparse(join, terms + at, joiner->sums, begin, end);
        for (; at + AT_ONCE <= count; at += AT_ONCE)
            add_dense(join->dense + begin, terms + at, AT_ONCE, joiner->sums, rows);
        for (; at < count; at++) add_dense(join->dense + begin, terms + at, 1, joiner->sums, rows);

        /* Scoring the first tile's best rows first raises the floor before most are looked at. */
        if (begin == first && joiner->top.k < rows / STRIP)
            scan(joiner, begin, end, left_out, likely_bar(joiner, rows));
        scan(joiner, begin, end, left_out, 0);
    }
}

static void search_portable(tfidf_joiner *joiner) { search(joiner); }
VECTOR_TARGET static void search_vector(tfidf_joiner *joiner) { search(joiner); }

void tfidf_search_tiles(tfidf_joiner *joiner) {
    joiner->work += tfidf_tiles_cost(joiner);
    (tfidf_vectors ? search_vector : search_portable)(joiner);
}
