/* Weighting one row, for the kernels that produce rows. */
#ifndef TFIDF_WEIGH_H
#define TFIDF_WEIGH_H

#include "weight/formulas.h"

/* Most counts are below this, so a call remembers their logarithms. */
#define SMALL_COUNTS 64

typedef struct {
    double of_count[SMALL_COUNTS]; /* 0 until first needed */
} tfidf_log_memo;

/* The tf part of a weighting whose tf is TFIDF_TF_LOG or TFIDF_TF_LOG1P. */
ALWAYS_INLINE double log_tf(tfidf_log_memo *memo, const tfidf_weighting *weighting, double count) {
    int small = count > 0 && count < SMALL_COUNTS ? (int)count : 0;
    double tf = small == count ? memo->of_count[small] : 0;
    if (UNLIKELY(tf == 0)) {
        tf = tf_part(weighting->tf, weighting, count, (tfidf_document){0, 0}, 0);
        if (small == count) memo->of_count[small] = tf;
    }
    return tf;
}

typedef struct {
    tfidf_weighting weighting;
    const double *idf; /* by column, or NULL for 1 */
    double mean_length;
    tfidf_log_memo logs;
} tfidf_weigher;

ALWAYS_INLINE void apply_tf(tfidf_tf_kind kind, tfidf_weigher *weigher, tfidf_document document,
                            double *restrict values, size_t size) {
    const tfidf_weighting weighting = weigher->weighting;
    double mean_length = weigher->mean_length;
    for (size_t i = 0; i < size; i++)
        values[i] = tf_part(kind, &weighting, values[i], document, mean_length);
}

/* Counts to weights, in place. The norm is summed in the order given. */
ALWAYS_INLINE void weigh_row(tfidf_weigher *weigher, tfidf_document document,
                             const int32_t *columns, double *restrict values, size_t size) {
    tfidf_tf_kind kind = weigher->weighting.tf;
    if (kind == TFIDF_TF_LOG || kind == TFIDF_TF_LOG1P)
        for (size_t i = 0; i < size; i++)
            values[i] = log_tf(&weigher->logs, &weigher->weighting, values[i]);
    else if (kind == TFIDF_TF_LUCENE) apply_tf(TFIDF_TF_LUCENE, weigher, document, values, size);
    else if (kind != TFIDF_TF_RAW) apply_tf(kind, weigher, document, values, size);

    const double *idf = weigher->idf;
    tfidf_norm_kind norm = weigher->weighting.norm;
    double sum = 0;
    for (size_t i = 0; i < size; i++) {
        double weight = values[i] = idf ? values[i] * idf[columns[i]] : values[i];
        sum += norm == TFIDF_NORM_L2 ? weight * weight : fabs(weight);
    }
    if (norm == TFIDF_NORM_NONE || sum == 0) return;
    double length = norm == TFIDF_NORM_L2 ? sqrt(sum) : sum;
    for (size_t i = 0; i < size; i++) values[i] /= length;
}

#endif
