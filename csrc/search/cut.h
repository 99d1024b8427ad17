/* The cut: the lowest estimate with which a row might still be among the best k.
 *
 * In units, a row's exact score is from (estimate - below) x least_drift to (estimate + above) x
 * most_drift. So once k rows have an estimate of at least e, a row is out unless its highest
 * possible score reaches the lowest that e allows. A histogram of the estimates gives e. */
#ifndef TFIDF_CUT_H
#define TFIDF_CUT_H

#include <string.h>

#include "base/memory.h"

#define MOST_ESTIMATE 65534 /* so that a cut above every estimate still fits 16 bits */
/* More buckets give a sharper cut, but are slower to clear and climb: worth it for a large k. */
#define FEW_BUCKETS 256
#define MANY_BUCKETS 2048
#define MANY_BUCKETS_FROM 64

typedef struct {
    uint32_t value; /* it only rises */
    double below, above, drift; /* drift is least_drift / most_drift */
    size_t k;
    uint32_t shift, bucket; /* an estimate's bucket is estimate >> shift */
    size_t counted;         /* the estimates in that bucket and above */
    uint32_t histogram[MANY_BUCKETS];
} tfidf_cut;

static inline void cut_raise(tfidf_cut *cut, double value) {
    if (value > cut->value) cut->value = (uint32_t)MINIMUM(value, MOST_ESTIMATE + 1);
}

/* Says that k rows that may be hits have at least this estimate. */
static inline void cut_reached(tfidf_cut *cut, uint32_t estimate) {
    cut_raise(cut, (estimate - cut->below) * cut->drift - cut->above);
}

/* Starts the histogram, once the margins and a first value are set. */
static inline void cut_start(tfidf_cut *cut, size_t k) {
    size_t buckets = k < MANY_BUCKETS_FROM ? FEW_BUCKETS : MANY_BUCKETS;
    cut->k = k;
    cut->shift = 16 - __builtin_ctzll(buckets);
    cut->bucket = 0;
    cut->counted = 0;
    memset(cut->histogram, 0, buckets * sizeof *cut->histogram);
}

/* Takes in the estimates of rows that it has not been told of before. */
static inline void cut_count(tfidf_cut *cut, const uint16_t *estimates, size_t count) {
    uint32_t *histogram = cut->histogram, shift = cut->shift, bucket = cut->bucket;
    size_t counted = cut->counted;
    if (!counted) bucket = MAXIMUM(bucket, cut->value >> shift); /* which spares the climb */
    for (size_t i = 0; i < count; i++) {
        uint32_t its_bucket = estimates[i] >> shift;
        histogram[its_bucket]++;
        counted += its_bucket >= bucket;
    }
    if (counted >= cut->k) {
        while (counted - histogram[bucket] >= cut->k) counted -= histogram[bucket++];
        cut_reached(cut, bucket << shift);
    }
    cut->bucket = bucket;
    cut->counted = counted;
}

#endif
