/* From a query's tree to what an index runs: a filter, and a bag of weighted terms. */
#include "count/counter.h"
#include "query/planner.h"

#define BETWEEN_TEXTS 0xF8 /* any byte that UTF-8 never holds */

/* What the clauses around one say about it. */
typedef struct {
    bool require_all;
    bool strict; /* text that splits is a phrase */
    bool excluded;
    bool alone; /* it is the whole query */
    int32_t field;
    double boost;
} context;

typedef struct {
    tfidf_planner *planner;
    const tfidf_snapshot *snapshot;
    tfidf_counter *counter;
    const wchar_t *text;
    int options;
    bool (*ask)(void *, tfidf_plan_question *);
    void *caller;
    context around; /* the leaf in hand */
    tfidf_plan_question question;
} reader;

/* Asks about a text, and the keys from `first` up to `end`. The answer is appended to the keys. */
static tfidf_status ask_about(reader *self, tfidf_plan_topic topic, tfidf_span text, int32_t number,
                              size_t first, size_t end) {
    tfidf_planner *planner = self->planner;
    planner->text.count = 0;
    while (first < end) TRY(tfidf_spell_key(planner, planner->keys.items[first++]));
    tfidf_plan_question *question = &self->question;
    *question = (tfidf_plan_question){.topic = topic,
                                      .start = text.start,
                                      .end = text.end,
                                      .number = number,
                                      .field = self->around.field,
                                      .excluded = self->around.excluded,
                                      .alone = self->around.alone,
                                      .keys = (const char *)planner->text.items,
                                      .size = planner->text.count};
    if (planner->found.count) {
        question->node = planner->found.items[planner->found.count - 1];
        question->is_term = planner->nodes.items[question->node].kind == TFIDF_TERM;
    }
    return self->ask(self->caller, question) ? TFIDF_OK : TFIDF_DAMAGED;
}

static tfidf_status ask(reader *self, tfidf_plan_topic topic, tfidf_span text, int32_t number) {
    return ask_about(self, topic, text, number, 0, 0);
}

/* Makes a text's terms the keys. */
static tfidf_status read_terms(reader *self, tfidf_span text, int options, bool *overlapping) {
    tfidf_planner *planner = self->planner;
    planner->keys.count = 0;
    if (self->options & TFIDF_CALLER_READS) {
        TRY(ask(self, TFIDF_PLAN_TERMS, text, options));
        *overlapping = self->question.number;
        return TFIDF_OK;
    }
    tfidf_source source = {self->text + text.start, text.end - text.start, TFIDF_UTF32};
    TRY(RESERVE(planner->text, tfidf_gather_room(&source, 1)));
    size_t size = tfidf_gather(&source, 1, BETWEEN_TEXTS, false, planner->text.items);
    const char *utf8 = (const char *)planner->text.items;
    TRY(tfidf_counter_start(self->counter, NULL, options));
    tfidf_status status;
    while ((status = tfidf_counter_add(self->counter, utf8, size, BETWEEN_TEXTS, 1))) {
        if (status != TFIDF_ASKING) return status;
        TRY(ask(self, TFIDF_PLAN_MEMOS, text, 0));
    }
    tfidf_key_list listed = tfidf_list_keys(self->counter);
    status = listed.status ? listed.status : tfidf_planner_take(planner, listed.keys, listed.size);
    tfidf_free(listed.keys);
    *overlapping = listed.overlapping;
    return status;
}

static bool has_weight(const tfidf_planner *planner, uint32_t key) {
    return compare_spellings(key_of(planner, key), first_weightless()) < 0;
}

/* Appends a phrase's terms with weight to `asked`. The keys become its variants, of one length. */
static tfidf_status read_phrase(reader *self, tfidf_span text, int32_t slop, size_t *length) {
    tfidf_planner *planner = self->planner;
    const tfidf_rules *rules = &self->counter->analyzer.work.rules;
    bool overlapping;
    if (rules->grams > TFIDF_SHINGLES) TRY(ask(self, TFIDF_PLAN_POSITIONS, text, true));
    TRY(read_terms(self, text, TFIDF_LIST | TFIDF_LIST_POSITIONS, &overlapping));
    *length = planner->keys.count;
    for (size_t i = 0; i < *length; i++)
        if (has_weight(planner, planner->keys.items[i]))
            TRY(push(&planner->asked, planner->keys.items[i]));
    if (!overlapping && !rules->stop_phrases) return TFIDF_OK;
    planner->keys.count = 0;
    TRY(ask(self, TFIDF_PLAN_PHRASE, text, slop));
    *length = (size_t)self->question.number;
    return TFIDF_OK;
}

