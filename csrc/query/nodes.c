/* Making the planner's nodes, and writing one out as a plan. */
#include <stdlib.h>

#include "query/planner.h"

/* A branch, as the table has it. No key starts as it does. */
typedef struct __attribute__((packed, may_alias)) {
    uint32_t mark;
    int32_t kind, window, field;
    uint32_t inner[];
} branch;

static const branch *branch_of(const tfidf_planner *self, uint32_t node) {
    return (const branch *)tfidf_table_bytes(&self->table, node);
}

static size_t count_inner(const tfidf_planner *self, uint32_t node) {
    return (tfidf_table_length(&self->table, node) - sizeof(branch)) / sizeof node;
}

static tfidf_status push_node(tfidf_planner *self, tfidf_node_list *list, const void *bytes,
                              size_t size, tfidf_node fresh) {
    uint32_t node;
    if (size > INT32_MAX) return TFIDF_TOO_LARGE;
    TRY(RESERVE(self->nodes, self->nodes.count + 1));
    TRY(tfidf_table_add_spans(&self->table, bytes, &(tfidf_span){0, (uint32_t)size}, 1, &node));
    if (node == self->nodes.count) self->nodes.items[self->nodes.count++] = fresh;
    return push(list, node);
}

tfidf_status tfidf_planner_take(tfidf_planner *self, const char *keys, uint64_t size) {
    for (const char *end = keys + size; keys < end;) {
        tfidf_spelling key = next_key(&keys, end);
        TRY(push_node(self, &self->keys, key.bytes, key.length, (tfidf_node){.kind = TFIDF_TERM}));
    }
    return TFIDF_OK;
}

tfidf_status tfidf_push_branch(tfidf_planner *self, tfidf_clause head, const uint32_t *inner,
                               size_t count) {
    size_t size = sizeof(branch) + count * sizeof *inner, negative = 0;
    TRY(RESERVE(self->text, size + TFIDF_PADDING));
    branch *made = (branch *)self->text.items;
    *made = (branch){UINT32_MAX, head.kind, head.window, head.field};
    for (size_t i = 0; i < count; i++) {
        made->inner[i] = inner[i];
        negative += self->nodes.items[inner[i]].negative;
    }
    tfidf_node fresh = {.kind = head.kind, .negative = head.kind == TFIDF_NOT || negative > 0};
    if (head.kind == TFIDF_ALL) fresh.negative = negative == count;
    return push_node(self, &self->found, made, size, fresh);
}

/* Lists in `parts` the distinct nodes that some amount to, inside an ALL or ANY. */
static tfidf_status list_parts(tfidf_planner *self, tfidf_kind kind, const uint32_t *nodes,
                               size_t count) {
    tfidf_node_list *parts = &self->parts;
    parts->count = 0;
    for (size_t i = 0; i < count; i++) {
        bool opens = self->nodes.items[nodes[i]].kind == kind;
        for (size_t at = 0; at < (opens ? count_inner(self, nodes[i]) : 1); at++) {
            uint32_t part = opens ? branch_of(self, nodes[i])->inner[at] : nodes[i];
            if (!self->nodes.items[part].times++) TRY(push(parts, part));
        }
    }
    for (size_t i = 0; i < parts->count; i++) self->nodes.items[parts->items[i]].times = 0;
    return TFIDF_OK;
}

tfidf_status tfidf_join_found(tfidf_planner *self, tfidf_kind kind, size_t first) {
    if (self->found.count == first + 1) return TFIDF_OK;
    TRY(list_parts(self, kind, self->found.items + first, self->found.count - first));
    self->found.count = first;
    if (self->parts.count == 1) return push(&self->found, *self->parts.items);
    tfidf_clause head = {.kind = kind};
    return tfidf_push_branch(self, head, self->parts.items, self->parts.count);
}

tfidf_status tfidf_spell_key(tfidf_planner *self, uint32_t node) {
    tfidf_spelling key = key_of(self, node);
    TRY(append_padded(&self->text, key.bytes, key.length + 1));
    self->text.items[self->text.count - 1] = TFIDF_KEY_END;
    return TFIDF_OK;
}

/* Gives a key its place in the plan's list, unless it has one. */
static tfidf_status place_key(tfidf_planner *self, uint32_t node) {
    if (self->nodes.items[node].place) return TFIDF_OK;
    TRY(push(&self->placed, node));
    self->nodes.items[node].place = (int32_t)self->placed.count;
    return tfidf_spell_key(self, node);
}

