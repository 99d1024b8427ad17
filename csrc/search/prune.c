/* MaxScore (Turtle and Flood, 1995), a term at a time. The weightier sparse terms are read
 * whole; each row that they reach is then completed by one further term at a time, while it can
 * still make the cut. Rows that have only dense terms are found a block at a time, past the blocks
 * whose peaks fall short. */
#include "search/pruner.h"

/* A sparse term that cannot make the cut without rarer ones is searched for their rows, instead of
 * read whole, if it has this many postings for each of theirs. */
#define SEARCH_FROM 8

/* Up to this many terms are read in turn, and searched for each other's rows. More are added up by
 * row, which is then quicker but takes two bytes for every row. */
#define MOST_IN_TURN 2

/* The terms that stay packed can add at most this share of what the weightiest can. A larger share
 * unpacks less, and leaves more candidates. */
#define PACKED_SHARE 0.4

/* With so many terms and so few rows, choosing a way costs more than estimating every block. */
#define MANY_TERMS 8
#define FEW_ROWS 16384

/* Rough costs, in what it takes to add one dense term to one block. */
#define WHOLE_BLOCK_COST 4 /* the rest of an exhaustive pass over a block */
#define POSTING_COST 3     /* following up a posting here, beside its dense terms */
#define DENSE_COST 400     /* a term's blocks that are read here before the cut is sharp */
#define UNCACHED_FACTOR 3  /* for a segment that does not stay in the CPU's cache */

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

