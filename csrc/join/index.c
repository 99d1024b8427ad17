/* Builds the lists of a join: counts them, lays them out, fills them, then sorts and packs. */
#include <string.h>

#include "base/sorted.h"
#include "join/join.h"

/* A term in more than one row of this many gets a dense column: quicker to add up, but larger. */
#define DENSE_FROM_ONE_IN 20
#define INSERTION_SORT_UP_TO 16
#define RUN 64 /* entries: one for each bit of a mask */

tfidf_join *tfidf_join_new(const tfidf_join_plan *plan) {
    tfidf_join *join = tfidf_alloc_zeroed(1, sizeof *join);
    if (!join) return NULL;
    join->plan = *plan;
    join->plan.threshold = MAXIMUM(plan->threshold, LEAST_SCORE);
    join->cursors = tfidf_alloc_zeroed(plan->ranges * plan->terms, sizeof *join->cursors);
    join->lists = tfidf_alloc(plan->terms, sizeof *join->lists);
    join->prefix_starts = tfidf_alloc(plan->terms + 1, sizeof *join->prefix_starts);
    if (join->cursors && join->lists && join->prefix_starts) return join;
    tfidf_join_free(join);
    return NULL;
}

void tfidf_join_free(tfidf_join *join) {
    if (!join) return;
    tfidf_free(join->cursors);
    tfidf_free(join->lists);
    tfidf_free(join->rows);
    tfidf_free(join->weights);
    tfidf_free(join->dense);
    tfidf_free(join->prefix_starts);
    tfidf_free(join->block_memory);
    tfidf_free(join);
}

/* Counts or fills the postings of a run of a row's entries in the full lists. It reads all that it
 * needs before it writes, so that the waits for memory overlap. */
ALWAYS_INLINE void visit_full(tfidf_join *join, struct cursor *cursors, int64_t row, int64_t first,
                              int count, bool filling) {
    const tfidf_rows *right = &join->plan.right;
    uint32_t ranks[RUN];
    uint64_t ranked = 0;
    for (int i = 0; i < count; i++) {
        ranks[i] = join->plan.ranks[right->columns[first + i]];
        ranked |= (uint64_t)(ranks[i] != NONE) << i;
    }
    uint64_t places[RUN], dense = 0;
    for (uint64_t bits = filling ? ranked : 0; bits; bits &= bits - 1) {
        int i = __builtin_ctzll(bits);
        full_list list = join->lists[ranks[i]];
        uint32_t filled = cursors[ranks[i]].full;
        places[i] = list.start + (list.is_dense ? (uint32_t)row : filled);
        dense |= (uint64_t)list.is_dense << i;
    }
    double unit = filling && ranked ? unit_of(join->plan.right_divisor, right->squares[row]) : 0;
    for (uint64_t bits = ranked & ~dense; bits; bits &= bits - 1) {
        int i = __builtin_ctzll(bits);
        cursors[ranks[i]].full++;
        if (!filling) continue;
        join->rows[places[i]] = (uint32_t)row;
        join->weights[places[i]] = fixed_weight(fabs(right->values[first + i]) * unit);
    }
    for (uint64_t bits = dense; bits; bits &= bits - 1) {
        int i = __builtin_ctzll(bits);
        join->dense[places[i]] = fixed_weight(fabs(right->values[first + i]) * unit);
    }
}

/* The same for the prefix lists. A pair whose first shared term lies beyond a row's prefix cannot
 * reach the threshold, as its dot product is at most that term's `rest`. */
ALWAYS_INLINE void visit_prefix(tfidf_join *join, struct cursor *cursors, int64_t row,
                                const ranked_row *ranked, bool filling) {
    prefix_posting *postings = (prefix_posting *)join->blocks, posting = {.row = (uint32_t)row};
    double least_rest = least_bound(&join->plan, join->plan.threshold);
    float peak = 0;
    for (size_t i = ranked->terms.count; i--;) {
        ranked_term term = ranked->terms.items[i];
        peak = MAXIMUM(peak, term.weight / join->plan.scales[term.rank]);
        if (term.rest >= least_rest) {
            uint32_t place = cursors[term.rank].prefix++;
            if (filling) {
                posting.rest = (uint8_t)MINIMUM(term.rest * REST_ONE + 1, REST_ONE);
                posting.need = (uint8_t)MINIMUM(NEED_ONE / peak, UINT8_MAX);
                postings[join->prefix_starts[term.rank] + place] = posting;
            }
        }
        posting.signature[signature_byte(term.rank)] |= signature_mask(term.rank);
    }
}

ALWAYS_INLINE tfidf_status visit(tfidf_join *join, uint64_t range, bool filling) {
    const tfidf_join_plan *plan = &join->plan;
    struct cursor *cursors = join->cursors + range * plan->terms;
    ranked_row ranked = {0};
    tfidf_status status = TFIDF_OK;
    for (int64_t row = plan->bounds[range]; row < plan->bounds[range + 1]; row++) {
        if (!is_indexed(plan, row)) continue;
        int64_t end = isinf(plan->prefix_budget) ? 0 : plan->right.starts[row + 1];
        for (int64_t at = plan->right.starts[row]; at < end; at += RUN)
            visit_full(join, cursors, row, at, (int)MINIMUM(end - at, RUN), filling);
        if (plan->prefix_budget == 0) continue;
        status = tfidf_rank_row(&ranked, &plan->right, (uint64_t)row, plan->ranks,
                                plan->right_divisor);
        if (status) break;
        visit_prefix(join, cursors, row, &ranked, filling);
    }
    tfidf_ranked_row_free(&ranked);
    return status;
}

