/* Text to terms. C knows no Unicode and no language: it asks its caller about each character,
 * stem or Chinese run the first time that it meets one, and remembers the answer. */

/* What a character does in a text. */
typedef enum {
    TFIDF_UNKNOWN, /* not asked yet */
    TFIDF_GAP,     /* separates words */
    TFIDF_WORD,
    TFIDF_MARK,     /* continues a word or run, and never starts one */
    TFIDF_VANISHES, /* if it has bytes, it still counts to the place of a word that it ends */
    TFIDF_SYMBOL,   /* a token by itself */
    TFIDF_BLANK,    /* part of a word; two or more in a row become one space */
    TFIDF_EXPANDS,  /* starts a cluster: its folding is asked for with what combines with it,
                       or alone if it has bytes */
    TFIDF_COMBINING_LETTER, /* joins the character before it in a cluster, or starts one */
    TFIDF_COMBINING_MARK,   /* the same, but vanishes outside a word. If it has bytes, they are its
                               folding where nothing else joins the cluster */
    TFIDF_TWO_FORMS,        /* its bytes are two characters: it folds as the first does, or as the
                               second at the end of a word */
    TFIDF_UNSPACED,         /* forms runs that stand apart, and are otherwise words */
    TFIDF_SEGMENTED,        /* forms runs that the caller cuts into words */
    TFIDF_RUN /* this and each later number: a script whose runs give characters and pairs */
} tfidf_role;

/* What a character is as written, for the rules that look at neighbours or for digits.
 * One that clings is passed over, with the character before it. */
typedef enum { TFIDF_SHAPELESS, TFIDF_CAPITAL, TFIDF_SMALL, TFIDF_DIGIT, TFIDF_CLINGS } tfidf_shape;

/* What a character folds to, in the low six bytes; then a byte with how many they are, plus eight
 * times its shape; then its role. A gap folds to the byte 0xFF, or to 0xFA if it is a joint: see
 * tfidf_rules. It is a number, not a struct, so that it stays in a register. */
typedef uint64_t tfidf_letter;

/* The letter of each code point. It is shared by threads, and may be added to while they read,
 * once ASCII is defined. */
typedef struct tfidf_alphabet tfidf_alphabet;
/* It starts with the letters of ASCII, but for the characters that are to be `asked`. */
tfidf_alphabet *tfidf_alphabet_new(bool lowercase, const tfidf_letter *ascii, const char *asked,
                                   uint64_t asked_count);
/* A combining mark that `composes` has its own folding only after a letter that does not. */
void tfidf_alphabet_define(tfidf_alphabet *alphabet, uint32_t code_point, tfidf_letter letter,
                           bool composes);

typedef enum {
    TFIDF_WORD_GRAMS,
    TFIDF_SHINGLES, /* a run's characters count as words, and a shorter text is one term */
    TFIDF_PADDED_CHARACTER_GRAMS, /* inside each word, with a space on both sides */
    TFIDF_CHARACTER_GRAMS
} tfidf_gram_kind;

/* The steps, in the order that they apply. What these point to outlives the analyzer. */
typedef struct {
    tfidf_alphabet *alphabet;
    tfidf_alphabet *keep_alphabet; /* in which spellings to keep are sought, or NULL */
    const tfidf_table *keep;             /* those spellings, then every prefix of them */
    uint32_t keep_count;
    bool empty_words;         /* every gap ends a word, even an empty one */
    bool joins_codes;         /* words with a digit join across joints */
    bool joints_spoil;        /* words that touch a joint are dropped */
    bool identifiers;         /* a word also gives its parts, between humps and underscores */
    uint32_t fewest_letters;  /* shorter words are dropped */
    const tfidf_table *stop_phrases; /* or NULL: the phrases, then every row of their first words */
    uint32_t stop_phrase_count;
    const tfidf_table *stop_words; /* or NULL */
    bool stop_grams;               /* some stop words are characters or pairs of a run */
    bool stem;
    tfidf_gram_kind grams;
    uint32_t shortest, longest;
    bool run_pairs;
    bool whole_runs; /* a run gives itself, and not its characters */
} tfidf_rules;

/* What the analyzer asks, and the answer that it wants to each question. */
typedef enum {
    TFIDF_ASK_CHARACTER, /* empty, after defining it in both alphabets */
    TFIDF_ASK_CLUSTER,   /* the letters that it folds to, none of them a cluster's */
    TFIDF_ASK_KEEP_CLUSTER,
    TFIDF_ASK_SEGMENTS, /* the run, with 0xFF between its words */
    TFIDF_ASK_STEM,
    TFIDF_TOPICS
} tfidf_topic;

/* One thread's questions, and the answers so far. */
typedef struct tfidf_memos tfidf_memos;

/* The open questions and their answers, in order, each followed by the byte 0xF8. The questions
 * are valid until the next call. */
tfidf_status tfidf_memos_questions(tfidf_memos *memos, tfidf_topic topic, const uint8_t **questions,
                                   uint64_t *size);
tfidf_status tfidf_memos_answer(tfidf_memos *memos, tfidf_topic topic, const char *answers,
                                uint64_t size);

/* A topic's questions, and their answers. All must have been answered. */
tfidf_strings tfidf_memos_asked(const tfidf_memos *memos, tfidf_topic topic);
tfidf_strings tfidf_memos_answers(const tfidf_memos *memos, tfidf_topic topic);

/* libstemmer's sb_stemmer_new, sb_stemmer_stem, sb_stemmer_length and sb_stemmer_delete. */
typedef struct {
    void *(*create)(const char *language, const char *encoding);
    const uint8_t *(*stem)(void *stemmer, const uint8_t *word, int size);
    int (*length)(void *stemmer);
    void (*destroy)(void *stemmer);
} tfidf_snowball;

/* Words and stems have 0xF8 between them. A word stays as it is if its stem would be empty, or if
 * it has a lone surrogate. *stems starts as NULL, and goes to tfidf_free even after a failure. */
tfidf_status tfidf_snowball_stem(const tfidf_snowball *library, const char *language,
                                 const char *words, uint64_t size, uint8_t **stems,
                                 uint64_t *stems_size);
