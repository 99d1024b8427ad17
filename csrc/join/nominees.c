/* Scores exactly the rows that a kernel has nominated, and keeps the best. */
#include "join/joiner.h"

/* In cycles, as in joiner.c. */
#define COST_OF_NOMINEE 60
#define COST_OF_NOMINEE_TERM 3

/* Offers a chain's rows that are in scope. They tie, so of a rising one only the first k count. */
static void offer_chain(tfidf_joiner *joiner, uint32_t head, double score) {
    const tfidf_join_scope *scope = &joiner->scope;
    tfidf_topk *top = &joiner->top;
    bool head_only = scope->kind == TFIDF_SCOPE_REPRESENTATIVES ||
                     scope->kind == TFIDF_SCOPE_UNLINKED;
    size_t room = head_only ? 1 : top->k, before = top->best.count;
    for (uint32_t row = head; room && row != NONE && row >= joiner->begin;
         row = joiner->join->plan.next[row]) {
        joiner->work += COST_OF_NOMINEE;
        if (scope->kind == TFIDF_SCOPE_WILLING &&
            !prefers(&scope->suitors, row, joiner->query, score))
            continue;
        tfidf_topk_offer(top, score, row);
        room--;
    }
    /* A higher floor saves far more than it costs, so do not wait for the buffer to fill. */
    if (before < top->k || top->best.count > top->k + top->k / 4) tfidf_topk_tighten(top);
}

static inline bool in_scope(const tfidf_joiner *joiner, uint32_t row) {
    const uint32_t *labels = joiner->scope.labels;
    bool in_range = row - joiner->begin < joiner->end - joiner->begin;
    switch (joiner->scope.kind) {
    case TFIDF_SCOPE_REPRESENTATIVES:
        return in_range && standing_of(joiner, row) != TFIDF_MEMBER;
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
    tfidf_measure measure = joiner->join->plan.measure;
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
        double dot = 0, least = least_for_best(joiner);
        if (UNLIKELY(length_of(&right, row) > longest_read))
            dot = tfidf_rows_dot(left, joiner->query, &joiner->join->plan.right, row);
        else
            for (int64_t at = right.starts[row]; at < right.starts[row + 1]; at++)
                dot += query[right.columns[at]] * right.values[at];
        if (measure == TFIDF_MEASURE_COSINE &&
            dot * dot < least * least * query_square * right.squares[row])
            continue; /* spares most square roots */
        double score = score_of(measure, dot, query_square, right.squares[row]);
        if (score >= joiner->top.floor) offer_chain(joiner, row, score);
    }
}
