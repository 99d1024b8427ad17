/* Puts a row's terms in order of rank. */
#include <string.h>

#include "base/ranks.h"
#include "join/join.h"

/* Counting the smaller ranks is quadratic, but has no branches and fills vectors. */
#define COUNTING_SORT_UP_TO 512

/* Rows with one locality key share about this much of their length, by its high and its low half.
 * With less, more rows have each key, and they are less alike. */
#define HIGH_KEY_REST 0.45f
#define LOW_KEY_REST 0.6f

ALWAYS_INLINE size_t sort_short(const int32_t *columns, const double *values, size_t length,
                                const uint32_t *ranks, double unit, ranked_term *terms) {
    int32_t found[COUNTING_SORT_UP_TO + RANK_PADDING], places[COUNTING_SORT_UP_TO + RANK_PADDING];
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        found[i] = (int32_t)MINIMUM(ranks[columns[i]], INT32_MAX); /* the unranked go last */
        count += found[i] != INT32_MAX;
    }
    memset(found + length, 0, RANK_PADDING * sizeof *found);
    rank_keys(found, length, places);
    for (size_t i = 0; i < length; i++)
        terms[places[i]] = (ranked_term){(uint32_t)found[i], (float)(fabs(values[i]) * unit), 0};
    return count;
}

static size_t sort_short_portable(const int32_t *columns, const double *values, size_t length,
                                  const uint32_t *ranks, double unit, ranked_term *terms) {
    return sort_short(columns, values, length, ranks, unit, terms);
}

VECTOR_TARGET static size_t sort_short_vector(const int32_t *columns, const double *values,
                                              size_t length, const uint32_t *ranks, double unit,
                                              ranked_term *terms) {
    return sort_short(columns, values, length, ranks, unit, terms);
}

static tfidf_status sort_long(const int32_t *columns, const double *values, size_t length,
                              const uint32_t *ranks, double unit, ranked_row *ranked) {
    tfidf_topk *sorter = &ranked->sorter;
    TRY(tfidf_topk_start(sorter, length, -INFINITY));
    for (size_t i = 0; i < length; i++)
        if (ranks[columns[i]] != NONE) tfidf_topk_offer(sorter, -(double)ranks[columns[i]], i);
    tfidf_topk_finish(sorter);
    ranked->terms.count = sorter->best.count;
    for (size_t i = 0; i < sorter->best.count; i++) {
        uint64_t at = sorter->best.items[i].id;
        float weight = (float)(fabs(values[at]) * unit);
        ranked->terms.items[i] = (ranked_term){ranks[columns[at]], weight, 0};
    }
    return TFIDF_OK;
}

tfidf_status tfidf_rank_row(ranked_row *ranked, const tfidf_rows *rows, uint64_t row,
                            const uint32_t *ranks, tfidf_divisor divisor) {
    ranked->terms.count = 0;
    if (rows->squares[row] == 0) return TFIDF_OK;
    const int32_t *columns = rows->columns + rows->starts[row];
    const double *values = rows->values + rows->starts[row];
    size_t length = length_of(rows, row);
    double unit = unit_of(divisor, rows->squares[row]);
    TRY(RESERVE(ranked->terms, length));
    ranked_term *terms = ranked->terms.items;
    if (length > COUNTING_SORT_UP_TO) TRY(sort_long(columns, values, length, ranks, unit, ranked));
    else
        ranked->terms.count = (tfidf_vectors ? sort_short_vector : sort_short_portable)(
            columns, values, length, ranks, unit, terms);

    double sum = 0;
    for (size_t i = ranked->terms.count; i--;) {
        double weight = terms[i].weight;
        sum += divisor == TFIDF_BY_LENGTH ? weight * weight : weight;
        terms[i].rest = divisor == TFIDF_BY_LENGTH ? sqrtf((float)sum) : (float)MINIMUM(sum, 1);
    }
    return TFIDF_OK;
}

/* The commonest term from which the row still has this length. */
static uint32_t term_at_rest(const ranked_row *ranked, float rest) {
    size_t at = ranked->terms.count;
    while (at && ranked->terms.items[at - 1].rest < rest) at--;
    return at ? ranked->terms.items[at - 1].rank : NONE;
}

tfidf_status tfidf_rows_locality(const tfidf_rows *rows, const uint32_t *ranks, uint64_t begin,
                                 uint64_t end, uint64_t *keys) {
    ranked_row ranked = {0};
    tfidf_status status = TFIDF_OK;
    for (uint64_t row = begin; row < end; row++) {
        if ((status = tfidf_rank_row(&ranked, rows, row, ranks, TFIDF_BY_LENGTH))) break;
        keys[row] = (uint64_t)term_at_rest(&ranked, HIGH_KEY_REST) << 32 |
                    term_at_rest(&ranked, LOW_KEY_REST);
    }
    tfidf_ranked_row_free(&ranked);
    return status;
}

void tfidf_ranked_row_free(ranked_row *ranked) {
    tfidf_free(ranked->terms.items);
    tfidf_free(ranked->sorter.best.items);
}
