/* Steps 2 to 4: tokens to counts, counts to IDF, and both to weights. */
#include "base/table.h"
#include "weight/formulas.h"

tfidf_status tfidf_compute_tf(const tfidf_strings *tokens, const tfidf_table *vocabulary,
                              int64_t *counts, uint64_t *outside) {
    uint32_t *terms = tfidf_alloc(tokens->count, sizeof *terms);
    if (!terms) return TFIDF_NO_MEMORY;
    tfidf_table_find(vocabulary, tokens, terms);

    *outside = 0;
    for (uint32_t term = 0; term < vocabulary->count; term++) counts[term] = 0;
    for (uint64_t token = 0; token < tokens->count; token++) {
        if (terms[token] == ABSENT) ++*outside;
        else counts[terms[token]]++;
    }
    tfidf_free(terms);
    return TFIDF_OK;
}

void tfidf_compute_idf(const double *tf, uint64_t documents, uint64_t terms, double *idf) {
    const tfidf_weighting plain = {.idf = TFIDF_IDF_PLAIN, .log_of_base = 1};
    double *df = idf; /* counted where its logarithm will go */

    for (uint64_t term = 0; term < terms; term++) df[term] = 0;
    for (uint64_t document = 0; document < documents; document++)
        for (uint64_t term = 0; term < terms; term++) df[term] += tf[document * terms + term] > 0;
    for (uint64_t term = 0; term < terms; term++)
        idf[term] = df[term] > 0 ? idf_part(&plain, (double)documents, df[term]) : 0;
}

/* Each weight is the tf part of its count times its term's IDF. */
static void weigh(const tfidf_weighting *weighting, const double *tf, const double *idf,
                  uint64_t documents, uint64_t terms, double *weights) {
    const tfidf_document any_length = {0, 0};
    for (uint64_t document = 0; document < documents; document++) {
        for (uint64_t term = 0; term < terms; term++) {
            double count = tf[document * terms + term];
            weights[document * terms + term] =
                count > 0 ? tf_part(weighting->tf, weighting, count, any_length, 0) * idf[term] : 0;
        }
    }
}

void tfidf_compute_tfidf(const double *tf, const double *idf, uint64_t documents, uint64_t terms,
                         double *weights) {
    weigh(&(tfidf_weighting){.tf = TFIDF_TF_RAW}, tf, idf, documents, terms, weights);
}

void tfidf_compute_bm25(const double *tf, const double *idf, uint64_t documents, uint64_t terms,
                        double k1, double *weights) {
    weigh(&(tfidf_weighting){.tf = TFIDF_TF_ATIRE, .k1 = k1}, tf, idf, documents, terms, weights);
}
