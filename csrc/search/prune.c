/* Finding the rows that might be among the best k, from 16-bit estimates of their scores.
 *
 * It is MaxScore (Turtle and Flood, 1995), a term at a time. The postings of the sparse terms are
 * added up; each row that they reach is then completed by one further term at a time, while it can
 * still make the cut. Rows that have only dense terms are found from those terms' columns, past
 * the blocks whose peaks fall short. */
#include <stdlib.h>

#include "base/sorted.h"
#include "search/columns.h"
#include "search/cut.h"
#include "search/weights.h"

/* Each term's rounding widens the margins. Past this many they would let nearly every row by. */
#define MOST_TERMS 8192
/* A sparse term that cannot make the cut without rarer ones is searched for their rows, instead of
 * read whole, if it has this many postings for each of theirs. */
#define SEARCH_FROM 8
#define COSINE_ROUNDING 1e-12
#define INSERTION_SORT_UP_TO 48

typedef struct {
    tfidf_searcher *searcher;
    const tfidf_visit *visit;
    /* Sparse terms, then dense ones, the weightier first; then one whose `rest` is 0. */
    tfidf_bounded *terms;
    size_t added, sparse, count; /* the first `added` are read whole */
    tfidf_cut cut;
} pruner;

/* At least 1, which tells a row that has the term from one that has none. */
static inline uint32_t sparse_estimate(uint16_t impact, uint32_t most) {
    return (impact * (most - 1) >> 16) + 1;
}

bool tfidf_can_prune(const tfidf_query *query) {
    bool negative = false;
    for (size_t i = 0; i < query->terms.count; i++)
        negative |= query->terms.items[i].weight * query->terms.items[i].idf < 0;
    return !negative && query->terms.count <= MOST_TERMS;
}

static inline int compare(const void *first, const void *second) {
    const tfidf_bounded *a = first, *b = second;
    return (int)b->most - (int)a->most;
}

static inline bool before(tfidf_bounded a, tfidf_bounded b) { return compare(&a, &b) < 0; }

static void sort(tfidf_bounded *terms, size_t count) {
    if (count > INSERTION_SORT_UP_TO) qsort(terms, count, sizeof *terms, compare);
    else INSERTION_SORT(terms, count, before);
}

/* Lists the terms that the segment has, and returns the size of a unit, as a score.
 *
 * In units, with b the most that a term adds and m = floor(b): an impact q in 65,536ths stands for
 * less than (q + 1.02)(m + 1) / 65,536, which is under the sparse estimate + 3. One in 256ths
 * stands for less than (q + 1.02)(m + 1) / 256, which is under the dense estimate + 3 + m / 253.
 * Only the 1 added to a sparse estimate can put it above the truth. */
static double bound_terms(pruner *self) {
    const tfidf_query *query = &self->searcher->query;
    const tfidf_postings *const *postings = self->visit->postings;
    double total = 0;
    for (size_t i = 0; i < query->terms.count; i++) {
        if (!postings[i]) continue;
        total += query->terms.items[i].weight * query->terms.items[i].idf * postings[i]->top;
        self->count++;
        self->sparse += !postings[i]->column;
    }
    double per_score = total > 0 ? (MOST_ESTIMATE - self->count) / total : 1;
    size_t next[2] = {0, self->sparse};
    uint32_t above = 0;
    for (size_t i = 0; i < query->terms.count; i++) {
        if (!postings[i]) continue;
        const tfidf_query_term *term = &query->terms.items[i];
        uint32_t most = (uint32_t)(term->weight * term->idf * postings[i]->top * per_score);
        bool dense = postings[i]->column;
        self->terms[next[dense]++] = (tfidf_bounded){postings[i], most + !dense, 0};
        above += 3 + dense * (1 + most / 253);
    }
    sort(self->terms, self->sparse);
    sort(self->terms + self->sparse, self->count - self->sparse);
    self->terms[self->count].rest = 0;
    for (size_t i = self->count; i--;)
        self->terms[i].rest = self->terms[i].most + self->terms[i + 1].rest;
    self->cut.below = self->sparse + 1; /* 1 more for floating-point error, here and above */
    self->cut.above = above + 1;

    bool cosine = self->visit->snapshot->weighting.norm == TFIDF_NORM_L2 && query->square > 0;
    double unit = 1 / (cosine ? per_score * sqrt(query->square) : per_score);
    if (cosine) self->cut.above += 2 * COSINE_ROUNDING / unit;
    return unit;
}

