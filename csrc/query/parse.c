/* From a query's text to its tree. What lacks a partner or an operand is a word.
 *
 *   group := any*          any := all ("OR" all)*          all := unit ("AND" unit)*
 *   unit := ("NOT" | "-" | "+" | field ":") unit | (word | phrase | "(" group ")") ("^" number)? */
#include <string.h>

#include "base/memory.h"

#define NO_BOOST -1.0

/* An operand may end in one of the first three, and the last five need one after them. */
typedef enum { WORD, PHRASE, CLOSE, OPEN, SIGN, NOT, FIELD, AND, OR } token_kind;

typedef struct {
    token_kind kind;
    uint32_t start, end;
    int32_t number; /* of a field, or a phrase's slop */
    double boost;
} token;

typedef struct {
    const wchar_t *text; /* a NUL follows it */
    uint32_t length;
    ARRAY(token) tokens;
    ARRAY(tfidf_syntax) tree;
    const token *next;
    size_t leaves, patterns;
} parser;

static bool is_one_of(wchar_t code, const wchar_t *codes) {
    while (*codes && *codes != code) codes++;
    return *codes;
}

static bool is_digit(wchar_t code) { return code >= '0' && code <= '9'; }

static bool is_quote(wchar_t code) {
    return code == '"' || (code > 127 && is_one_of(code, L"“”„«»＂"));
}

bool tfidf_is_space(wchar_t code) {
    if (code < 127) return (code >= '\t' && code <= '\r') || (code >= 0x1C && code <= ' ');
    return (code >= 0x2000 && code <= 0x200A) ||
           is_one_of(code, L"\x85\xA0\x1680\x2028\x2029\x202F\x205F\x3000");
}

static bool ends_word(wchar_t code) {
    return tfidf_is_space(code) || is_quote(code) || code == '(' || code == ')';
}

/* Appends some digits to a number, and returns where they end. */
static uint32_t read_digits(const wchar_t *text, uint32_t at, uint32_t most, int32_t *number) {
    for (; most && is_digit(text[at]); most--) *number = 10 * *number + (text[at++] - '0');
    return at;
}

/* Returns where a boost ends: at its start, if there is none. */
static uint32_t read_boost(const wchar_t *text, uint32_t start, double *boost) {
    static const double scales[] = {1, 10, 100, 1000, 10000};
    *boost = NO_BOOST;
    if (text[start] != '^') return start;
    int32_t digits = 0;
    uint32_t point = read_digits(text, start + 1, 4, &digits);
    uint32_t places = text[point] == '.' ? read_digits(text, point + 1, 4, &digits) - point - 1 : 0;
    if (!places && point == start + 1) return start;
    *boost = digits / scales[places];
    return places ? point + 1 + places : point;
}

/* Reads the token at `*at`, and moves that past it. `field` is the next place of a field's name. */
static token read_token(const parser *self, uint32_t *at, const uint32_t *field) {
    const wchar_t *text = self->text, *here = text + *at, before = *at ? here[-1] : ' ';
    token found = {WORD, *at, *at + 1, 0, NO_BOOST};
    bool may_open_phrase = is_quote(*here) && !is_digit(before); /* and does not mean inches */
    uint32_t end = may_open_phrase ? found.end : self->length;
    while (end < self->length && !is_quote(text[end])) end++;
    if (end < self->length) {
        found = (token){PHRASE, *at + 1, end, TFIDF_IN_ORDER, NO_BOOST};
        *at = end + 1;
        if (text[*at] == '~') {
            found.number = is_digit(text[*at + 1]) ? 0 : 1; /* a bare "~" means "~1" */
            *at = read_digits(text, *at + 1, 9, &found.number);
        }
        *at = read_boost(text, *at, &found.boost);
        return found;
    }
    if (*here == '(') found.kind = OPEN;
    else if (*here == ')')
        found.kind = CLOSE, found.end = read_boost(text, found.end, &found.boost);
    else if (is_one_of(*here, L"+-") && (tfidf_is_space(before) || is_one_of(before, L"(:")) &&
             found.end < self->length && !tfidf_is_space(here[1]) && !is_one_of(here[1], L"+-)"))
        found.kind = SIGN;
    else if (field && field[0] == *at)
        found.kind = FIELD, found.end = field[1], found.number = (int32_t)field[2];
    else if (!is_quote(*here)) {
        while (found.end < self->length && !ends_word(text[found.end])) found.end++;
        size_t size = (found.end - found.start) * sizeof *here;
        if (size == 2 * sizeof *here && !memcmp(here, L"OR", size)) found.kind = OR;
        if (size == 3 * sizeof *here && !memcmp(here, L"AND", size)) found.kind = AND;
        if (size == 3 * sizeof *here && !memcmp(here, L"NOT", size)) found.kind = NOT;
    }
    *at = found.end;
    return found;
}

