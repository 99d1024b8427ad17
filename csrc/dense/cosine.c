/* Step 5: how alike two documents are. */
#include "weight/formulas.h"

static double largest_magnitude(const double *vector, uint64_t terms) {
    double largest = 0;
    for (uint64_t term = 0; term < terms; term++) largest = MAXIMUM(fabs(vector[term]), largest);
    return largest;
}

double tfidf_cosine_sim(const double *a, const double *b, uint64_t terms) {
    /* Scaling a vector leaves the cosine alone, and within [-1, 1] no square overflows. */
    double scale_a = largest_magnitude(a, terms), scale_b = largest_magnitude(b, terms);
    if (scale_a == 0 || scale_b == 0) return 0;

    double dot = 0, square_a = 0, square_b = 0;
    for (uint64_t term = 0; term < terms; term++) {
        double x = a[term] / scale_a, y = b[term] / scale_b;
        dot += x * y;
        square_a += x * x;
        square_b += y * y;
    }
    return cosine_of(dot, square_a, square_b);
}

void tfidf_cosine_matrix(const double *weights, uint64_t documents, uint64_t terms,
                         double *cosines) {
    for (uint64_t a = 0; a < documents; a++)
        for (uint64_t b = a; b < documents; b++)
            cosines[a * documents + b] = cosines[b * documents + a] =
                tfidf_cosine_sim(weights + a * terms, weights + b * terms, terms);
}
