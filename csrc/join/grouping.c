/* Turns pairs into groups and one-to-one matches. */
#include "join/grouping.h"

/* Finds the root, and halves the path to it. */
static uint32_t find(uint32_t *labels, uint32_t row) {
    while (labels[row] != row) row = labels[row] = labels[labels[row]];
    return row;
}

void tfidf_group_components(uint32_t *labels, const uint32_t *left, const uint32_t *right,
                            uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        uint32_t one = find(labels, left[i]), other = find(labels, right[i]);
        labels[MAXIMUM(one, other)] = MINIMUM(one, other);
    }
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
