#include "weight/weigh.h"

void tfidf_idf(const tfidf_weighting *weighting, uint64_t documents, const uint64_t *df,
               uint64_t count, double *idf) {
    double of_small_df[SMALL_COUNTS] = {0}; /* most terms are rare: take each logarithm once */
    for (uint64_t term = 0; term < count; term++) {
        double unshared = 0, *known = df[term] < SMALL_COUNTS ? &of_small_df[df[term]] : &unshared;
        if (*known == 0) *known = idf_part(weighting, (double)documents, (double)df[term]);
        idf[term] = *known;
    }
}

void tfidf_weigh(const tfidf_weighting *weighting, const double *idf, double mean_length,
                 const tfidf_document *documents, const int64_t *row_starts, uint64_t rows,
                 const int32_t *columns, double *values) {
    tfidf_weigher weigher = {.weighting = *weighting, .idf = idf, .mean_length = mean_length};
    for (uint64_t row = 0; row < rows; row++) {
        int64_t start = row_starts[row];
        weigh_row(&weigher, documents ? documents[row] : (tfidf_document){0, 0}, columns + start,
                  values + start, (size_t)(row_starts[row + 1] - start));
    }
}
