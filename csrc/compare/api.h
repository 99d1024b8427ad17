/* Every sparse row against every other, into a dense matrix. */

typedef enum { TFIDF_COSINE, TFIDF_EUCLIDEAN, TFIDF_MANHATTAN } tfidf_metric;

/* A matrix by rows or by columns: line i has the sorted entries starts[i] to starts[i + 1]. */
typedef struct {
    const int64_t *starts;
    const int32_t *places;
    const double *values;
    uint64_t lines;
} tfidf_lines;

/* Adds each right row's size (its sum of squares, or of magnitudes) to `sizes`. */
void tfidf_compare_sizes(tfidf_metric metric, const tfidf_lines *right_columns, double *sizes);

/* Fills `out`, `rows` by `width`, for the left rows from `first` on. */
tfidf_status tfidf_compare(tfidf_metric metric, const tfidf_lines *left_rows, uint64_t first,
                           uint64_t rows, const tfidf_lines *right_columns, const double *sizes,
                           uint64_t width, double *out);