tfidf_status tfidf_join_count(tfidf_join *join, uint64_t range) {
    return visit(join, range, false);
}

tfidf_status tfidf_join_fill(tfidf_join *join, uint64_t range) { return visit(join, range, true); }

static uint64_t block_count(const tfidf_join *join) {
    return (join->prefix_starts[join->plan.terms] + LANES - 1) / LANES;
}

tfidf_status tfidf_join_allocate(tfidf_join *join) {
    const tfidf_join_plan *plan = &join->plan;
    uint64_t column = (plan->right.count + STRIP - 1) / STRIP * STRIP;
    uint64_t sparse = 0, dense = 0, prefixes = 0;
    for (uint64_t rank = 0; rank < plan->terms; rank++) {
        struct cursor total = {0, 0};
        for (uint64_t range = 0; range < plan->ranges; range++) {
            struct cursor *cursor = join->cursors + range * plan->terms + rank, count = *cursor;
            *cursor = total;
            total.full += count.full;
            total.prefix += count.prefix;
        }
        bool is_dense = total.full > column / DENSE_FROM_ONE_IN;
        join->lists[rank] = (full_list){is_dense ? dense : sparse, total.full, is_dense};
        if (is_dense) dense += column;
        else sparse += total.full + 1;
        join->prefix_starts[rank] = prefixes;
        prefixes += total.prefix;
    }
    join->prefix_starts[plan->terms] = prefixes;

    join->rows = tfidf_alloc(sparse, sizeof *join->rows);
    join->weights = tfidf_alloc(sparse, sizeof *join->weights);
    join->dense = tfidf_alloc_zeroed(dense, sizeof *join->dense);
    join->block_memory = tfidf_alloc_zeroed(block_count(join) + 1, sizeof(prefix_block));
    if (!join->rows || !join->weights || !join->dense || !join->block_memory)
        return TFIDF_NO_MEMORY;
    size_t lead = -(uintptr_t)join->block_memory % CACHE_LINE;
    join->blocks = (prefix_block *)((char *)join->block_memory + lead);
    for (const full_list *list = join->lists; list < join->lists + plan->terms; list++)
        if (!list->is_dense) join->rows[list->start + list->length] = NONE;
    return TFIDF_OK;
}

static inline bool has_more_rest(prefix_posting a, prefix_posting b) { return a.rest > b.rest; }

static void counting_sort(prefix_posting *postings, size_t count, prefix_posting *scratch) {
    uint32_t places[REST_ONE + 1] = {0}, total = 0;
    memcpy(scratch, postings, count * sizeof *postings);
    for (size_t i = 0; i < count; i++) places[scratch[i].rest]++;
    for (int rest = REST_ONE; total < count; rest--) {
        total += places[rest];
        places[rest] = total - places[rest];
    }
    for (size_t i = 0; i < count; i++) postings[places[scratch[i].rest]++] = scratch[i];
}

tfidf_status tfidf_join_sort(tfidf_join *join, uint64_t range) {
    ARRAY(prefix_posting) scratch = {0};
    tfidf_status status = TFIDF_OK;
    const uint64_t *starts = join->prefix_starts;
    uint64_t share = starts[join->plan.terms] / join->plan.ranges + 1;
    for (uint64_t rank = 0; rank < join->plan.terms && !status; rank++) {
        if (starts[rank] < range * share || starts[rank] >= (range + 1) * share) continue;
        prefix_posting *postings = (prefix_posting *)join->blocks + starts[rank];
        size_t count = starts[rank + 1] - starts[rank];
        if (count <= INSERTION_SORT_UP_TO) {
            INSERTION_SORT(postings, count, has_more_rest);
        } else if (!(status = RESERVE(scratch, count))) {
            counting_sort(postings, count, scratch.items);
        }
    }
    tfidf_free(scratch.items);
    return status;
}

tfidf_status tfidf_join_pack(tfidf_join *join, uint64_t range) {
    uint64_t blocks = block_count(join), ranges = join->plan.ranges;
    for (uint64_t at = blocks * range / ranges; at < blocks * (range + 1) / ranges; at++) {
        prefix_block *block = join->blocks + at;
        prefix_posting postings[LANES];
        memcpy(postings, block, sizeof postings);
        for (int lane = 0; lane < LANES; lane++) {
            block->rest[lane] = postings[lane].rest;
            block->need[lane] = postings[lane].need;
            block->rows[lane] = postings[lane].row;
            for (int byte = 0; byte < SIGNATURE_BYTES; byte++)
                block->signature[byte][lane] = postings[lane].signature[byte];
        }
    }
    return TFIDF_OK;
}
