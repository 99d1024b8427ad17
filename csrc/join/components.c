/* The kernel for a small component of a screen: it tries every row of it, by their signatures. */
#include "join/joiner.h"
#include "join/screen.h"

#define COST_OF_MEMBER 2 /* in cycles, as in joiner.c */

ALWAYS_INLINE void search(tfidf_joiner *joiner) {
    const tfidf_join_plan *plan = &joiner->join->plan;
    const uint64_t *folded = plan->components.folded, own = folded[joiner->query];
    const double *sizes = plan->right.squares, size = sizes[joiner->query];
    double differing = differing_share(plan->threshold);
    for (uint32_t row = joiner->begin, end = joiner->end; row < end; row++) {
        if (__builtin_popcountll(own ^ folded[row]) > differing * (size + sizes[row])) continue;
        if (plan->heads[row] == row) nominate(joiner, row);
        if (joiner->nominated >= NOMINEES) tfidf_score_nominees(joiner);
    }
}

static void search_portable(tfidf_joiner *joiner) { search(joiner); }
VECTOR_TARGET static void search_vector(tfidf_joiner *joiner) { search(joiner); }

void tfidf_search_component(tfidf_joiner *joiner) {
    joiner->work += COST_OF_MEMBER * (joiner->end - joiner->begin);
    (tfidf_vectors ? search_vector : search_portable)(joiner);
    tfidf_score_nominees(joiner);
}