static void score_for(reader *self, const uint32_t *keys, size_t count) {
    for (size_t i = 0; i < count && !self->around.excluded; i++) {
        self->planner->nodes.items[keys[i]].named++;
        self->planner->nodes.items[keys[i]].boosts += self->around.boost;
    }
}

static tfidf_status need_positions(reader *self, tfidf_span text, bool for_phrase) {
    self->planner->has_phrases = true;
    if (!(self->options & TFIDF_NO_POSITIONS)) return TFIDF_OK;
    return ask(self, TFIDF_PLAN_POSITIONS, text, for_phrase);
}

/* Notes that what was found last stands for some of the keys. */
static tfidf_status note_leaf(reader *self, size_t first, size_t length, int32_t slop) {
    tfidf_node_list *found = &self->planner->found;
    if (!self->around.excluded) TRY(push(&self->planner->wanted, found->items[found->count - 1]));
    if (!(self->options & TFIDF_TELL_LEAVES)) return TFIDF_OK;
    return ask_about(self, TFIDF_PLAN_LEAF, (tfidf_span){0}, slop, first, first + length);
}

static tfidf_status add_placed(reader *self, size_t first, size_t length, int32_t slop) {
    tfidf_clause head = {TFIDF_PHRASE, .field = self->around.field};
    if (slop != TFIDF_IN_ORDER) head.kind = TFIDF_NEAR, head.window = (int32_t)length + slop;
    return tfidf_push_branch(self->planner, head, self->planner->keys.items + first, length);
}

/* Adds one of the keys. */
static tfidf_status add_term(reader *self, size_t at) {
    tfidf_planner *planner = self->planner;
    uint32_t key = planner->keys.items[at];
    bool in_field = self->around.field != TFIDF_ANY_FIELD;
    if (in_field) TRY(need_positions(self, (tfidf_span){0}, false));
    if (!in_field) {
        TRY(push(&planner->found, key));
    } else if (key_of(planner, key).prefix >> 56 == TFIDF_MERGED) { /* which has no positions */
        TRY(ask_about(self, TFIDF_PLAN_IN_FIELD, (tfidf_span){0}, 0, at, at + 1));
        TRY(push(&planner->found, planner->keys.items[--planner->keys.count]));
    } else {
        TRY(add_placed(self, at, 1, TFIDF_IN_ORDER));
    }
    return note_leaf(self, at, 1, TFIDF_IN_ORDER);
}

/* Adds the phrase that was read last. */
static tfidf_status add_variants(reader *self, tfidf_span text, size_t length, int32_t slop) {
    tfidf_planner *planner = self->planner;
    size_t count = planner->keys.count, first = planner->found.count;
    const uint32_t *keys = planner->keys.items;
    if (count == 1 && has_weight(planner, *keys)) return add_term(self, 0);
    TRY(need_positions(self, text, true));
    for (size_t at = 0; at < count; at += length) {
        bool scores = false;
        for (size_t i = at; i < at + length; i++) scores |= has_weight(planner, keys[i]);
        planner->plan.may_score_nothing |= !scores && !self->around.excluded;
        TRY(add_placed(self, at, length, slop));
    }
    TRY(tfidf_join_found(planner, TFIDF_ANY, first));
    for (size_t at = 0; at < count; at += length) TRY(note_leaf(self, at, length, slop));
    return TFIDF_OK;
}

static tfidf_status add_phrase(reader *self, tfidf_span text, int32_t slop) {
    size_t length;
    self->planner->asked.count = 0;
    TRY(read_phrase(self, text, slop, &length));
    score_for(self, self->planner->asked.items, self->planner->asked.count);
    return length ? add_variants(self, text, length, slop) : TFIDF_OK;
}

/* Adds each piece between spaces that splits as a phrase, and asks for the others' terms. */
static tfidf_status add_pieces(reader *self, tfidf_span text) {
    for (tfidf_span piece = {text.start, text.start}; piece.end < text.end; piece.end++) {
        piece.start = piece.end;
        while (piece.end < text.end && !tfidf_is_space(self->text[piece.end])) piece.end++;
        size_t asked = self->planner->asked.count, length = 0;
        if (piece.end > piece.start) TRY(read_phrase(self, piece, TFIDF_IN_ORDER, &length));
        if (length < 2) continue;
        self->planner->asked.count = asked;
        TRY(add_variants(self, piece, length, TFIDF_IN_ORDER));
    }
    return TFIDF_OK;
}