static tfidf_status write_clause(tfidf_planner *self, uint32_t node) {
    size_t first = self->clauses.count;
    tfidf_node *nodes = self->nodes.items;
    TRY(RESERVE(self->clauses, first + 1));
    self->clauses.count++;
    if (nodes[node].kind == TFIDF_TERM) {
        TRY(place_key(self, node));
        int32_t key = nodes[node].place - 1, times = (int32_t)nodes[node].times;
        self->clauses.items[first] = (tfidf_clause){TFIDF_TERM, 1, {key}, {times}};
        nodes[node].times = 0;
        return TFIDF_OK;
    }
    const branch *outer = branch_of(self, node);
    size_t count = count_inner(self, node);
    bool near = outer->kind == TFIDF_NEAR; /* which has each term once, and how often it wants it */
    for (size_t i = 0; near && i < count; i++) nodes[outer->inner[i]].times++;
    for (size_t i = 0; i < count; i++)
        if (!near || nodes[outer->inner[i]].times) TRY(write_clause(self, outer->inner[i]));
    int32_t size = (int32_t)(self->clauses.count - first);
    self->clauses.items[first] = (tfidf_clause){outer->kind, size, {outer->window}, {outer->field}};
    return TFIDF_OK;
}

static int compare_scoring(const void *a, const void *b) {
    return compare_spellings(((const tfidf_scoring_key *)a)->spelling,
                             ((const tfidf_scoring_key *)b)->spelling);
}

static tfidf_status write_bag(tfidf_planner *self) {
    TRY(RESERVE(self->scoring, self->nodes.count + 1));
    TRY(RESERVE(self->bag, 2 * self->nodes.count));
    tfidf_scoring_key *scoring = self->scoring.items;
    size_t count = 0;
    for (uint32_t node = 0; node < self->nodes.count; node++)
        if (self->nodes.items[node].named)
            scoring[count++] = (tfidf_scoring_key){key_of(self, node), node};
    qsort(scoring, count, sizeof *scoring, compare_scoring);
    for (size_t i = 0; i < count; i++) {
        TRY(place_key(self, scoring[i].node));
        self->bag.items[2 * i] = self->nodes.items[scoring[i].node].named;
        self->bag.items[2 * i + 1] = self->nodes.items[scoring[i].node].boosts;
    }
    return TFIDF_OK;
}

/* Whether a clause says no more than that a hit has some term that scores, as ranking sees to. */
static bool is_any_of_bag(const tfidf_planner *self, uint32_t node) {
    size_t held = self->nodes.items[node].named > 0;
    bool any = self->nodes.items[node].kind == TFIDF_ANY;
    for (size_t i = 0; any && i < count_inner(self, node); i++)
        held += self->nodes.items[branch_of(self, node)->inner[i]].named > 0;
    return held == self->plan.scoring;
}

tfidf_status tfidf_planner_write(tfidf_planner *self, uint32_t node, bool ranking) {
    for (size_t i = 0; i < self->placed.count; i++)
        self->nodes.items[self->placed.items[i]].place = 0;
    self->text.count = self->placed.count = 0;
    if (ranking) TRY(write_bag(self));
    self->plan.scoring = self->placed.count;
    TRY(RESERVE(self->clauses, 1));
    self->clauses.count = 1;
    TRY(list_parts(self, TFIDF_ALL, &node, 1));
    for (size_t i = 0; i < self->parts.count; i++)
        if (!ranking || self->has_phrases || !is_any_of_bag(self, self->parts.items[i]))
            TRY(write_clause(self, self->parts.items[i]));
    *self->clauses.items = (tfidf_clause){.kind = TFIDF_ALL, .size = (int32_t)self->clauses.count};
    self->plan.keys = (const char *)self->text.items;
    self->plan.size = self->text.count;
    self->plan.clauses = (const int32_t *)self->clauses.items;
    self->plan.bag = self->bag.items;
    size_t listed = self->keys.capacity + self->found.capacity + self->wanted.capacity;
    self->plan.held = self->text.capacity + self->table.bytes.capacity + listed * sizeof node +
                      self->nodes.capacity * sizeof(tfidf_node);
    return TFIDF_OK;
}

tfidf_planner *tfidf_planner_new(uint64_t seed) {
    tfidf_planner *self = tfidf_alloc_zeroed(1, sizeof *self);
    if (self) tfidf_table_init(&self->table, seed);
    return self;
}

void tfidf_planner_free(tfidf_planner *self) {
    if (!self) return;
    tfidf_table_release(&self->table);
    tfidf_decoder_release(&self->decoder);
    void *blocks[] = {self->nodes.items,   self->keys.items,   self->asked.items,
                      self->found.items,   self->wanted.items, self->parts.items,
                      self->placed.items,  self->text.items,   self->scoring.items,
                      self->clauses.items, self->bag.items,    self};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) tfidf_free(blocks[i]);
}
