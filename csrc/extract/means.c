#include "base/memory.h"

void tfidf_mean_weights(const double *weights, const uint32_t *ids, const int64_t *starts,
                        uint64_t rows, double *means) {
    for (uint64_t row = 0; row < rows; row++) {
        double sum = 0;
        for (int64_t at = starts[row]; at < starts[row + 1]; at++) sum += weights[ids[at]];
        means[row] = sum > 0 ? sum / (starts[row + 1] - starts[row]) : 0;
    }
}