static bool may_have_pairs(const reader *self, tfidf_span text) {
    while (text.start < text.end && self->text[text.start] < 128) text.start++;
    return text.start < text.end || self->options & TFIDF_CALLER_READS;
}

static tfidf_status is_in_index(reader *self, tfidf_spelling key, bool *held) {
    const tfidf_snapshot *snapshot = self->snapshot;
    *held = snapshot->corpus_terms && corpus_df(snapshot, key);
    for (size_t i = 0; !snapshot->corpus_terms && !*held && i < snapshot->segment_count; i++) {
        const tfidf_segment *segment = snapshot->segments + i;
        const tfidf_postings *term;
        TRY(find_postings(&self->planner->decoder, snapshot, segment, key, &term));
        *held = term && live_df(term, segment);
    }
    return TFIDF_OK;
}

/* Has the keys corrected throughout, if the index lacks some of those from `first` on. */
static tfidf_status correct(reader *self, tfidf_span text, size_t first) {
    tfidf_node_list *keys = &self->planner->keys;
    size_t count = keys->count;
    for (size_t at = first; at < count; at++) {
        bool held;
        TRY(is_in_index(self, key_of(self->planner, keys->items[at]), &held));
        if (!held) TRY(push(keys, keys->items[at]));
    }
    if (keys->count == count) return TFIDF_OK;
    TRY(ask_about(self, TFIDF_PLAN_CORRECTED, text, (int32_t)count, 0, keys->count));
    memcpy(keys->items, keys->items + keys->count - count, count * sizeof *keys->items);
    keys->count = count;
    return TFIDF_OK;
}

static tfidf_status add_words(reader *self, tfidf_span text) {
    tfidf_planner *planner = self->planner;
    tfidf_node_list *keys = &planner->keys;
    size_t first = planner->found.count;
    bool strict = self->around.strict;
    planner->asked.count = 0;
    if (strict) TRY(add_pieces(self, text));
    /* The keys become the terms that score, and from `asked` on, those that a hit is to have. */
    TRY(read_terms(self, text, TFIDF_LIST, &(bool){0}));
    size_t terms = keys->count, asked = terms;
    if (strict)
        for (size_t i = 0; i < planner->asked.count; i++) TRY(push(keys, planner->asked.items[i]));
    else if (self->around.require_all && may_have_pairs(self, text))
        TRY(ask_about(self, TFIDF_PLAN_REQUIRED, text, 0, 0, terms));
    else asked = 0;

    self->around.alone &= terms == 1;
    if (self->options & TFIDF_TYPOS && !self->around.excluded) TRY(correct(self, text, asked));
    score_for(self, keys->items, terms);
    for (size_t at = asked; at < keys->count; at++) TRY(add_term(self, at));
    if (planner->found.count == first) return TFIDF_OK;
    return tfidf_join_found(planner, self->around.require_all ? TFIDF_ALL : TFIDF_ANY, first);
}

static tfidf_status add_pattern(reader *self, tfidf_span text, int32_t edits) {
    tfidf_planner *planner = self->planner;
    size_t first = planner->found.count;
    planner->keys.count = 0;
    TRY(ask(self, TFIDF_PLAN_PATTERN, text, edits));
    self->around.strict = true, self->around.alone = false;
    if (!planner->keys.count) return add_words(self, text);
    uint32_t key = *planner->keys.items;
    text.end = text.start + (uint32_t)self->question.number;
    if (text.end > text.start) TRY(add_phrase(self, text, TFIDF_IN_ORDER));
    score_for(self, &key, 1);
    TRY(push(&planner->keys, key));
    TRY(add_term(self, planner->keys.count - 1));
    return tfidf_join_found(planner, TFIDF_ALL, first);
}

static tfidf_status add(reader *self, const tfidf_syntax *clause, context around, bool *required);

/* Those that are required come first. If they only exclude, a hit needs one of the others. */
static tfidf_status add_side_by_side(reader *self, const tfidf_syntax *group, context inside,
                                     bool *required) {
    tfidf_planner *planner = self->planner;
    tfidf_node_list *found = &planner->found;
    size_t first = found->count, optional = first;
    bool positive = false;
    FOR_EACH_INNER(inner, group) {
        size_t at = found->count;
        bool needed;
        TRY(add(self, inner, inside, &needed));
        if (found->count == at) continue;
        *required = needed;
        if (!needed && !inside.require_all) continue;
        uint32_t node = found->items[at];
        positive |= !planner->nodes.items[node].negative;
        found->items[at] = found->items[optional];
        found->items[optional++] = node;
    }
    if (found->count < first + 2) return TFIDF_OK;
    *required = positive || optional == found->count;
    if (*required) found->count = optional;
    else TRY(tfidf_join_found(planner, TFIDF_ANY, optional));
    return tfidf_join_found(planner, TFIDF_ALL, first);
}