/* Adds the terms from `term` on to at most BATCH rows, and keeps those in the cut. */
ALWAYS_INLINE size_t complete(const pruner *self, const tfidf_bounded *term,
                              uint32_t *restrict rows, uint16_t *restrict estimates, size_t count) {
    count = keep_allowed(self, rows, estimates, count);
    for (; count && term < self->terms + self->count; term++) {
        uint32_t most = term->most;
        if (term->postings->presence) {
            add_dense(term, rows, estimates, count);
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

/* Keeps those of at most BATCH rows that have none of the sparse terms before `end`. */
ALWAYS_INLINE size_t keep_new(const pruner *self, const tfidf_bounded *end, uint32_t *restrict rows,
                              uint16_t *restrict estimates, size_t count) {
    for (const tfidf_bounded *term = self->terms; count && term < end; term++) {
        uint32_t places[BATCH], postings[BATCH];
        size_t found = find_holders(term->postings, rows, count, places, postings);
        for (size_t i = 0; i < found; i++) estimates[places[i]] = 0;
        if (found) count = keep_reaching(rows, estimates, count, 1);
    }
    return count;
}

/* These two make candidates of the rows that have an added term. There is room for all of them.
 * A row that is still to be met has none of the earlier terms. */

ALWAYS_INLINE void search_in_turn(pruner *self) {
    tfidf_searcher *searcher = self->searcher;
    for (const tfidf_bounded *term = self->terms; term < self->terms + self->added; term++) {
        const tfidf_postings *postings = term->postings;
        for (size_t at = 0; at < postings->df && term->rest >= self->cut.value; at += BATCH) {
            uint32_t *restrict rows = searcher->candidates.items + searcher->candidates.count;
            uint16_t *restrict estimates = searcher->estimates.items + searcher->candidates.count;
            size_t count = take_postings(term, at, needed_before(self, term + 1), rows, estimates);
            count = complete(self, term + 1, rows, estimates, count);
            count = keep_new(self, term, rows, estimates, count);
            cut_count(&self->cut, estimates, count);
            searcher->candidates.count += count;
        }
    }
}

ALWAYS_INLINE void search_sums(pruner *self) {
    tfidf_searcher *searcher = self->searcher;
    uint16_t *restrict sums = searcher->by_row.items;
    const tfidf_bounded *end = self->terms + self->added;
    add_postings(self, self->added);
    for (const tfidf_bounded *term = self->terms; term < end; term++) {
        const uint32_t *holders = term->postings->rows;
        size_t at = 0, df = term->postings->df;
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
            count = complete(self, end, rows, estimates, count);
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
        if (!cut) rows &= holders_in(terms, term_count, block); /* a sum of 0 makes the cut */
        rows &= add(terms, term_count, false, block * BLOCK, cut, NULL, sums[found]);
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
ALWAYS_INLINE tfidf_status search_dense(pruner *self, block_adder add) {
    tfidf_searcher *searcher = self->searcher;
    const tfidf_bounded *terms = self->terms + self->sparse;
    size_t term_count = self->count - self->sparse, marked = searcher->candidates.count;
    for (size_t i = 0; i < marked; i++) searcher->by_row.items[searcher->candidates.items[i]] = 1;

    tfidf_status status = TFIDF_OK;
    size_t blocks = blocks_for(self->visit->segment->rows);
    for (size_t first = 0; first < blocks && terms->rest >= self->cut.value; first += BLOCK) {
        uint16_t bounds[BLOCK];
        uint32_t open = add(terms, term_count, true, first, self->cut.value, NULL, bounds);
        if (blocks - first < BLOCK) open &= (1u << (blocks - first)) - 1;
        if (!open) continue;
        if ((status = reserve(searcher, BLOCK * BLOCK)) != TFIDF_OK) break;
        search_blocks(self, first, open, add);
    }
    for (size_t i = 0; i < marked; i++) searcher->by_row.items[searcher->candidates.items[i]] = 0;
    return status;
}

ALWAYS_INLINE tfidf_status search(pruner *self, block_adder add) {
    if (self->added <= MOST_IN_TURN) {
        search_in_turn(self);
    } else {
        TRY(tfidf_cover_rows(self->searcher, self->visit->segment->rows));
        search_sums(self);
    }
    drop_outdone(self);
    if (self->sparse == self->count || self->terms[self->sparse].rest < self->cut.value)
        return TFIDF_OK;
    TRY(tfidf_cover_rows(self->searcher, self->visit->segment->rows));
    TRY(search_dense(self, add));
    drop_outdone(self);
    return TFIDF_OK;
}

VECTOR_TARGET static tfidf_status search_vector(pruner *self) {
    return search(self, add_block_vector);
}

static bool is_quicker_whole(const pruner *self, size_t added_postings) {
    size_t dense = self->count - self->sparse, postings = 0;
    for (size_t i = 0; i < self->sparse; i++) postings += self->terms[i].postings->df;
    size_t whole = blocks_for(self->visit->segment->rows) * (dense + WHOLE_BLOCK_COST) + postings;
    if (self->visit->segment->rows > MOST_IN_COLUMN) whole *= UNCACHED_FACTOR;
    return whole < added_postings * (dense + POSTING_COST) + dense * DENSE_COST;
}

static tfidf_status prune(pruner *self, tfidf_searcher *searcher, const tfidf_visit *visit) {
    bool whole = searcher->query.terms.count >= MANY_TERMS && visit->segment->rows <= FEW_ROWS;
    TRY(tfidf_pruner_start(self, searcher, visit, whole ? EVERY_BLOCK : ROWS_WITH_ANY));
    if (!self->count) return TFIDF_OK;
    if (whole) return tfidf_estimate_all(self);
    size_t postings = choose_added(self);
    if (is_quicker_whole(self, postings)) return tfidf_estimate_all(self);
    TRY(reserve(searcher, MINIMUM(postings, visit->segment->rows) + BATCH));
    return tfidf_vectors ? search_vector(self) : search(self, add_block);
}

static inline double most_of(const tfidf_searcher *searcher, const tfidf_visit *visit, size_t term) {
    const tfidf_postings *postings = visit->postings[term];
    return postings ? share_of(searcher->query.terms.items + term, postings->top) : 0;
}

/* Unpacks terms until those left can add at most `budget` together, and gives their postings. */
static tfidf_status unpack_weighty(tfidf_searcher *searcher, const tfidf_visit *visit, double budget,
                                   size_t *left) {
    for (double limit = budget;; limit *= 0.8) {
        double sum = *left = 0;
        for (size_t i = 0; i < searcher->query.terms.count; i++) {
            double most = most_of(searcher, visit, i);
            if (most >= limit) TRY(unpack(searcher, visit, visit->postings + i));
            if (is_packed(visit->postings[i])) sum += most, *left += visit->postings[i]->df;
        }
        if (!(sum > budget)) return TFIDF_OK;
    }
}

/* Light terms may stay packed, to be asked only about the candidates. That holds if the cut rules
 * out every row that has nothing else, and pays if the candidates are few. */
tfidf_status tfidf_prune(tfidf_searcher *searcher, const tfidf_visit *visit) {
    size_t packed = 0;
    if (catch_up(searcher, visit)) {
        double weightiest = 0;
        for (size_t i = 0; i < searcher->query.terms.count; i++)
            weightiest = MAXIMUM(weightiest, most_of(searcher, visit, i));
        TRY(unpack_weighty(searcher, visit, PACKED_SHARE * weightiest, &packed));
    }
    pruner self;
    TRY(prune(&self, searcher, visit));
    if (!packed || (self.cut.value && searcher->candidates.count * SEARCH_FROM < packed))
        return TFIDF_OK;
    TRY(unpack_weighty(searcher, visit, 0, &packed));
    return prune(&self, searcher, visit);
}
