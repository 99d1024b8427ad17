/* Boolean trees, as operations on bitmaps. */
#include "query/matcher.h"

/* How a phrase is taken. Without positions it is too wide, or inside a NOT, too narrow. */
typedef enum { TOO_NARROW = -1, EXACT, TOO_WIDE } precision;

static tfidf_status add(tfidf_matcher *self, const tfidf_clause *clause, precision wanted,
                        const uint32_t *within, uint32_t *into);

tfidf_status tfidf_add_holders(tfidf_matcher *self, const tfidf_postings *term,
                               const uint32_t *restrict within, uint32_t *restrict into) {
    if (!term) return TFIDF_OK;
    if (term->packed)
        TRY(tfidf_postings_unpack(&self->searcher->decoder, self->snapshot, self->segment, &term));
    const tfidf_presence *presence = term->presence;
    const uint32_t *holders = term->rows;
    size_t df = term->df, rows = self->segment->rows;
    if (presence && within)
        for (size_t i = 0; i < blocks_for(rows); i++) into[i] |= presence[i].rows & within[i];
    else if (presence)
        for (size_t i = 0; i < blocks_for(rows); i++) into[i] |= presence[i].rows;
    else if (!within) add_rows(into, holders, df);
    else
        for (size_t i = 0; i < df; i++)
            into[holders[i] / BLOCK] |= within[holders[i] / BLOCK] & 1u << holders[i] % BLOCK;
    return TFIDF_OK;
}

/* Appends to `required` a term, or the terms of a phrase. */
static tfidf_status require(tfidf_matcher *self, const tfidf_clause *clause) {
    TRY(RESERVE(self->required, self->required.count + (size_t)clause->size));
    for (const tfidf_clause *term = clause + is_phrase(clause); term < clause + clause->size;
         term++)
        self->required.items[self->required.count++] = self->postings.items[term->key];
    return TFIDF_OK;
}

/* Finds the rows that have every required term: in the searcher's candidates, or else `within`. */
static tfidf_status intersect(tfidf_matcher *self, const uint32_t **within, bool *listed) {
    tfidf_visit visit = {.snapshot = self->snapshot, .segment = self->segment, .allowed = *within};
    TRY(tfidf_intersect(self->searcher, &visit, self->required.items, self->required.count,
                        listed));
    *within = visit.allowed;
    return TFIDF_OK;
}

static tfidf_status add_phrase(tfidf_matcher *self, const tfidf_clause *phrase, precision wanted,
                               const uint32_t *within, uint32_t *into) {
    if (wanted == TOO_NARROW) return TFIDF_OK;
    tfidf_searcher *searcher = self->searcher;
    size_t rows = self->segment->rows;
    bool listed;
    self->required.count = 0;
    TRY(require(self, phrase));
    TRY(intersect(self, &within, &listed));
    if (!listed && wanted == TOO_WIDE) {
        for (size_t i = 0; i < blocks_for(rows); i++) into[i] |= within[i];
        return TFIDF_OK;
    }
    size_t count = listed ? searcher->candidates.count : tfidf_bitmap_count(within, rows);
    TRY(RESERVE(searcher->candidates, count + LISTING_SLACK));
    if (!listed) tfidf_bitmap_list(within, rows, &(size_t){0}, searcher->candidates.items, count);
    uint32_t *found = searcher->candidates.items;
    if (wanted == EXACT) {
        size_t unknown = 0; /* a row that an earlier clause has added needs no check */
        for (size_t i = 0; i < count; i++) unknown += !has_row(into, found[unknown] = found[i]);
        count = unknown;
        TRY(tfidf_check_phrase(self, phrase, found, &count));
    }
    add_rows(into, found, count);
    return TFIDF_OK;
}

/* Replaces `*within` with a new bitmap of its rows that meet a clause, which `*owned` then holds.
 */
static tfidf_status narrow(tfidf_matcher *self, const tfidf_clause *clause, precision wanted,
                           const uint32_t **within, uint32_t **owned) {
    uint32_t *met = new_bitmap(self->segment->rows);
    if (!met) return TFIDF_NO_MEMORY;
    tfidf_status status = add(self, clause, wanted, *within, met);
    tfidf_free(*owned);
    *within = *owned = met;
    return status;
}

