/* The planner's nodes. A node is a key, or a branch over others. Each is kept once, under a number,
 * so that what is typed twice is looked for once. */
#ifndef TFIDF_PLANNER_H
#define TFIDF_PLANNER_H

#include "base/table.h"
#include "query/matcher.h"

typedef struct {
    tfidf_kind kind;
    bool negative;  /* a row may meet it by what it lacks */
    uint32_t times; /* for a step's own use; 0 between steps */
    int32_t place;  /* of a key, in the plan that is being written: one more than its number */
    double named, boosts; /* of a key that scores */
} tfidf_node;

typedef ARRAY(uint32_t) tfidf_node_list;

typedef struct {
    tfidf_spelling spelling;
    uint32_t node;
} tfidf_scoring_key;

struct tfidf_planner {
    tfidf_plan plan; /* first, so that a planner is its plan */
    tfidf_table table;
    ARRAY(tfidf_node) nodes;
    bool has_phrases;
    tfidf_decoder decoder;

    tfidf_node_list keys, asked; /* of the leaf in hand: as they were read, and those to look for */
    tfidf_node_list found;       /* a stack: the clauses that are not yet joined */
    tfidf_node_list wanted;      /* the leaves that are not excluded */
    tfidf_node_list parts;       /* for a step's own use */
    tfidf_node_list placed;      /* the keys that have a place */
    tfidf_bytes text;            /* for a step's own use, and at last the plan's keys */
    ARRAY(tfidf_scoring_key) scoring;
    ARRAY(tfidf_clause) clauses;
    ARRAY(double) bag;
};

static inline tfidf_status push(tfidf_node_list *list, uint32_t node) {
    TRY(RESERVE(*list, list->count + 1));
    list->items[list->count++] = node;
    return TFIDF_OK;
}

static inline tfidf_spelling key_of(const tfidf_planner *self, uint32_t node) {
    const tfidf_table *table = &self->table;
    return spelling_at(tfidf_table_bytes(table, node), tfidf_table_length(table, node));
}

/* Pushes a branch on `found`. */
tfidf_status tfidf_push_branch(tfidf_planner *self, tfidf_clause head, const uint32_t *inner,
                               size_t count);
/* Replaces what was found from `first` on with its ALL or ANY. */
tfidf_status tfidf_join_found(tfidf_planner *self, tfidf_kind kind, size_t first);
/* Appends a key to `text`, as a list has it. */
tfidf_status tfidf_spell_key(tfidf_planner *self, uint32_t node);

#endif
