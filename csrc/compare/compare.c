/* A left row visits only the right rows that share a term with it. Every sum runs in column order,
 * so that of two equal rows, the shared part is exactly the whole. */
#include <string.h>

#include "base/cpu.h"
#include "weight/formulas.h"

/* Sums over the terms that two rows share. */
typedef struct {
    double left, right, difference;
} shared_sizes;

static inline double size_of(tfidf_metric metric, double value) {
    return metric == TFIDF_MANHATTAN ? fabs(value) : value * value;
}

void tfidf_compare_sizes(tfidf_metric metric, const tfidf_lines *right, double *sizes) {
    for (int64_t i = 0; i < right->starts[right->lines]; i++)
        sizes[right->places[i]] += size_of(metric, right->values[i]);
}

ALWAYS_INLINE void compare_row(tfidf_metric metric, const tfidf_lines *left, size_t row,
                               const tfidf_lines *right, const double *sizes, size_t width,
                               shared_sizes *restrict shared, double *restrict out) {
    if (metric == TFIDF_COSINE) memset(out, 0, width * sizeof *out);
    else memset(shared, 0, width * sizeof *shared);
    double size = 0;
    for (int64_t i = left->starts[row]; i < left->starts[row + 1]; i++) {
        double a = left->values[i];
        const int64_t *column = right->starts + left->places[i];
        size += size_of(metric, a);
        for (int64_t j = column[0], end = column[1]; j < end; j++) {
            int32_t other = right->places[j];
            double b = right->values[j];
            if (metric == TFIDF_COSINE) {
                out[other] += a * b;
            } else {
                shared[other].left += size_of(metric, a);
                shared[other].right += size_of(metric, b);
                shared[other].difference += size_of(metric, a - b);
            }
        }
    }
    for (size_t j = 0; j < width; j++) {
        if (metric == TFIDF_COSINE) {
            out[j] = cosine_of(out[j], size, sizes[j]);
        } else {
            double apart = (size - shared[j].left) + (sizes[j] - shared[j].right);
            double total = apart + shared[j].difference;
            out[j] = metric == TFIDF_EUCLIDEAN ? sqrt(total) : total;
        }
    }
}

VECTOR_TARGET static void cosine_row_vector(const tfidf_lines *left, size_t row,
                                            const tfidf_lines *right, const double *sizes,
                                            size_t width, double *out) {
    compare_row(TFIDF_COSINE, left, row, right, sizes, width, NULL, out);
}

tfidf_status tfidf_compare(tfidf_metric metric, const tfidf_lines *left, uint64_t first,
                           uint64_t rows, const tfidf_lines *right, const double *sizes,
                           uint64_t width, double *out) {
    shared_sizes *shared = tfidf_alloc(metric == TFIDF_COSINE ? 0 : width, sizeof *shared);
    if (!shared) return TFIDF_NO_MEMORY;
    for (size_t row = first; row < first + rows; row++, out += width) {
        if (metric == TFIDF_COSINE && tfidf_vectors)
            cosine_row_vector(left, row, right, sizes, width, out);
        else compare_row(metric, left, row, right, sizes, width, shared, out);
    }
    tfidf_free(shared);
    return TFIDF_OK;
}
