/* Queries with syntax: a tree of clauses picks the rows, and a bag of weighted terms scores them.
 *
 * A list of keys is one string, padded like tfidf_strings, with TFIDF_KEY_END after each. */
enum { TFIDF_KEY_END = 0xFF };

/* Such a list, without the padding. The caller frees it; `keys` is NULL if memory ran out. */
typedef struct {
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
 * one, or start with it. The caller frees the list whatever the status. */
enum { TFIDF_PREFIX = -1 };
tfidf_status tfidf_expand(const tfidf_lexicon *lexicons, uint64_t count, const char *word,
                          uint64_t size, int edits, tfidf_key_list *found);

/* Makes some sorted terms count as one, with the sum of their counts and the largest of their
 * document frequencies. `keys` lists a key that stands for them, and then the terms. That key
 * starts with TFIDF_MERGED, and is then good for as long as the snapshot has the same cache.
 *
 * With `champions`, it keeps only the rows that can be among the best TFIDF_CHAMPIONS of a search
 * for it alone, in this snapshot and with no filter. Those take little of the cache. */
enum { TFIDF_MERGED = 0xF8, TFIDF_CHAMPIONS = 32 };
tfidf_status tfidf_merge_terms(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                               const char *keys, uint64_t size, bool champions, uint64_t *df);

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
} tfidf_plan;

/* Like tfidf_search, for one query. */
tfidf_status tfidf_plan_search(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                               const tfidf_plan *plan, uint64_t k, double min_score,
                               uint32_t *const *allowed);

/* A field's values in a segment: row r has the codes from starts[r] up to starts[r + 1], or without
 * starts, codes[r]. `counts` has an item for each code. */
typedef struct {
    tfidf_numbers codes;
    const uint64_t *starts;
    int64_t *counts;
} tfidf_facet;

/* Counts the allowed rows that meet the clauses, and with `facets` (by segment), their codes too.
 */
tfidf_status tfidf_plan_count(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                              const tfidf_plan *plan, uint32_t *const *allowed,
                              const tfidf_facet *facets, uint64_t *count);

/* Gives one row's score, whatever the clauses say, and a share for each term that scores. */
tfidf_status tfidf_plan_explain(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                                const tfidf_plan *plan, uint64_t segment, uint32_t row,
                                tfidf_share *shares, double *score);
