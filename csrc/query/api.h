/* Queries with syntax: a tree of clauses picks the rows, and a bag of weighted terms scores them.
 *
 * A list of keys is one string, padded like tfidf_strings, with TFIDF_KEY_END after each. */
enum { TFIDF_KEY_END = 0xFF };

/* Such a list. The caller frees `keys`, whatever the status. */
typedef struct {
    tfidf_status status;
    char *keys;
    uint64_t size;
    bool overlapping; /* some of the keys have the same position in their text */
} tfidf_key_list;

/* Spells out the occurrences that a counter has listed for one text. */
tfidf_key_list tfidf_list_keys(const tfidf_counter *counter);

/* Borrows the bytes and offsets of some distinct sorted words, for as long as it lasts. */
typedef struct tfidf_trie tfidf_trie;
tfidf_trie *tfidf_trie_new(const tfidf_strings *words);
void tfidf_trie_free(tfidf_trie *trie);

/* Distinct sorted words, and the term of each. The trie is needed only for edits. */
typedef struct {
    const tfidf_strings *words, *terms;
    const tfidf_trie *trie;
} tfidf_lexicon;

/* Lists, distinct and sorted, the terms of the words that are within 0, 1 or 2 edits of a padded
 * one, or start with it. With `as_words`, it lists those words instead. */
enum { TFIDF_PREFIX = -1 };
tfidf_key_list tfidf_expand(tfidf_lexicon *const *lexicons, uint64_t count, const char *word,
                            uint64_t size, int edits, bool as_words);

/* Makes some sorted terms count as one, with the sum of their counts and the largest of their
 * document frequencies. `keys` lists a key that stands for them, and then the terms. That key
 * starts with TFIDF_MERGED, and is then good for as long as the snapshot has the same cache.
 *
 * With `champions`, it keeps only the rows that can be among the best TFIDF_CHAMPIONS of a search
 * for it alone, in this snapshot and with no filter. Those take little of the cache.
 * It returns that frequency, or minus a status. */
enum { TFIDF_MERGED = 0xF8, TFIDF_CHAMPIONS = 32 };
int64_t tfidf_merge_terms(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                          const char *keys, uint64_t size, bool champions);

/* Likewise makes a key stand for the rows that have any of the terms in a field. It cannot score.
 */
tfidf_status tfidf_merge_in_field(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                                  const char *keys, uint64_t size, int32_t field);

/* A clause is four numbers, and is followed by those inside it:
 *
 *   TERM     1     its key   how often NEAR wants it
 *   PHRASE   size  0         a field or TFIDF_ANY_FIELD     its terms, one after the other
 *   NEAR     size  n         the same                       its distinct terms, within n positions
 *   ALL, ANY size  0         0                              any clauses
 *   NOT      size  0         0                              one clause
 *
 * The size counts the clause and all those inside it. */
typedef enum { TFIDF_TERM, TFIDF_PHRASE, TFIDF_NEAR, TFIDF_ALL, TFIDF_ANY, TFIDF_NOT } tfidf_kind;
enum { TFIDF_ANY_FIELD = -1 };

typedef struct {
    const char *keys; /* a list: the terms that score, distinct and sorted, then any others */
    uint64_t size;
    const int32_t *clauses; /* one ALL */
    const double *bag;      /* for each that scores: how often it is named, and its boosts' sum */
    uint64_t scoring;
    bool may_score_nothing; /* a hit need not have a term that scores */
    uint64_t held;          /* about the bytes that its planner holds */
} tfidf_plan;

/* A clause as it was typed, which is followed by those inside it. */
typedef enum {
    TFIDF_WORDS_LEAF,   /* plain words, side by side */
    TFIDF_PHRASE_LEAF,  /* its number is the slop, or TFIDF_IN_ORDER */
    TFIDF_PATTERN_LEAF, /* its number is the most edits, or TFIDF_PREFIX */
    TFIDF_SIDE_BY_SIDE,
    TFIDF_EITHER,
    TFIDF_BOTH,
    TFIDF_WITH, /* this and the rest have one clause inside */
    TFIDF_WITHOUT,
    TFIDF_IN_FIELD, /* its number is the field's */
    TFIDF_BOOSTED
} tfidf_syntax_kind;
enum { TFIDF_IN_ORDER = -1 };

typedef struct {
    tfidf_syntax_kind kind;
    uint32_t size;       /* counts it and all those inside it */
    uint32_t start, end; /* of a leaf's text */
    int32_t number;
    double boost;
} tfidf_syntax;

enum {
    TFIDF_MOST_CLAUSES = 4096, /* plain words side by side count as one */
    TFIDF_MOST_PATTERNS = 256, /* prefixes and typos, each of which may reach most of an index */
    TFIDF_DEEPEST = 32         /* brackets and signs inside one another */
};

