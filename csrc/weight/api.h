/* Counts to weights. A weight is a tf part times an idf part; formulas.h has both. */

typedef enum {
    TFIDF_TF_RAW,
    TFIDF_TF_BINARY,
    TFIDF_TF_FREQUENCY,
    TFIDF_TF_LOG,
    TFIDF_TF_LOG1P,
    TFIDF_TF_AUGMENTED,
    TFIDF_TF_LUCENE,
    TFIDF_TF_ROBERTSON,
    TFIDF_TF_ATIRE,
    TFIDF_TF_BM25L,
    TFIDF_TF_BM25PLUS
} tfidf_tf_kind;

typedef enum {
    TFIDF_IDF_SMOOTH,
    TFIDF_IDF_UNSMOOTHED,
    TFIDF_IDF_PLAIN,
    TFIDF_IDF_DF_PLUS_ONE,
    TFIDF_IDF_PROBABILISTIC,
    TFIDF_IDF_NONE,
    TFIDF_IDF_LUCENE,
    TFIDF_IDF_ROBERTSON,
    TFIDF_IDF_ATIRE,
    TFIDF_IDF_BM25L,
    TFIDF_IDF_BM25PLUS
} tfidf_idf_kind;

typedef enum { TFIDF_NORM_NONE, TFIDF_NORM_L1, TFIDF_NORM_L2 } tfidf_norm_kind;

typedef struct {
    tfidf_tf_kind tf;
    tfidf_idf_kind idf;
    tfidf_norm_kind norm;
    double log_of_base; /* natural logarithms are divided by this */
    double k1, b, delta;
} tfidf_weighting;

/* What a tf formula may ask of a document, over all its terms. */
typedef struct {
    uint32_t length;
    uint32_t largest_count;
} tfidf_document;

/* The idf part of each of `count` terms. */
void tfidf_idf(const tfidf_weighting *weighting, uint64_t documents, const uint64_t *df,
               uint64_t count, double *idf);

/* Turns each row of a CSR matrix from counts into normalised weights, in place. `idf` is by
 * column, or NULL for 1. `documents` is by row, and may be NULL if the tf formula needs none. */
void tfidf_weigh(const tfidf_weighting *weighting, const double *idf, double mean_length,
                 const tfidf_document *documents, const int64_t *row_starts, uint64_t rows,
                 const int32_t *columns, double *values);
