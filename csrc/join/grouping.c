/* Turns pairs into groups and one-to-one matches. */
#include "join/grouping.h"

/* Finds the root, and halves the path to it. Threads may do this and unite together: a label is only
 * ever changed to an earlier row of its component, and a root's only by `unite`. */
static uint32_t find_root(uint32_t *labels, uint32_t row) {
    for (;;) {
        uint32_t parent = __atomic_load_n(labels + row, __ATOMIC_RELAXED);
        uint32_t further = __atomic_load_n(labels + parent, __ATOMIC_RELAXED);
        if (parent == further) return parent;
        __atomic_store_n(labels + row, further, __ATOMIC_RELAXED);
        row = further;
    }
}

static void unite(uint32_t *labels, uint32_t one, uint32_t other) {
    while ((one = find_root(labels, one)) != (other = find_root(labels, other))) {
        uint32_t later = MAXIMUM(one, other);
        if (__atomic_compare_exchange_n(labels + later, &later, MINIMUM(one, other), false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return;
    }
}

void tfidf_group_components(uint32_t *labels, const uint32_t *left, const uint32_t *right,
                            uint64_t count) {
    for (uint64_t i = 0; i < count; i++) unite(labels, left[i], right[i]);
}

void tfidf_group_flatten(uint32_t *labels, uint64_t rows) {
    for (uint64_t row = 0; row < rows; row++) labels[row] = labels[labels[row]];
}

void tfidf_group_centers(uint32_t *labels, const uint32_t *left, const uint32_t *right,
                         uint64_t count) {
    for (uint64_t i = 0; i < count; i++)
        if (labels[left[i]] == left[i] && labels[right[i]] == right[i]) labels[left[i]] = right[i];
}

void tfidf_suitors_propose(const tfidf_suitors *suitors, bool *engaged, const uint32_t *left,
                           const uint32_t *right, const double *scores, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        if (engaged[left[i]] || !prefers(suitors, right[i], left[i], scores[i])) continue;
        if (suitors->scores[right[i]] > 0) engaged[suitors->rows[right[i]]] = false;
        suitors->rows[right[i]] = left[i];
        suitors->scores[right[i]] = scores[i];
        engaged[left[i]] = true;
    }
}
