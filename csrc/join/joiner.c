/* Runs queries: tries the prefixes, falls back on the tiles, and scores what they nominate. */
#include "join/joiner.h"

#include <string.h>

/* Costs in cycles. They steer the choice of kernel, never the result. */
#define COST_OF_QUERY_TERM 40
#define COST_OF_NOMINEE 60
#define COST_OF_NOMINEE_TERM 3

/* A nominee is read whole unless it is this many times as long as the query: then a binary search
 * for each of the query's terms costs less. */
#define SEARCH_FROM 32

/* Patience rises when the prefixes finish a query and falls when they give up, so that data which
 * suits only one kernel spends little on the other. */
#define PATIENCE_STEP 1.1
#define LEAST_PATIENCE 0.1

tfidf_joiner *tfidf_joiner_new(const tfidf_join *join) {
    tfidf_joiner *joiner = tfidf_alloc_zeroed(1, sizeof *joiner);
    if (!joiner) return NULL;
    joiner->join = join;
    joiner->patience = join->plan.patience;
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

/* Offers the twins in scope. They tie, so only the first k of a rising chain can be kept. */
static void offer_chain(tfidf_joiner *joiner, uint32_t head, double score) {
    const tfidf_join_rules *rules = &joiner->rules;
    tfidf_topk *top = &joiner->top;
    bool head_only = rules->scope == TFIDF_SCOPE_REPRESENTATIVES ||
                     rules->scope == TFIDF_SCOPE_UNLINKED;
    size_t room = head_only ? 1 : top->k, before = top->best.count;
    for (uint32_t row = head; room && row != NONE && row >= joiner->begin;
         row = joiner->join->plan.next[row]) {
        joiner->work += COST_OF_NOMINEE;
        if (rules->scope == TFIDF_SCOPE_WILLING &&
            !prefers(&rules->suitors, row, joiner->query, score))
            continue;
        tfidf_topk_offer(top, score, row);
        room--;
    }
    /* A higher floor saves far more than it costs, so do not wait for the buffer to fill. */
    if (before < top->k || top->best.count > top->k + top->k / 4) tfidf_topk_tighten(top);
}

static inline bool in_scope(const tfidf_joiner *joiner, uint32_t row) {
    const uint32_t *labels = joiner->rules.labels;
    bool in_range = row - joiner->begin < joiner->end - joiner->begin;
    switch (joiner->rules.scope) {
    case TFIDF_SCOPE_REPRESENTATIVES: return in_range && labels[row] == row;
    case TFIDF_SCOPE_UNLINKED: return in_range && root_of(labels, row) != joiner->root;
    default: return in_range;
    }
}

/* Keeps the nominees that are in scope and new, and returns how many. */
static size_t sift_nominees(tfidf_joiner *joiner) {
    uint32_t *nominees = joiner->nominees;
    uint16_t *seen = joiner->seen, stamp = joiner->stamp;
    size_t count = 0;
    for (size_t i = 0; i < joiner->nominated; i++) {
        uint32_t row = nominees[i];
        bool wanted = (seen[row] != stamp) & in_scope(joiner, row);
        seen[row] = stamp;
        nominees[count] = row;
        count += wanted;
    }
    joiner->nominated = 0;
    return count;
}

void tfidf_score_nominees(tfidf_joiner *joiner) {
    const tfidf_rows right = joiner->join->plan.right;
    const double *query = joiner->values;
    const tfidf_rows *left = &joiner->join->plan.left;
    double query_square = left->squares[joiner->query];
    uint64_t longest_read = SEARCH_FROM * length_of(left, joiner->query);
    size_t count = sift_nominees(joiner);
    for (size_t i = 0; i < count; i++) {
        uint32_t row = joiner->nominees[i];
        int64_t first = right.starts[row], last = right.starts[row + 1] - 1;
        __builtin_prefetch(right.squares + row);
        __builtin_prefetch(right.columns + first);
        __builtin_prefetch(right.columns + last);
        __builtin_prefetch(right.values + first);
        __builtin_prefetch(right.values + (first + last) / 2);
        __builtin_prefetch(right.values + last);
        uint64_t terms = MINIMUM((uint64_t)(last - first), longest_read);
        joiner->work += COST_OF_NOMINEE + COST_OF_NOMINEE_TERM * terms;
    }

    for (size_t i = 0; i < count; i++) {
        uint32_t row = joiner->nominees[i];
        double dot = 0, least = padded(joiner->top.floor);
        if (UNLIKELY(length_of(&right, row) > longest_read))
            dot = tfidf_rows_dot(left, joiner->query, &joiner->join->plan.right, row);
        else
            for (int64_t at = right.starts[row]; at < right.starts[row + 1]; at++)
                dot += query[right.columns[at]] * right.values[at];
        if (dot * dot < least * least * query_square * right.squares[row]) continue;
        double score = cosine_of(dot, query_square, right.squares[row]);
        if (score >= joiner->top.floor) offer_chain(joiner, row, score);
    }
}

/* Writes the query's ranked terms into joiner->values, or wipes them. */
static void spread(tfidf_joiner *joiner, bool wiping) {
    const tfidf_join_plan *plan = &joiner->join->plan;
    const int64_t *starts = plan->left.starts + joiner->query;
    for (int64_t at = starts[0]; at < starts[1]; at++) {
        int32_t column = plan->left.columns[at];
        joiner->values[column] = wiping || plan->ranks[column] == NONE ? 0 : plan->left.values[at];
    }
}

static void set_scope(tfidf_joiner *joiner, uint32_t query) {
    tfidf_scope scope = joiner->rules.scope;
    uint64_t rows = joiner->join->plan.right.count;
    joiner->query = query;
    joiner->begin = scope == TFIDF_SCOPE_LATER || scope == TFIDF_SCOPE_UNLINKED ? query + 1 : 0;
    joiner->end = scope == TFIDF_SCOPE_REPRESENTATIVES ? query : (uint32_t)rows;
    if (scope == TFIDF_SCOPE_UNLINKED) joiner->root = root_of(joiner->rules.labels, query);
    if (++joiner->stamp == 0) {
        memset(joiner->seen, 0, rows * sizeof *joiner->seen);
        joiner->stamp = 1;
    }
}

/* Where queries come in order of theme, the last one's best rows give this one a high floor. */
static void nominate_last_best(tfidf_joiner *joiner) {
    const tfidf_topk *top = &joiner->top;
    if (joiner->rules.scope != TFIDF_SCOPE_ALL || top->best.count < top->k) return;
    for (size_t i = 0; i < MINIMUM(top->best.count, NOMINEES + STRIP); i++)
        nominate(joiner, joiner->join->plan.heads[top->best.items[i].id]);
}

/* Leaves the query's best rows in joiner->top, in no order. */
static tfidf_status search(tfidf_joiner *joiner, uint32_t query, uint32_t limit) {
    const tfidf_join_plan *plan = &joiner->join->plan;
    joiner->nominated = 0;
    nominate_last_best(joiner);
    TRY(tfidf_topk_start(&joiner->top, limit, plan->threshold));
    TRY(tfidf_rank_row(&joiner->ranked, &plan->left, query, plan->ranks));
    size_t terms = joiner->ranked.terms.count;
    joiner->work += COST_OF_QUERY_TERM * (terms + 1);
    if (!terms || joiner->ranked.terms.items[0].rest < padded(plan->threshold)) return TFIDF_OK;
    TRY(RESERVE(joiner->masses, terms + 1));
    TRY(RESERVE(joiner->tile_terms, terms));

    set_scope(joiner, query);
    spread(joiner, false);
    tfidf_score_nominees(joiner);
    bool finished = false;
    if (plan->patience != 0) {
        uint64_t allowed = (uint64_t)(joiner->patience * (double)tfidf_tiles_cost(joiner));
        finished = tfidf_search_prefixes(joiner, joiner->work + allowed);
        joiner->patience = finished ? MINIMUM(joiner->patience * PATIENCE_STEP, plan->patience)
                                    : MAXIMUM(joiner->patience / PATIENCE_STEP, LEAST_PATIENCE);
        tfidf_score_nominees(joiner);
    }
    if (!finished) tfidf_search_tiles(joiner);
    spread(joiner, true);
    return TFIDF_OK;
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

tfidf_status tfidf_joiner_search(tfidf_joiner *joiner, const tfidf_join_rules *rules,
                                 const uint32_t *queries, const uint32_t *limits, uint64_t count,
                                 uint32_t *counts, tfidf_join_result *result) {
    joiner->rules = *rules;
    joiner->work = 0;
    uint64_t done = 0, found = 0;
    for (; done < count && joiner->work < rules->most_work && found < rules->most_found; done++) {
        TRY(search(joiner, queries[done], limits[done]));
        if (rules->count_only) tfidf_topk_tighten(&joiner->top);
        else TRY(keep_best(joiner, found));
        found += counts[done] = (uint32_t)joiner->top.best.count;
    }
    *result = (tfidf_join_result){joiner->found_rows.items, joiner->found_scores.items, found, done,
                                  joiner->work};
    return TFIDF_OK;
}
