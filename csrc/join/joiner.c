/* Runs queries: tries the prefixes, and falls back on the tiles. A small component needs neither. */
#include "join/joiner.h"

#include <string.h>

/* Costs in cycles. They steer the choice of kernel, never the result. */
#define COST_OF_QUERY_TERM 40

/* The prefixes' budget rises when they finish a query and falls when they give up, so that data
 * which suits only one kernel spends little on the other. */
#define BUDGET_STEP 1.1
#define LEAST_BUDGET 0.1

tfidf_joiner *tfidf_joiner_new(const tfidf_join *join) {
    tfidf_joiner *joiner = tfidf_alloc_zeroed(1, sizeof *joiner);
    if (!joiner) return NULL;
    joiner->join = joiner->first_join = join;
    joiner->prefix_budget = join->plan.prefix_budget;
    joiner->values = tfidf_alloc_zeroed(join->plan.width, sizeof *joiner->values);
    joiner->seen = tfidf_alloc_zeroed(join->plan.right.count, sizeof *joiner->seen);
    if (joiner->values && joiner->seen) return joiner;
    tfidf_joiner_free(joiner);
    return NULL;
}

void tfidf_joiner_free(tfidf_joiner *joiner) {
    if (!joiner) return;
    tfidf_ranked_row_free(&joiner->ranked);
    tfidf_free(joiner->values);
    tfidf_free(joiner->seen);
    tfidf_free(joiner->top.best.items);
    tfidf_free(joiner->masses.items);
    tfidf_free(joiner->tile_terms.items);
    tfidf_free(joiner->found_rows.items);
    tfidf_free(joiner->found_scores.items);
    tfidf_free(joiner);
}

static inline bool is_unindexed(const tfidf_joiner *joiner) {
    const tfidf_components *components = &joiner->join->plan.components;
    return components->firsts && joiner->query >= components->indexed;
}

/* Writes the query's terms that others may share into joiner->values, or wipes them. */
static void spread(tfidf_joiner *joiner, bool wiping) {
    const tfidf_join_plan *plan = &joiner->join->plan;
    const int64_t *starts = plan->left.starts + joiner->query;
    const uint32_t *ranks = is_unindexed(joiner) ? NULL : plan->ranks;
    for (int64_t at = starts[0]; at < starts[1]; at++) {
        int32_t column = plan->left.columns[at];
        joiner->values[column] = wiping || !matters(ranks, column) ? 0 : plan->left.values[at];
    }
}

static void set_scope(tfidf_joiner *joiner, uint32_t query) {
    tfidf_scope_kind kind = joiner->scope.kind;
    uint64_t rows = joiner->join->plan.right.count;
    joiner->query = query;
    joiner->begin = kind == TFIDF_SCOPE_LATER || kind == TFIDF_SCOPE_UNLINKED ? query + 1 : 0;
    joiner->end = kind == TFIDF_SCOPE_REPRESENTATIVES ? query : (uint32_t)rows;
    const tfidf_components *components = &joiner->join->plan.components;
    if (components->firsts) {
        joiner->begin = MAXIMUM(joiner->begin, components->firsts[query]);
        joiner->end = MINIMUM(joiner->end, components->ends[query]);
    }
    if (kind == TFIDF_SCOPE_UNLINKED) joiner->root = root_of(joiner->scope.labels, query);
    if (++joiner->stamp == 0) {
        memset(joiner->seen, 0, rows * sizeof *joiner->seen);
        joiner->stamp = 1;
    }
}

/* Where queries come by locality key, the last one's best rows give this one a high floor. */
static void nominate_last_best(tfidf_joiner *joiner) {
    const tfidf_topk *top = &joiner->top;
    if (joiner->scope.kind != TFIDF_SCOPE_ALL || top->best.count < top->k) return;
    for (size_t i = 0; i < MINIMUM(top->best.count, NOMINEES + STRIP); i++)
        nominate(joiner, joiner->join->plan.heads[top->best.items[i].id]);
}