static tfidf_status add_all(tfidf_matcher *self, const tfidf_clause *all, precision wanted,
                            const uint32_t *within, uint32_t *into) {
    uint32_t *met = NULL;
    tfidf_status status = TFIDF_OK;
    FOR_EACH_INNER(inner, all) {
        bool last = inner + inner->size == all + all->size;
        status = last ? add(self, inner, wanted, within, into)
                      : narrow(self, inner, wanted, &within, &met);
        if (status != TFIDF_OK) break;
    }
    tfidf_free(met);
    return status;
}

static tfidf_status add_others(tfidf_matcher *self, const tfidf_clause *clause, precision wanted,
                               const uint32_t *within, uint32_t *into) {
    size_t rows = self->segment->rows;
    uint32_t *met = new_bitmap(rows);
    if (!met) return TFIDF_NO_MEMORY;
    tfidf_status status = add(self, clause, -wanted, within, met);
    for (size_t i = 0; i < blocks_for(rows); i++)
        into[i] |= (within ? within[i] : UINT32_MAX) & ~met[i];
    if (rows % BLOCK) into[rows / BLOCK] &= (1u << rows % BLOCK) - 1;
    tfidf_free(met);
    return status;
}

/* Adds the rows of `within` (NULL: all) that meet a clause. */
static tfidf_status add(tfidf_matcher *self, const tfidf_clause *clause, precision wanted,
                        const uint32_t *within, uint32_t *into) {
    switch (clause->kind) {
    case TFIDF_TERM: return tfidf_add_holders(self, self->postings.items[clause->key], within, into);
    case TFIDF_ANY:
        FOR_EACH_INNER(inner, clause) TRY(add(self, inner, wanted, within, into));
        return TFIDF_OK;
    case TFIDF_ALL: return add_all(self, clause, wanted, within, into);
    case TFIDF_NOT: return add_others(self, clause + 1, wanted, within, into);
    default: return add_phrase(self, clause, wanted, within, into);
    }
}

static inline bool is_leaf(const tfidf_clause *clause) {
    return clause->kind == TFIDF_TERM || is_phrase(clause);
}

/* Finds the postings of the keys from `first` on, and forgets the last segment's selection. */
static tfidf_status turn_to(tfidf_matcher *self, const tfidf_segment *segment, size_t first) {
    self->segment = segment;
    tfidf_decoder_forget(&self->searcher->decoder);
    tfidf_free(self->own_bitmap);
    self->own_bitmap = NULL;
    TRY(RESERVE(self->postings, self->keys.count));
    for (size_t i = first; i < self->keys.count; i++)
        TRY(find_postings(&self->searcher->decoder, self->snapshot, segment, self->keys.items[i],
                          self->postings.items + i));
    return TFIDF_OK;
}

tfidf_status tfidf_select(tfidf_matcher *self, const tfidf_segment *segment,
                          const uint32_t *allowed) {
    tfidf_searcher *searcher = self->searcher;
    TRY(turn_to(self, segment, 0));
    self->bitmap = allowed;
    self->is_listed = false;
    FOR_EACH_INNER(inner, self->root)
        if (!is_leaf(inner)) TRY(narrow(self, inner, TOO_WIDE, &self->bitmap, &self->own_bitmap));

    self->required.count = 0;
    FOR_EACH_INNER(inner, self->root)
        if (is_leaf(inner)) TRY(require(self, inner));
    if (!self->required.count) return TFIDF_OK;
    TRY(intersect(self, &self->bitmap, &self->is_listed));
    tfidf_free(self->own_bitmap);
    self->own_bitmap = NULL;
    if (!self->is_listed)
        return tfidf_own_selection(self); /* the searcher will use its own again */
    size_t count = self->listed.count = searcher->candidates.count;
    TRY(RESERVE(self->listed, count + 1));
    if (count) memcpy(self->listed.items, searcher->candidates.items, count * sizeof(uint32_t));
    return TFIDF_OK;
}

tfidf_status tfidf_own_selection(tfidf_matcher *self) {
    if (self->own_bitmap) return TFIDF_OK;
    if (!(self->own_bitmap = new_bitmap(self->segment->rows))) return TFIDF_NO_MEMORY;
    if (self->is_listed) add_rows(self->own_bitmap, self->listed.items, self->listed.count);
    else tfidf_bitmap_copy(self->own_bitmap, self->bitmap, self->segment->rows);
    self->bitmap = self->own_bitmap;
    self->is_listed = false;
    return TFIDF_OK;
}