/* Starts the cut from the hits of earlier segments, and from each term's own k-th best impact. */
static void start_cut(pruner *self, double unit) {
    const tfidf_segment *segment = self->visit->segment;
    const tfidf_topk *top = &self->searcher->top;
    tfidf_cut *cut = &self->cut;
    /* No tf part changes by a larger factor than the mean length has since the impacts' own. */
    double now = self->visit->snapshot->mean_length, then = segment->mean_length;
    double ratio = now == then ? 1 : now / then, most_drift = MAXIMUM(ratio, 1);
    cut->drift = MINIMUM(ratio, 1) / most_drift;
    cut->value = 0;
    cut_raise(cut, top->floor / unit / most_drift - cut->above);

    uint32_t best = 0;
    for (size_t i = 0; i < self->count && self->visit->allowed == segment->live; i++) {
        const tfidf_postings *holding = self->terms[i].postings;
        size_t needed = top->k + holding->df - live_df(holding, segment); /* of so many, k are live */
        size_t rank = needed > 1 ? 64 - __builtin_clzll(needed - 1) : 0;
        uint32_t most = self->terms[i].most - !holding->column;
        if (rank < RANKS) best = MAXIMUM(best, dense_estimate(holding->ranked[rank], most));
    }
    cut_reached(cut, best);
    cut_start(cut, top->k);
}

/* Chooses the sparse terms to read whole, and returns how many postings they have. */
static size_t choose_added(pruner *self) {
    size_t postings = 0;
    for (self->added = 0; self->added < self->sparse; self->added++) {
        const tfidf_bounded *term = &self->terms[self->added];
        if (term->rest < self->cut.value && term->postings->df >= postings * SEARCH_FROM) break;
        postings += term->postings->df;
    }
    return postings;
}

static tfidf_status reserve(tfidf_searcher *searcher, size_t more) {
    TRY(RESERVE(searcher->candidates, searcher->candidates.count + more));
    return RESERVE(searcher->estimates, searcher->candidates.count + more);
}

/* The estimate that a row needs before the terms from `next` on are added. */
static inline uint32_t needed_before(const pruner *self, const tfidf_bounded *next) {
    return self->cut.value - MINIMUM(self->cut.value, next->rest);
}

ALWAYS_INLINE size_t keep_reaching(uint32_t *restrict rows, uint16_t *restrict estimates,
                                   size_t count, uint32_t needed) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint16_t estimate = estimates[i];
        rows[kept] = rows[i];
        estimates[kept] = estimate;
        kept += estimate >= needed;
    }
    return kept;
}

/* Adds the terms that were not read whole to at most BATCH rows, and keeps those in the cut. */
ALWAYS_INLINE size_t complete(const pruner *self, uint32_t *restrict rows,
                              uint16_t *restrict estimates, size_t count) {
    const uint32_t *allowed = self->visit->allowed;
    if (allowed) {
        for (size_t i = 0; i < count; i++) estimates[i] *= has_row(allowed, rows[i]);
        count = keep_reaching(rows, estimates, count, 1);
    }
    const tfidf_bounded *term = self->terms + self->added;
    for (; count && term < self->terms + self->count; term++) {
        const uint8_t *column = term->postings->column;
        uint32_t most = term->most;
        if (column) {
            for (size_t i = 0; i < count; i++)
                estimates[i] += dense_estimate(column[rows[i]], most);
        } else {
            uint32_t places[BATCH], postings[BATCH];
            size_t found = find_holders(term->postings, rows, count, places, postings);
            for (size_t i = 0; i < found; i++)
                estimates[places[i]] += sparse_estimate(term->postings->impacts[postings[i]], most);
        }
        count = keep_reaching(rows, estimates, count, needed_before(self, term + 1));
    }
    return count;
}

/* Makes candidates of the rows that have an added term. There is room for all of them. */
ALWAYS_INLINE void search_postings(pruner *self) {
    tfidf_searcher *searcher = self->searcher;
    uint16_t *restrict sums = searcher->by_row.items;
    const tfidf_bounded *end = self->terms + self->added;
    for (const tfidf_bounded *term = self->terms; term < end; term++) {
        const uint32_t *holders = term->postings->rows, most = term->most;
        const uint16_t *impacts = term->postings->impacts;
        for (size_t i = 0, df = term->postings->df; i < df; i++)
            sums[holders[i]] += sparse_estimate(impacts[i], most);
    }

    for (const tfidf_bounded *term = self->terms; term < end; term++) {
        const uint32_t *holders = term->postings->rows;
        size_t at = 0, df = term->postings->df;
        /* A row that is still to be met has none of the earlier terms. */
        while (at < df && term->rest >= self->cut.value) {
            uint32_t *restrict rows = searcher->candidates.items + searcher->candidates.count;
            uint16_t *restrict estimates = searcher->estimates.items + searcher->candidates.count;
            uint32_t needed = MAXIMUM(needed_before(self, end), 1);
            size_t count = 0;
            for (size_t stop = MINIMUM(df, at + BATCH); at < stop; at++) {
                uint32_t row = holders[at], sum = sums[row];
                sums[row] = 0;
                rows[count] = row;
                estimates[count] = (uint16_t)sum;
                count += sum >= needed;
            }
            count = complete(self, rows, estimates, count);
            cut_count(&self->cut, estimates, count);
            searcher->candidates.count += count;
        }
        for (; at < df; at++) sums[holders[at]] = 0;
    }
}