/* Offers joiner->top the rows of joiner->join. */
static tfidf_status run_kernels(tfidf_joiner *joiner) {
    const tfidf_join_plan *plan = &joiner->join->plan;
    if (is_unindexed(joiner)) {
        joiner->work += COST_OF_QUERY_TERM;
        if (joiner->begin == joiner->end) return TFIDF_OK;
        spread(joiner, false);
        tfidf_score_nominees(joiner);
        tfidf_search_component(joiner);
        spread(joiner, true);
        return TFIDF_OK;
    }
    TRY(tfidf_rank_row(&joiner->ranked, &plan->left, joiner->query, plan->ranks,
                       plan->left_divisor));
    size_t terms = joiner->ranked.terms.count;
    joiner->work += COST_OF_QUERY_TERM * (terms + 1);
    if (!terms || joiner->ranked.terms.items[0].rest < least_for_best(joiner)) return TFIDF_OK;
    TRY(RESERVE(joiner->masses, terms + 1));
    TRY(RESERVE(joiner->tile_terms, terms));

    spread(joiner, false);
    tfidf_score_nominees(joiner);
    bool finished = false;
    if (isinf(plan->prefix_budget)) {
        finished = tfidf_search_prefixes(joiner, UINT64_MAX);
    } else if (plan->prefix_budget != 0) {
        double budget = joiner->prefix_budget;
        uint64_t allowed = (uint64_t)(budget * (double)tfidf_tiles_cost(joiner));
        finished = tfidf_search_prefixes(joiner, joiner->work + allowed);
        joiner->prefix_budget = finished ? MINIMUM(budget * BUDGET_STEP, plan->prefix_budget)
                                         : MAXIMUM(budget / BUDGET_STEP, LEAST_BUDGET);
    }
    tfidf_score_nominees(joiner);
    if (!finished) tfidf_search_tiles(joiner);
    spread(joiner, true);
    return TFIDF_OK;
}

/* Leaves the query's best rows in joiner->top, in no order. */
static tfidf_status search(tfidf_joiner *joiner, uint32_t query, uint32_t limit) {
    joiner->nominated = 0;
    nominate_last_best(joiner);
    TRY(tfidf_topk_start(&joiner->top, limit, joiner->join->plan.threshold));
    set_scope(joiner, query);
    for (const tfidf_join *join = joiner->first_join; join; join = join->plan.also) {
        joiner->join = join;
        TRY(run_kernels(joiner));
    }
    return TFIDF_OK;
}

/* A row that finds nothing is a center, and one that finds a center is none. */
static void note_standing(tfidf_joiner *joiner) {
    const tfidf_topk *top = &joiner->top;
    uint8_t standing = top->best.count ? TFIDF_UNPLACED : TFIDF_CENTER;
    for (size_t i = 0; i < top->best.count; i++)
        if (standing_of(joiner, top->best.items[i].id) == TFIDF_CENTER) standing = TFIDF_MEMBER;
    __atomic_store_n(joiner->scope.standings + joiner->query, standing, __ATOMIC_RELAXED);
}

static tfidf_status keep_best(tfidf_joiner *joiner, uint64_t kept) {
    tfidf_topk *top = &joiner->top;
    tfidf_topk_finish(top);
    TRY(RESERVE(joiner->found_rows, kept + top->best.count));
    TRY(RESERVE(joiner->found_scores, kept + top->best.count));
    for (size_t i = 0; i < top->best.count; i++) {
        joiner->found_rows.items[kept + i] = (uint32_t)top->best.items[i].id;
        joiner->found_scores.items[kept + i] = top->best.items[i].score;
    }
    return TFIDF_OK;
}

tfidf_status tfidf_joiner_search(tfidf_joiner *joiner, const tfidf_join_scope *scope,
                                 const uint32_t *queries, const uint32_t *limits, uint64_t count,
                                 uint32_t *counts, tfidf_join_result *result) {
    joiner->scope = *scope;
    joiner->work = 0;
    uint64_t done = 0, found = 0;
    for (; done < count && joiner->work < scope->most_work && found < scope->most_found; done++) {
        TRY(search(joiner, queries[done], limits[done]));
        if (scope->kind == TFIDF_SCOPE_REPRESENTATIVES) note_standing(joiner);
        TRY(keep_best(joiner, found));
        found += counts[done] = (uint32_t)joiner->top.best.count;
    }
    *result = (tfidf_join_result){joiner->found_rows.items, joiner->found_scores.items, found, done,
                                  joiner->work};
    return TFIDF_OK;
}
