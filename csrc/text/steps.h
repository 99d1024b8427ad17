/* The steps from a text to its terms, a file each, and what they work on:
 *
 *     source --keep, fold--> clean text --cut--> words --stop, stem--> --layout, grams--> sink
 *
 * A step that meets a question leaves the memos asking, and its result is then of no use. */
#ifndef TFIDF_STEPS_H
#define TFIDF_STEPS_H

#include "text/clean.h"
#include "text/memo.h"

/* Receives a text's terms in batches of at most TERM_BATCH, and then its end. */
typedef struct tfidf_sink {
    /* Gives terms their ids. If NULL, all go to `take_short`, and their text lasts until `end`. */
    tfidf_status (*number)(struct tfidf_sink *sink, const uint8_t *text, const tfidf_span *terms,
                           size_t count, uint32_t *ids);
    /* `places` are spans of the clean text, if that is tracked. `positions` are given if wanted,
     * and are NULL where each term has the next. */
    tfidf_status (*take)(struct tfidf_sink *sink, const uint32_t *ids, const tfidf_span *places,
                         const uint32_t *positions, size_t count);
    tfidf_status (*end)(struct tfidf_sink *sink, const uint8_t *source, size_t size);
    bool wants_positions; /* and with them the weightless terms: see tfidf_append_weightless */
    bool any_order;       /* whether a text's terms may come in any order */
    /* If set, it takes ascending terms that span under SHORT_TEXT bytes, without their places. */
    tfidf_status (*take_short)(struct tfidf_sink *sink, const uint8_t *text,
                               const tfidf_span *terms, size_t count);
} tfidf_sink;

#define TERM_BATCH 512
#define SHORT_TEXT 768

enum {
    KIND_WORD,
    KIND_WHOLE,     /* an identifier, whose parts follow it as words */
    KIND_CHARACTER, /* of a run, in a shingle. From here on, kinds are not stemmed */
    KIND_RUN,       /* and from here on, they are no stop words */
    KIND_KEPT,
    STOPPED = 8 /* a flag on a kind */
};

/* What word n-grams pass over. */
static inline bool is_set_aside(uint8_t kind) { return kind == KIND_WHOLE || kind >= STOPPED; }

static inline bool gives_single_words(const tfidf_rules *rules) {
    return rules->grams == TFIDF_WORD_GRAMS && rules->longest == 1;
}

#define STOP_GRAM_BITS 32768

/* The text in hand. */
typedef struct {
    tfidf_rules rules;
    tfidf_memos memos;
    tfidf_clean clean, keep_clean;
    tfidf_spans words; /* of the clean text */
    bool mixed;        /* whether the words have kinds; if not, all are KIND_WORD */
    tfidf_bytes kinds;
    ARRAY(uint32_t) ids; /* by word: its number among the stem questions */
    tfidf_spans spare_spans;
    tfidf_bytes spare_text;
    uint32_t round;          /* of term ids: those of earlier rounds are void */
    ARRAY(uint64_t) seconds; /* by a pair's id: a round, then the id of its second character */
    uint8_t stop_gram_bits[STOP_GRAM_BITS / 8]; /* each stop word sets one */
} tfidf_work;

/* A quick hash of a run's character or pair, which has three bytes or more. Few are stop words, and
 * this spares the others a lookup. */
static inline uint32_t stop_gram_bit(const uint8_t *start, const uint8_t *end) {
    uint32_t bytes = (uint32_t)start[2] << 24 | end[-3] << 16 | end[-2] << 8 | end[-1];
    return (bytes * 0x9E3779B1u >> 16) % STOP_GRAM_BITS;
}

/* Appends the folding of part of a source, which is readable up to `readable`. */
tfidf_status tfidf_fold(tfidf_work *work, tfidf_clean *clean, const uint8_t *source,
                        tfidf_span part, const uint8_t *readable);
tfidf_status tfidf_fold_keeping(tfidf_work *work, const uint8_t *source, uint32_t size,
                                const uint8_t *readable);
/* Whether the character at `at` follows a letter with case, and comes before none. */
bool tfidf_is_final(tfidf_work *work, const uint8_t *start, const uint8_t *at, const uint8_t *end);
/* The first capital after `at` that starts a part of an identifier, or else `end`. */
const uint8_t *tfidf_next_hump(tfidf_work *work, const uint8_t *start, const uint8_t *at,
                               const uint8_t *end);

/* If words need two letters or more, this already leaves out those of one byte. */
tfidf_status tfidf_cut(tfidf_clean *clean, const tfidf_rules *rules, tfidf_spans *words);
/* Joins and splits the words where the rules say, and tells their kinds. */
tfidf_status tfidf_refine_words(tfidf_work *work);

/* Drops the words that are too short, or that touch a joint. */
void tfidf_drop_misfits(tfidf_work *work);

/* These flag words as STOPPED. With `drop`, the second then takes out all that are. */
tfidf_status tfidf_stop_phrases(tfidf_work *work);
tfidf_status tfidf_stop_words(tfidf_work *work, bool drop);

/* The term ids of stemmed words, by their numbers among the stem questions. */
typedef struct {
    ARRAY(uint64_t) terms; /* each a round, then an id, or ABSENT for a stop word */
    uint32_t asked_before; /* the words that earlier rounds asked about */
} tfidf_stem_terms;

tfidf_status tfidf_find_stems(tfidf_work *work);
/* Stops, stems and sends single words, given only their numbers. */
tfidf_status tfidf_send_stems(tfidf_work *work, tfidf_stem_terms *known, const uint32_t *words,
                              size_t count, tfidf_sink *sink);

/* Fills spare_text and spare_spans, and counts the words that are not set aside. */
tfidf_status tfidf_lay_out(tfidf_work *work, size_t *chained);

/* A weightless term starts with U+10FFFF. This appends that mark, and room for `length` bytes. */
enum { WEIGHTLESS_MARK = 4 /* bytes */ };
tfidf_status tfidf_append_weightless(tfidf_bytes *text, size_t length, tfidf_span *term);

/* Pairs of runs' characters, on their way to a sink that takes terms in any order. */
typedef struct {
    tfidf_work *work;
    tfidf_sink *sink;
    const tfidf_bytes *text;
    size_t count;
    tfidf_span spans[TERM_BATCH];
} tfidf_pairs;

/* Takes all of a run's terms but its `first` character. Only where tfidf_vectors is set. It reads
 * up to TFIDF_PADDING + 1 bytes past the run. */
tfidf_status tfidf_add_pairs(tfidf_pairs *pairs, tfidf_span run, tfidf_span *first);
tfidf_status tfidf_send_pairs(tfidf_pairs *pairs);

tfidf_status tfidf_make_grams(tfidf_work *work, tfidf_sink *sink);

/* Gives the words kinds, if they have none. */
static inline tfidf_status make_mixed(tfidf_work *work) {
    if (work->mixed) return TFIDF_OK;
    TRY(RESERVE(work->kinds, work->words.count + 1));
    __builtin_memset(work->kinds.items, KIND_WORD, work->words.count);
    work->mixed = true;
    return TFIDF_OK;
}

#endif