static tfidf_status check_tree(tfidf_matcher *self, const tfidf_clause *clause,
                               tfidf_row_list *rows) {
    uint32_t *met = new_bitmap(self->segment->rows);
    if (!met) return TFIDF_NO_MEMORY;
    add_rows(met, rows->items, rows->count);
    tfidf_status status = narrow(self, clause, EXACT, &(const uint32_t *){met}, &met);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (has_row(met, rows->items[i])) rows->items[kept++] = rows->items[i];
    rows->count = kept;
    tfidf_free(met);
    return status;
}

tfidf_status tfidf_check_rows(tfidf_matcher *self, tfidf_row_list *rows) {
    FOR_EACH_INNER(inner, self->root) {
        if (!rows->count) break;
        if (is_phrase(inner)) TRY(tfidf_check_phrase(self, inner, rows->items, &rows->count));
        else if (needs_positions(inner)) TRY(check_tree(self, inner, rows));
    }
    return TFIDF_OK;
}

tfidf_status tfidf_next_batch(tfidf_matcher *self, const uint32_t *bitmap, size_t *next,
                              size_t least) {
    least = MINIMUM(least, self->segment->rows);
    TRY(RESERVE(self->batch, least + LISTING_SLACK));
    self->batch.count =
        tfidf_bitmap_list(bitmap, self->segment->rows, next, self->batch.items, least);
    return TFIDF_OK;
}

/* The first key is the one to make, and the others are the terms. */
static tfidf_status merge_in_field(tfidf_matcher *self, const tfidf_segment *segment,
                                   int32_t field) {
    tfidf_decoder *decoder = &self->searcher->decoder;
    if (cache_find(self->snapshot->cache, segment->stamp, *self->keys.items)) return TFIDF_OK;
    TRY(turn_to(self, segment, 1));
    if (!(self->own_bitmap = new_bitmap(segment->rows))) return TFIDF_NO_MEMORY;
    for (size_t key = 1; key < self->keys.count; key++) {
        tfidf_clause phrase[] = {{TFIDF_PHRASE, 2, {0}, {field}},
                                 {TFIDF_TERM, 1, {(int32_t)key}, {0}}};
        TRY(add_phrase(self, phrase, EXACT, NULL, self->own_bitmap));
    }
    size_t count = tfidf_bitmap_count(self->own_bitmap, segment->rows);
    TRY(RESERVE(decoder->rows, count + LISTING_SLACK));
    TRY(RESERVE(decoder->counts, count + 1));
    decoder->rows.count = tfidf_bitmap_list(self->own_bitmap, segment->rows, &(size_t){0},
                                            decoder->rows.items, count);
    for (size_t i = 0; i < count; i++) decoder->counts.items[i] = 1;
    return tfidf_postings_make(decoder, self->snapshot, segment, *self->keys.items);
}

tfidf_status tfidf_merge_in_field(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                                  const char *keys, uint64_t size, int32_t field) {
    tfidf_matcher self;
    tfidf_status status =
        tfidf_matcher_start(&self, searcher, snapshot, &(tfidf_plan){.keys = keys, .size = size});
    for (size_t i = 0; i < snapshot->segment_count && status == TFIDF_OK; i++)
        status = merge_in_field(&self, snapshot->segments + i, field);
    tfidf_matcher_release(&self);
    return status;
}

tfidf_status tfidf_matcher_start(tfidf_matcher *self, tfidf_searcher *searcher,
                                 const tfidf_snapshot *snapshot, const tfidf_plan *plan) {
    const tfidf_clause *root = (const tfidf_clause *)plan->clauses;
    *self = (tfidf_matcher){.searcher = searcher, .snapshot = snapshot, .root = root};
    return split_keys(plan->keys, plan->size, &self->keys);
}

void tfidf_matcher_release(tfidf_matcher *self) {
    tfidf_decoder_forget(&self->searcher->decoder);
    void *blocks[] = {
        self->keys.items,      self->postings.items, self->listed.items,
        self->own_bitmap,      self->required.items, self->phrase.items,
        self->positions.items, self->batch.items,    self->other_top.best.items,
    };
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) tfidf_free(blocks[i]);
}
