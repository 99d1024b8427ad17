/* Words to keywords and summaries. All that is particular to a script or a language comes from the
 * caller: a class for each character, and a kind and traits for each spelling. */

typedef enum {
    TFIDF_CHARACTER_OTHER,
    TFIDF_CHARACTER_LOWER,
    TFIDF_CHARACTER_UPPER,
    TFIDF_CHARACTER_DIGIT,
    TFIDF_CHARACTER_UNSPACED, /* a letter of a script that puts no space between words */
    TFIDF_CHARACTER_SPACE,
    TFIDF_CHARACTER_HYPHEN,
    TFIDF_CHARACTER_JOINER, /* "R&D" */
    TFIDF_CHARACTER_SLASH,
    TFIDF_CHARACTER_APOSTROPHE,
    TFIDF_CHARACTER_COMMA,
    TFIDF_CHARACTER_POINT,
    TFIDF_CHARACTER_OPENER, /* any word may have a capital after it: "?" or a quotation mark */
    TFIDF_CHARACTER_PERCENT
} tfidf_character_class;

/* What a word may be in a keyword. Beside any kind but the first, a phrase ends naturally. */
typedef enum {
    TFIDF_KIND_CONTENT,
    TFIDF_KIND_MODIFIER, /* seldom the last word: "distributed" */
    TFIDF_KIND_WEAK,     /* as likely a verb as a noun */
    TFIDF_KIND_VERB,     /* only inside a compound */
    TFIDF_KIND_NUMBER,   /* only inside a compound or a name: "COVID-19", "Windows 11" */
    TFIDF_KIND_STOP,     /* the same, and of no weight in a summary either */
    TFIDF_KIND_BITS = 7
} tfidf_word_kind;

/* How a spelling bears on its neighbours, and they on it. A grammar is a kind and any of these. */
typedef enum {
    TFIDF_TRAIT_CLITIC = 0x8,             /* after an apostrophe, no part of the word: "'s" */
    TFIDF_TRAIT_ELIDED = 0x10,            /* before an apostrophe, a word of its own: "l'" */
    TFIDF_TRAIT_CONNECTOR = 0x20,         /* makes one name of two: "of" */
    TFIDF_TRAIT_LOOSE_CONNECTOR = 0x40,   /* does so after a connector, or if the name recurs */
    TFIDF_TRAIT_BEFORE_VERB = 0x80,       /* "must" */
    TFIDF_TRAIT_AFTER_VERB = 0x100,       /* "the" */
    TFIDF_TRAIT_AFTER_NOUN = 0x200,       /* shows that the word before it is a noun */
    TFIDF_TRAIT_UNIT = 0x400,             /* after a number, a part of it */
    TFIDF_TRAIT_BOUND = 0x800,            /* never a keyword alone */
    TFIDF_TRAIT_ACRONYM = 0x1000,         /* content when in capitals: "WHO" */
    TFIDF_TRAIT_PROPER = 0x2000,          /* content when part of a name: "Theresa May" */
    TFIDF_TRAIT_CAPITAL_IF_NOUN = 0x4000, /* so a capital shows a noun, and not a name */
    TFIDF_TRAIT_KEPT = 0x8000             /* content wherever it stands */
} tfidf_word_trait;

/* Some texts, and every token in them. Positions count code points. */
typedef struct {
    uint64_t count;
    const uint32_t *characters;  /* the texts end to end */
    const uint8_t *classes;      /* by code point */
    const uint64_t *text_starts; /* count + 1 positions in `characters` */
    const uint64_t *breaks;      /* where sentences start in `characters`, ascending */
    uint64_t break_count;

    const int64_t *token_starts; /* count + 1 token numbers */
    const uint32_t *spellings;   /* by token */
    const uint32_t *places;      /* each token's start and end in its text; starts never fall */

    const uint16_t *grammar; /* by spelling */
    const uint32_t *terms;   /* by spelling: spellings with one stem have one term */
    uint32_t term_count;

    const bool *abandoned; /* another thread may set it: the call then ends early, with no result */
} tfidf_tagged_texts;

typedef struct {
    uint64_t start, end; /* in `characters` */
    double score;
} tfidf_keyword;

/* Finds the `most` best phrases of each text, of up to `max_words` words, best first. They fill
 * `found` text by text, and are never more than `max_words` + 1 for each token.
 * `idf` is by spelling and never negative; if NULL, each text's sentences are its corpus. */
tfidf_status tfidf_keywords(const tfidf_tagged_texts *texts, const tfidf_weighting *weighting,
                            const double *idf, uint32_t max_words, uint64_t seed,
                            uint64_t most, tfidf_keyword *found, uint64_t *found_counts);

/* Scores the sentences of a lone text, which start at its breaks, and marks the best in `chosen`,
 * which comes marked with those that may be chosen. They are at most `most`, and their `lengths`
 * add up to at most `most_length`. `idf` is as above. */
tfidf_status tfidf_summarize(const tfidf_tagged_texts *texts, const tfidf_weighting *weighting,
                             const double *idf, uint64_t most, const uint64_t *lengths,
                             uint64_t most_length, double *scores, bool *chosen);

/* Gives each row of a listing the mean weight of its terms: 0 for none, and never less. */
void tfidf_mean_weights(const double *weights, const uint32_t *ids, const int64_t *starts,
                        uint64_t rows, double *means);