/* A NUL follows the text. `fields` (NULL: none) has, in order, the start, end and number of each
 * field's name in it, with its colon, and then UINT32_MAX. The caller frees `tree`, if not NULL. */
tfidf_status tfidf_parse(const wchar_t *text, uint32_t length, const uint32_t *fields,
                         tfidf_syntax **tree);
bool tfidf_is_space(wchar_t code);

/* What a planner asks its caller about a leaf's text, and the keys that it wants in answer. */
typedef enum {
    TFIDF_PLAN_MEMOS,     /* none, after answering the counter's questions */
    TFIDF_PLAN_TERMS,     /* by the counter's options in `number`, which becomes `overlapping` */
    TFIDF_PLAN_REQUIRED,  /* its terms, which are the keys, less pairs of a run's characters */
    TFIDF_PLAN_PHRASE,    /* each row of terms that it may be. `number`: its slop, then a length */
    TFIDF_PLAN_CORRECTED, /* the first `number` keys, corrected. The index lacks the others */
    TFIDF_PLAN_PATTERN,   /* one for its last word, if any. `number`: the leaf's, then its start */
    TFIDF_PLAN_IN_FIELD,  /* one for a merged key in the field */
    TFIDF_PLAN_POSITIONS, /* a refusal: the phrase, or if `number` is 0 the field, needs them */
    TFIDF_PLAN_LEAF,      /* none: `node` stands for these keys, with the slop in `number` */
    TFIDF_PLAN_ROOT       /* none: `node` stands for the query */
} tfidf_plan_topic;

typedef struct {
    tfidf_plan_topic topic;
    uint32_t start, end; /* in the text */
    int32_t number, field;
    bool excluded, alone; /* alone: the leaf is the whole query */
    bool is_term;         /* the node is a key */
    uint32_t node;
    const char *keys;
    uint64_t size;
} tfidf_plan_question;

typedef enum {
    TFIDF_REQUIRE_ALL = 1,
    TFIDF_RANKING = 2,
    TFIDF_NO_SYNTAX = 4, /* the text is all plain words */
    TFIDF_TYPOS = 8,
    TFIDF_CALLER_READS = 16, /* the counter cannot take the text as it is */
    TFIDF_NO_POSITIONS = 32,
    TFIDF_TELL_LEAVES = 64,
    TFIDF_EVERY_ROW = 128 /* there is no query */
} tfidf_planner_option;

/* It may be cast to the tfidf_plan that it wrote last. After a failure it can only be freed. */
typedef struct tfidf_planner tfidf_planner;
tfidf_planner *tfidf_planner_new(uint64_t seed);
void tfidf_planner_free(tfidf_planner *planner);

/* Parses a text, analyses its leaves with the counter, and writes the plan. `ask` gives its answer
 * to tfidf_planner_take, and returns whether it could. */
tfidf_status tfidf_planner_read(tfidf_planner *planner, const tfidf_snapshot *snapshot,
                                tfidf_counter *counter, const wchar_t *text, uint32_t length,
                                const uint32_t *fields, int options,
                                bool (*ask)(void *, tfidf_plan_question *), void *caller);
tfidf_status tfidf_planner_take(tfidf_planner *planner, const char *keys, uint64_t size);
/* Writes another plan, whose filter is a node. Only with `ranking` has it terms that score. */
tfidf_status tfidf_planner_write(tfidf_planner *planner, uint32_t node, bool ranking);

/* Like tfidf_search, for one query. */
tfidf_status tfidf_plan_search(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                               const tfidf_plan *plan, uint64_t k, double min_score,
                               uint32_t *const *allowed);

/* A field's values in a segment: row r has the codes from starts[r] up to starts[r + 1], or without
 * starts, codes[r]. The code `values` stands for none. */
typedef struct {
    tfidf_numbers codes;
    const uint64_t *starts;
    uint64_t values;
} tfidf_facet;

typedef struct {
    const tfidf_facet *facet;
    int64_t *counts; /* by code */
} tfidf_tally;

/* Counts the allowed rows that meet the clauses, and with `tallies` (by segment), their codes too.
 * Returns the count, or minus a status. */
int64_t tfidf_plan_count(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                         const tfidf_plan *plan, uint32_t *const *allowed,
                         const tfidf_tally *tallies);

/* Lists the k > 0 codes with the highest counts above 0, each followed by its count, and of equal
 * counts the lower code first. Returns how many there are, or minus a status. */
int64_t tfidf_commonest(const int64_t *counts, uint64_t values, uint64_t k, int64_t *pairs);

/* Gives one row's score, whatever the clauses say, and a share for each term that scores. */
tfidf_status tfidf_plan_explain(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                                const tfidf_plan *plan, uint64_t segment, uint32_t row,
                                tfidf_share *shares, double *score);