/* Pushes a clause on `found`, unless it has no term, and says if it is required among others. */
static tfidf_status add(reader *self, const tfidf_syntax *clause, context around, bool *required) {
    tfidf_syntax_kind kind = clause->kind;
    tfidf_span text = {clause->start, clause->end};
    tfidf_node_list *found = &self->planner->found;
    *required = kind == TFIDF_PHRASE_LEAF || kind == TFIDF_BOTH || kind == TFIDF_WITH ||
                kind == TFIDF_WITHOUT || kind == TFIDF_IN_FIELD;
    self->around = around;
    if (kind == TFIDF_WORDS_LEAF) return add_words(self, text);
    if (kind == TFIDF_PHRASE_LEAF) return add_phrase(self, text, clause->number);
    if (kind == TFIDF_PATTERN_LEAF) return add_pattern(self, text, clause->number);

    around.alone = false;
    around.strict |= *required;
    if (kind == TFIDF_WITHOUT) around.require_all = false, around.excluded ^= true;
    if (kind == TFIDF_IN_FIELD) around.field = clause->number;
    if (kind == TFIDF_BOOSTED) around.boost *= clause->boost;
    if (kind == TFIDF_SIDE_BY_SIDE || kind == TFIDF_BOOSTED)
        return add_side_by_side(self, clause, around, required);
    size_t first = found->count;
    FOR_EACH_INNER(inner, clause) TRY(add(self, inner, around, &(bool){0}));
    if (found->count == first) return TFIDF_OK;
    if (kind != TFIDF_WITHOUT)
        return tfidf_join_found(self->planner, kind == TFIDF_EITHER ? TFIDF_ANY : TFIDF_ALL, first);
    uint32_t node = found->items[--found->count];
    return tfidf_push_branch(self->planner, (tfidf_clause){.kind = TFIDF_NOT}, &node, 1);
}

static tfidf_status add_root(reader *self, const tfidf_syntax *tree) {
    tfidf_planner *planner = self->planner;
    tfidf_node_list *found = &planner->found;
    context outermost = {self->options & TFIDF_REQUIRE_ALL, .alone = true, .field = TFIDF_ANY_FIELD,
                         .boost = 1};
    TRY(add(self, tree, outermost, &(bool){0}));
    if (self->options & TFIDF_EVERY_ROW) TRY(tfidf_join_found(planner, TFIDF_ALL, 0));
    else if (!found->count || planner->nodes.items[*found->items].negative) {
        size_t first = found->count; /* so that exclusions alone find nothing */
        for (size_t i = 0; i < planner->wanted.count; i++)
            TRY(push(found, planner->wanted.items[i]));
        TRY(tfidf_join_found(planner, TFIDF_ANY, first));
        TRY(tfidf_join_found(planner, TFIDF_ALL, 0));
    }
    if (self->options & TFIDF_TELL_LEAVES) TRY(ask(self, TFIDF_PLAN_ROOT, (tfidf_span){0}, 0));
    return tfidf_planner_write(planner, *found->items, self->options & TFIDF_RANKING);
}

tfidf_status tfidf_planner_read(tfidf_planner *planner, const tfidf_snapshot *snapshot,
                                tfidf_counter *counter, const wchar_t *text, uint32_t length,
                                const uint32_t *fields, int options,
                                bool (*ask)(void *, tfidf_plan_question *), void *caller) {
    reader self = {planner, snapshot, counter, text, options, ask, .caller = caller};
    tfidf_table_clear(&planner->table);
    planner->nodes.count = planner->found.count = planner->wanted.count = planner->placed.count = 0;
    planner->has_phrases = planner->plan.may_score_nothing = false;
    TRY(RESERVE(planner->keys, 1)); /* so that these are never NULL */
    TRY(RESERVE(planner->found, 1));
    TRY(RESERVE(planner->text, 1));
    if (options & TFIDF_NO_SYNTAX)
        return add_root(&self, &(tfidf_syntax){TFIDF_WORDS_LEAF, 1, .end = length});
    tfidf_syntax *tree;
    TRY(tfidf_parse(text, length, fields, &tree));
    tfidf_status status = add_root(&self, tree);
    tfidf_free(tree);
    return status;
}
