/* The kernel for when pruning fades: long rows and low floors. It adds up the query's full lists,
 * one tile of rows at a time, and nominates the rows whose sum comes near the floor. */
#include <string.h>

#include "join/joiner.h"

/* The query's commonest terms are left out while their length is under this share of the floor;
 * they cannot add more than that length. A larger share saves adding, and nominates more rows. */
#define SKIPPED_SHARE 0.5

#define COST_OF_POSTING 2.5
#define COST_OF_DENSE_ROW 0.2
#define COST_OF_LIST_IN_TILE 15

static size_t terms_added(const tfidf_joiner *joiner) {
    size_t count = joiner->ranked.terms.count;
    double skipped = SKIPPED_SHARE * padded(joiner->top.floor);
    while (count && joiner->ranked.terms.items[count - 1].rest < skipped) count--;
    return count;
}

uint64_t tfidf_tiles_cost(const tfidf_joiner *joiner) {
    uint64_t postings = 0, dense = 1, count = terms_added(joiner);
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

static uint64_t first_from(const uint32_t *rows, full_list list, uint32_t row) {
    uint64_t at = list.start;
    for (uint32_t length = row ? list.length + 1 : 0; length > 1; length -= length / 2)
        at += rows[at + length / 2 - 1] < row ? length / 2 : 0;
    return at;
}

ALWAYS_INLINE void add_sparse(tfidf_joiner *joiner, tile_term *term, uint32_t begin, uint32_t end) {
    const uint32_t *restrict rows = joiner->join->rows;
    const uint16_t *restrict weights = joiner->join->weights;
    uint32_t *restrict sums = joiner->sums, weight = term->weight;
    uint64_t at = term->at;
    for (; rows[at] < end; at++) sums[rows[at] - begin] += weight * weights[at];
    term->at = at;
}

/* Adds the dense terms to a strip of sums, and returns the largest sum. */
ALWAYS_INLINE uint32_t add_dense(uint32_t *restrict sums, const uint16_t *restrict strip,
                                 const tile_term *restrict terms, size_t count) {
    uint32_t held[STRIP], largest = 0;
    for (int i = 0; i < STRIP; i++) held[i] = sums[i];
    for (const tile_term *term = terms; term < terms + count; term++) {
        __builtin_prefetch(strip + term->at + 2 * STRIP);
        __builtin_prefetch(strip + term->at + 2 * STRIP + STRIP / 2);
        for (int i = 0; i < STRIP; i++) held[i] += (uint32_t)term->weight * strip[term->at + i];
    }
    for (int i = 0; i < STRIP; i++) largest = MAXIMUM(largest, held[i]), sums[i] = held[i];
    return largest;
}

/* At least 1, since a row whose sum is 0 shares only skipped terms, if any. */
static inline uint32_t least_sum(const tfidf_joiner *joiner, double skipped) {
    return (uint32_t)((padded(joiner->top.floor) - skipped) * WEIGHT_ONE * WEIGHT_ONE) + 1;
}

ALWAYS_INLINE void search(tfidf_joiner *joiner) {
    const tfidf_join *join = joiner->join;
    const ranked_term *ranked = joiner->ranked.terms.items;
    size_t count = terms_added(joiner), sparse = 0, dense = count;
    double skipped = count < joiner->ranked.terms.count ? ranked[count].rest : 0;
    uint32_t first = joiner->begin / STRIP * STRIP, least = least_sum(joiner, skipped);

    tile_term *terms = joiner->tile_terms.items; /* the sparse ones, then the dense */
    for (size_t i = 0; i < count; i++) {
        full_list list = join->lists[ranked[i].rank];
        uint16_t weight = fixed_weight(ranked[i].weight);
        if (list.is_dense) terms[--dense] = (tile_term){list.start, weight};
        else terms[sparse++] = (tile_term){first_from(join->rows, list, first), weight};
    }

    for (uint32_t begin = first; begin < joiner->end; begin += TILE) {
        uint32_t end = MINIMUM(begin + TILE, joiner->end);
        for (size_t i = 0; i < sparse; i++) add_sparse(joiner, terms + i, begin, end);
        for (uint32_t row = begin; row < end; row += STRIP) {
            uint32_t *sums = joiner->sums + (row - begin);
            if (add_dense(sums, join->dense + row, terms + dense, count - dense) >= least) {
                for (uint32_t i = 0; i < STRIP; i++)
                    if (sums[i] >= least) nominate(joiner, row + i);
                if (joiner->nominated >= NOMINEES) {
                    tfidf_score_nominees(joiner);
                    least = least_sum(joiner, skipped);
                }
            }
            memset(sums, 0, STRIP * sizeof *sums);
        }
    }
    tfidf_score_nominees(joiner);
}

static void search_portable(tfidf_joiner *joiner) { search(joiner); }
VECTOR_TARGET static void search_vector(tfidf_joiner *joiner) { search(joiner); }

void tfidf_search_tiles(tfidf_joiner *joiner) {
    joiner->work += tfidf_tiles_cost(joiner);
    (tfidf_vectors ? search_vector : search_portable)(joiner);
}
