/* The one home of every weighting formula. The BM25 variants follow Kamphuis, de Vries, Boytsov
 * and Lin, "Which BM25 Do You Mean?", ECIR 2020. */
#ifndef TFIDF_FORMULAS_H
#define TFIDF_FORMULAS_H

#include <math.h>

#include "base/memory.h"

/* BM25's 1 - b + b len / mean len. A corpus of empty documents has no lengths to compare with. */
static inline double length_factor(double b, double length, double mean_length) {
    return mean_length > 0 ? 1 - b + b * length / mean_length : 1;
}

static inline double saturation(double count, double k1, double factor) {
    return count / (count + k1 * factor);
}

/* The tf part, for a count above 0. `kind` is weighting->tf: pass a constant to specialise a loop. */
ALWAYS_INLINE double tf_part(tfidf_tf_kind kind, const tfidf_weighting *weighting, double count,
                             tfidf_document document, double mean_length) {
    double k1 = weighting->k1, factor = length_factor(weighting->b, document.length, mean_length);
    switch (kind) {
    case TFIDF_TF_RAW: return count;
    case TFIDF_TF_BINARY: return 1;
    case TFIDF_TF_FREQUENCY: return count / document.length;
    case TFIDF_TF_LOG: return 1 + log(count) / weighting->log_of_base;
    case TFIDF_TF_LOG1P: return log(1 + count) / weighting->log_of_base;
    case TFIDF_TF_AUGMENTED: return 0.5 + 0.5 * count / document.largest_count;
    case TFIDF_TF_LUCENE:
    case TFIDF_TF_ROBERTSON: return saturation(count, k1, factor);
    case TFIDF_TF_ATIRE: return (k1 + 1) * saturation(count, k1, factor);
    case TFIDF_TF_BM25L: return (k1 + 1) * saturation(count / factor + weighting->delta, k1, 1);
    case TFIDF_TF_BM25PLUS: return (k1 + 1) * saturation(count, k1, factor) + weighting->delta;
    }
    return 0;
}

/* The idf part. Where a df or a corpus size of 0 would give NaN or infinity, it counts as 1. */
static inline double idf_part(const tfidf_weighting *weighting, double documents, double df) {
    double some_documents = MAXIMUM(documents, 1), some_df = MAXIMUM(df, 1);
    double base = weighting->log_of_base;
    switch (weighting->idf) {
    case TFIDF_IDF_SMOOTH: return log((1 + documents) / (1 + df)) / base + 1;
    case TFIDF_IDF_UNSMOOTHED: return log(some_documents / some_df) / base + 1;
    case TFIDF_IDF_PLAIN:
    case TFIDF_IDF_ATIRE: return log(some_documents / some_df) / base;
    case TFIDF_IDF_DF_PLUS_ONE: return log(some_documents / (df + 1)) / base;
    case TFIDF_IDF_PROBABILISTIC: return log(fmax(1, (documents - some_df) / some_df)) / base;
    case TFIDF_IDF_NONE: return 1;
    case TFIDF_IDF_LUCENE: return log(1 + (documents - df + 0.5) / (df + 0.5));
    case TFIDF_IDF_ROBERTSON: return log(fmax(1, (documents - df + 0.5) / (df + 0.5)));
    case TFIDF_IDF_BM25L: return log((documents + 1) / (df + 0.5));
    case TFIDF_IDF_BM25PLUS: return log((documents + 1) / some_df);
    }
    return 0;
}

/* A cosine from a dot product and two squared lengths; 0 if either vector is empty. It is clamped
 * and rounded to 12 decimals, so equal vectors score exactly 1 and thresholds are inclusive. */
static inline double cosine_of(double dot, double square_a, double square_b) {
    if (square_a == 0 || square_b == 0) return 0;
    double cosine = dot / sqrt(square_a * square_b);
    return rint(MAXIMUM(-1, MINIMUM(cosine, 1)) * 1e12) / 1e12;
}

#endif
