/* Turns pairs into groups and one-to-one matches. */
#include "join/grouping.h"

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