/* Makes candidates of the rows of BLOCK blocks that make the cut by their dense terms alone, and
 * are not marked in by_row. There is room for all of them. */
ALWAYS_INLINE void search_blocks(pruner *self, size_t first, uint32_t blocks, block_adder add) {
    tfidf_searcher *searcher = self->searcher;
    const tfidf_bounded *terms = self->terms + self->sparse;
    const uint32_t *allowed = self->visit->allowed;
    size_t term_count = self->count - self->sparse, found = 0;
    uint32_t cut = self->cut.value, numbers[BLOCK + 1], reached[BLOCK + 1];
    uint16_t sums[BLOCK + 1][BLOCK];
    for (; blocks; blocks &= blocks - 1) {
        size_t block = first + __builtin_ctz(blocks);
        uint32_t rows = allowed ? allowed[block] : UINT32_MAX;
        if (!cut) { /* a sum of 0 makes the cut, but only if the row has a term */
            uint32_t holders = 0;
            for (size_t i = 0; i < term_count; i++)
                holders |= terms[i].postings->presence[block].rows;
            rows &= holders;
        }
        rows &= add(terms, term_count, false, block * BLOCK, cut, sums[found]);
        numbers[found] = (uint32_t)block;
        reached[found] = rows;
        found += rows != 0;
    }

    const uint16_t *marked = searcher->by_row.items;
    uint32_t *rows = searcher->candidates.items + searcher->candidates.count;
    uint16_t *estimates = searcher->estimates.items + searcher->candidates.count;
    size_t count = 0;
    for (size_t i = 0; i < found;) { /* one flat loop: how many rows a block has is unpredictable */
        uint32_t offset = __builtin_ctz(reached[i]), row = numbers[i] * BLOCK + offset;
        rows[count] = row;
        estimates[count] = sums[i][offset];
        count += !marked[row];
        i += !(reached[i] &= reached[i] - 1);
    }
    if (count) cut_count(&self->cut, estimates, count);
    searcher->candidates.count += count;
}

/* A row that also has a sparse term comes up here with too low an estimate. If even that makes the
 * cut, the row is a candidate already, so those are marked and passed over. */
ALWAYS_INLINE tfidf_status search_columns(pruner *self, block_adder add) {
    tfidf_searcher *searcher = self->searcher;
    const tfidf_bounded *terms = self->terms + self->sparse;
    size_t term_count = self->count - self->sparse, marked = searcher->candidates.count;
    for (size_t i = 0; i < marked; i++) searcher->by_row.items[searcher->candidates.items[i]] = 1;

    tfidf_status status = TFIDF_OK;
    size_t blocks = blocks_for(self->visit->segment->rows);
    for (size_t first = 0; first < blocks && terms->rest >= self->cut.value; first += BLOCK) {
        uint16_t bounds[BLOCK];
        uint32_t open = add(terms, term_count, true, first, self->cut.value, bounds);
        if (blocks - first < BLOCK) open &= (1u << (blocks - first)) - 1;
        if (!open) continue;
        if ((status = reserve(searcher, BLOCK * BLOCK)) != TFIDF_OK) break;
        search_blocks(self, first, open, add);
    }
    for (size_t i = 0; i < marked; i++) searcher->by_row.items[searcher->candidates.items[i]] = 0;
    return status;
}

ALWAYS_INLINE void drop_outdone(pruner *self) {
    tfidf_searcher *searcher = self->searcher;
    searcher->candidates.count =
        keep_reaching(searcher->candidates.items, searcher->estimates.items,
                      searcher->candidates.count, self->cut.value);
}

ALWAYS_INLINE tfidf_status search(pruner *self, block_adder add) {
    search_postings(self);
    drop_outdone(self);
    if (self->sparse == self->count || self->terms[self->sparse].rest < self->cut.value)
        return TFIDF_OK;
    TRY(search_columns(self, add));
    drop_outdone(self);
    return TFIDF_OK;
}

VECTOR_TARGET static tfidf_status search_vector(pruner *self) {
    return search(self, add_block_vector);
}

tfidf_status tfidf_prune(tfidf_searcher *searcher, const tfidf_visit *visit) {
    searcher->candidates.count = 0;
    TRY(RESERVE(searcher->bounded, searcher->query.terms.count + 1));
    pruner self; /* not cleared whole: the histogram is large */
    self.searcher = searcher;
    self.visit = visit;
    self.terms = searcher->bounded.items;
    self.sparse = self.count = 0;
    double unit = bound_terms(&self);
    if (!self.count) return TFIDF_OK;
    start_cut(&self, unit);
    size_t postings = choose_added(&self);
    TRY(reserve(searcher, MINIMUM(postings, visit->segment->rows) + 1));
    return tfidf_vectors ? search_vector(&self) : search(&self, add_block);
}
