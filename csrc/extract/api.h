/* Words to keywords and summaries. */

/* What a spelling may be in a keyword. Beside any kind but the first, a phrase ends naturally. */
typedef enum {
    TFIDF_KIND_CONTENT,
    TFIDF_KIND_MODIFIER, /* seldom the last word: "distributed" */
    TFIDF_KIND_WEAK,     /* seldom any of the words: a Chinese verb or adverb */
    TFIDF_KIND_NUMBER,   /* only inside a compound: "COVID-19" */
    TFIDF_KIND_STOP      /* the same, and of no weight in a summary either */
} tfidf_word_kind;

/* Some texts, and every token in them. Positions count code points. */
typedef struct {
    uint64_t count;
    const uint32_t *characters;  /* the texts end to end */
    const uint64_t *text_starts; /* count + 1 positions in `characters` */
    const uint64_t *breaks;      /* where sentences start in `characters`, ascending */
    uint64_t break_count;

    const int64_t *token_starts; /* count + 1 token numbers */
    const uint32_t *spellings;   /* by token */
    const uint32_t *places;      /* each token's start and end in its text; starts never fall */

    const uint8_t *kinds;  /* by spelling */
    const uint32_t *terms; /* by spelling: spellings with one stem have one term */
    uint32_t term_count;
} tfidf_passages;

typedef struct {
    uint64_t start, end; /* in `characters` */
    double score;
} tfidf_keyword;

/* Finds the `most` best phrases of each text, of up to `max_words` words, best first. They fill
 * `found` text by text, and are never more than `max_words` for each token.
 * `idf` is by spelling and never negative; if NULL, each text's sentences are its corpus. */
tfidf_status tfidf_keywords(const tfidf_passages *passages, const tfidf_weighting *weighting,
                            const double *idf, uint32_t max_words, uint64_t seed,
                            uint64_t most, tfidf_keyword *found, uint64_t *found_counts);

/* Scores the sentences of a lone text, which start at its breaks, and marks the best in `chosen`,
 * which comes marked with those that may be chosen. They are at most `most`, and their `lengths`
 * add up to at most `most_length`. `idf` is as above. */
tfidf_status tfidf_summarize(const tfidf_passages *passages, const tfidf_weighting *weighting,
                             const double *idf, uint64_t most, const uint64_t *lengths,
                             uint64_t most_length, double *scores, bool *chosen);
