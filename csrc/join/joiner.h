/* One query's search. joiner.c runs a kernel, which nominates the rows that its bounds cannot rule
 * out, and nominees.c scores those exactly. The result is the same whichever kernel runs. */
#ifndef TFIDF_JOINER_H
#define TFIDF_JOINER_H

#include "join/join.h"
#include "join/grouping.h"

/* Nominees wait until there are this many, so that their rows can be fetched ahead. More hide more
 * of the wait for memory, and raise the floor later. */
#define NOMINEES 16
/* Rows whose sums are added up together; they should fit the first-level cache. */
#define TILE 8192

/* A term of the query, as tiles.c walks its list. */
typedef struct {
    uint64_t at, end;
    uint16_t weight;
} tile_term;

struct tfidf_joiner {
    const tfidf_join *first_join, *join; /* the second is the one being searched */
    tfidf_join_scope scope;
    uint64_t work;
    double prefix_budget; /* the share of the tiles' cost that the prefixes may spend first */

    uint32_t query, root;
    uint32_t begin, end; /* the rows in scope lie in this range */
    ranked_row ranked;
    double *values;  /* the query, by column */
    uint16_t *seen;  /* by right row: the stamp of the last query to nominate it */
    uint16_t stamp;
    uint32_t nominees[NOMINEES + MAXIMUM(LANES, STRIP)];
    size_t nominated;
    tfidf_topk top;

    ARRAY(float) masses;
    ARRAY(tile_term) tile_terms;
    uint16_t sums[TILE];

    ARRAY(uint32_t) found_rows;
    ARRAY(double) found_scores;
};

static inline double least_for_best(const tfidf_joiner *joiner) {
    return least_bound(&joiner->join->plan, joiner->top.floor);
}

static inline tfidf_standing standing_of(const tfidf_joiner *joiner, uint64_t row) {
    return __atomic_load_n(joiner->scope.standings + row, __ATOMIC_RELAXED);
}

/* The kernels need room for the query's terms in `masses` and `tile_terms`. */

/* Gives up, and returns false, once joiner->work passes `most_work`. */
bool tfidf_search_prefixes(tfidf_joiner *joiner, uint64_t most_work);
void tfidf_search_tiles(tfidf_joiner *joiner);
void tfidf_search_component(tfidf_joiner *joiner);
/* The work that tfidf_search_tiles would do. */
uint64_t tfidf_tiles_cost(const tfidf_joiner *joiner);

/* Scores the nominees and offers them, with their chains, to joiner->top. */
void tfidf_score_nominees(tfidf_joiner *joiner);

/* There is room for one block or strip past NOMINEES. A row may be nominated twice. */
ALWAYS_INLINE void nominate(tfidf_joiner *joiner, uint32_t row) {
    joiner->nominees[joiner->nominated++] = row;
    __builtin_prefetch(joiner->seen + row);
    __builtin_prefetch(joiner->join->plan.right.starts + row);
}

#endif
