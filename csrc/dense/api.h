/* The textbook steps, on dense arrays. A matrix has a row per document and a column per term, and
 * is stored row by row. */

/* Splits text at any of the delimiters. Writes each token and a NUL to `tokens`, which has room for
 * strlen(text) + 1 bytes, and gives the number of bytes written. */
tfidf_status tfidf_tokenize(const char *text, const char *delimiters, char *tokens,
                            uint64_t *written);

/* Counts how often each term of the vocabulary is among the tokens, and how many tokens are outside
 * it. `counts` has an item per term. */
tfidf_status tfidf_compute_tf(const tfidf_strings *tokens, const tfidf_table *vocabulary,
                              int64_t *counts, uint64_t *outside);

/* ln(N / df) for each term; 0 where df is 0. */
void tfidf_compute_idf(const double *tf, uint64_t documents, uint64_t terms, double *idf);

/* tf x idf. */
void tfidf_compute_tfidf(const double *tf, const double *idf, uint64_t documents, uint64_t terms,
                         double *weights);

/* idf x tf (k1 + 1) / (tf + k1): BM25 without its discount for long documents. */
void tfidf_compute_bm25(const double *tf, const double *idf, uint64_t documents, uint64_t terms,
                        double k1, double *weights);

/* The cosine of two vectors of finite numbers; 0 if either is all zero. */
double tfidf_cosine_sim(const double *a, const double *b, uint64_t terms);

/* The cosine of every two rows, as a documents x documents matrix. */
void tfidf_cosine_matrix(const double *weights, uint64_t documents, uint64_t terms,
                         double *cosines);

/* Labels, and how many cells of a terminal each takes. */
typedef struct {
    const tfidf_strings *texts;
    const uint64_t *widths;
} tfidf_labels;

typedef struct {
    uint64_t rows, columns;
    const int64_t *integers; /* the values, or NULL if they are in `reals` */
    const double *reals;
    int precision; /* decimals of a real */
} tfidf_matrix;

/* Lays a matrix out as lines of text. There is a label per row. `heads` has one for the corner and
 * then one per column, or is NULL for no heading line. The caller frees *text with tfidf_free. */
tfidf_status tfidf_format_matrix(const tfidf_matrix *matrix, const tfidf_labels *labels,
                                 const tfidf_labels *heads, char **text, uint64_t *length);