/* The tokens end in one more CLOSE. Going forwards finds what lacks something before it, and going
 * backwards what lacks something after it. */
static tfidf_status read_tokens(parser *self, const uint32_t *fields) {
    size_t count = 0, open = 0, closed = 0;
    for (uint32_t at = 0;; count++) {
        TRY(RESERVE(self->tokens, count + 8));
        while (tfidf_is_space(self->text[at])) at++;
        if (at == self->length) break;
        while (fields && fields[0] < at) fields += 3;
        token *found = self->tokens.items + count;
        *found = read_token(self, &at, fields);
        if (found->kind == CLOSE && !open) found->kind = WORD;
        if (found->kind >= AND && !(count && found[-1].kind <= CLOSE)) found->kind = WORD;
        open += (size_t)((found->kind == OPEN) - (found->kind == CLOSE));
    }
    self->tokens.items[count] = (token){.kind = CLOSE};
    for (token *each = self->tokens.items + count; each > self->tokens.items;) {
        token_kind after = each->kind;
        each--;
        if (each->kind == OPEN && !closed) each->kind = WORD;
        if (each->kind >= SIGN && (after == CLOSE || after >= AND)) each->kind = WORD;
        closed += (size_t)((each->kind == CLOSE) - (each->kind == OPEN));
    }
    self->next = self->tokens.items;
    return TFIDF_OK;
}

/* Returns a word's leaf, which ends before any "*", "~" or boost. Punctuation may follow them. */
static tfidf_syntax leaf_of(const parser *self, const token *word, double *boost) {
    const wchar_t *text = self->text;
    uint32_t end = word->end;
    while (end > word->start && is_one_of(text[end - 1], L",.;:?!…，。；：？！、")) end--;
    for (uint32_t at = word->start + 1; at < end; at++) {
        tfidf_syntax leaf = {TFIDF_WORDS_LEAF, 1, word->start, at, 0, 0};
        uint32_t after = at + (text[at] == '*' || text[at] == '~');
        if (text[at] == '*') leaf.kind = TFIDF_PATTERN_LEAF, leaf.number = TFIDF_PREFIX;
        if (text[at] == '~') leaf.kind = TFIDF_PATTERN_LEAF, leaf.number = 1;
        if (text[at] == '~' && is_digit(text[after])) {
            if (text[after] > '2' && is_digit(text[at - 1])) continue; /* 3~5 is a range */
            leaf.number = MINIMUM(text[after] - '0', 2), after++;
        }
        if (read_boost(text, after, boost) == end) return leaf;
    }
    *boost = NO_BOOST;
    return (tfidf_syntax){TFIDF_WORDS_LEAF, 1, word->start, word->end, 0, 0};
}

/* Whether a word stands by itself, as far as what follows it goes. */
static bool is_plain(const parser *self, const token *word) {
    return word->kind == WORD && word[1].kind < AND &&
           leaf_of(self, word, &(double){0}).end == word->end;
}

/* Puts a clause around those from `first` on. */
static tfidf_status wrap(parser *self, size_t first, tfidf_syntax clause) {
    TRY(RESERVE(self->tree, self->tree.count + 8));
    tfidf_syntax *inner = self->tree.items + first;
    memmove(inner + 1, inner, (self->tree.count++ - first) * sizeof *inner);
    *inner = clause;
    inner->size = (uint32_t)(self->tree.count - first);
    return TFIDF_OK;
}

static tfidf_status add_leaf(parser *self, const token *first, double *boost) {
    tfidf_syntax leaf = {TFIDF_PHRASE_LEAF, 1, first->start, first->end, first->number, 0};
    if (first->kind == WORD) leaf = leaf_of(self, first, boost);
    /* Plain words side by side are one leaf, so that they are analysed as a str would be. */
    if ((first == self->tokens.items || first[-1].kind <= OPEN) && is_plain(self, first))
        while (is_plain(self, self->next)) leaf.end = self->next++->end;
    self->patterns += leaf.kind == TFIDF_PATTERN_LEAF;
    if (++self->leaves > TFIDF_MOST_CLAUSES || self->patterns > TFIDF_MOST_PATTERNS)
        return TFIDF_TOO_MANY_CLAUSES;
    return wrap(self, self->tree.count, leaf);
}

static tfidf_status add_joined(parser *self, tfidf_syntax_kind kind, int depth);

static tfidf_status add_unit(parser *self, int depth) {
    if (depth > TFIDF_DEEPEST) return TFIDF_TOO_DEEP;
    size_t first = self->tree.count;
    const token *read = self->next++;
    if (read->kind >= SIGN) {
        TRY(add_unit(self, depth + 1));
        tfidf_syntax outer = {.kind = TFIDF_WITHOUT, .number = read->number};
        if (read->kind == FIELD) outer.kind = TFIDF_IN_FIELD;
        else if (self->text[read->start] == '+') outer.kind = TFIDF_WITH;
        if (outer.kind != TFIDF_WITHOUT || self->tree.items[first].kind != TFIDF_WITHOUT)
            return wrap(self, first, outer);
        self->tree.items[first].kind = TFIDF_WITH; /* excluded twice */
        return TFIDF_OK;
    }
    double boost = read->boost;
    TRY(read->kind == OPEN ? add_joined(self, TFIDF_SIDE_BY_SIDE, depth + 1)
                           : add_leaf(self, read, &boost));
    if (read->kind == OPEN) boost = self->next++->boost;
    if (boost == NO_BOOST) return TFIDF_OK;
    return wrap(self, first, (tfidf_syntax){.kind = TFIDF_BOOSTED, .boost = boost});
}

/* Reads clauses that stand side by side, or have OR or AND between them. */
static tfidf_status add_joined(parser *self, tfidf_syntax_kind kind, int depth) {
    size_t first = self->tree.count, count = 0;
    for (; self->next->kind != CLOSE; count++) {
        if (count && kind != TFIDF_SIDE_BY_SIDE) {
            if (self->next->kind != (kind == TFIDF_EITHER ? OR : AND)) break;
            self->next++;
        }
        tfidf_syntax_kind tighter = kind == TFIDF_SIDE_BY_SIDE ? TFIDF_EITHER : TFIDF_BOTH;
        TRY(kind == TFIDF_BOTH ? add_unit(self, depth) : add_joined(self, tighter, depth));
    }
    return count == 1 ? TFIDF_OK : wrap(self, first, (tfidf_syntax){.kind = kind});
}

tfidf_status tfidf_parse(const wchar_t *text, uint32_t length, const uint32_t *fields,
                         tfidf_syntax **tree) {
    parser self = {.text = text, .length = length};
    tfidf_status status = read_tokens(&self, fields);
    if (status == TFIDF_OK) status = add_joined(&self, TFIDF_SIDE_BY_SIDE, 0);
    tfidf_free(self.tokens.items);
    if (tree && status == TFIDF_OK) *tree = self.tree.items;
    else tfidf_free(self.tree.items);
    return status;
}
