/* The steps from a text to its terms:
 *
 *     source --keep, fold--> clean text --cut--> words --filter, stem--> --grams--> sink
 *
 * Clean text is folded UTF-8 in which the bytes from 0xF8 up, which UTF-8 never uses, separate the
 * words. The byte before a word tells its kind. */
#ifndef TFIDF_ANALYZER_H
#define TFIDF_ANALYZER_H

#include "base/cpu.h"
#include "base/table.h"

enum {
    FIRST_SEPARATOR = 0xF8,
    BEFORE_KEPT = 0xFB, /* in the search for spellings to keep: before a symbol */
    BEFORE_RUN = 0xFC,
    BEFORE_SEGMENTED = 0xFD,
    BEFORE_WORD = 0xFE, /* where a word touches a run */
    GAP = 0xFF
};

#define GAP_CODE 0x110000u /* what the byte GAP is read as: one past the last code point */
#define LONGEST_TEXT ((size_t)INT32_MAX)

/* A page of code points holds about one alphabet. The alphabets end at U+2000. */
enum { PAGE_LENGTH = 128, PAGES = 0x2000 / PAGE_LENGTH, TWO_BYTE_PAGES = 0x800 / PAGE_LENGTH };

/* Laid out for vector lookups: character c of the page is bit (c >> 4) of byte (c & 15). */
typedef uint64_t tfidf_page_set[2];

typedef struct {
    tfidf_page_set gaps;
    tfidf_page_set letters; /* these fold to themselves, ASCII's case aside, and some are: */
    tfidf_page_set marks, combining, composing;
} tfidf_page;

enum { SHORT_CLUSTER = 3 /* characters */, CLUSTER_SLOTS = 4096 };

typedef struct {
    uint64_t key, size;
    tfidf_letter letters[SHORT_CLUSTER];
} tfidf_cluster;

struct tfidf_alphabet {
    bool lowercase;
    tfidf_page pages[PAGES];
    tfidf_cluster clusters[CLUSTER_SLOTS];
    tfidf_letter letters[GAP_CODE + 1];
};

static inline uint8_t role_of(tfidf_letter letter) { return (uint8_t)(letter >> 56); }
static inline uint8_t folded_length(tfidf_letter letter) { return (uint8_t)(letter >> 48); }

static inline tfidf_letter one_byte_letter(uint8_t byte, tfidf_role role) {
    return byte | (tfidf_letter)1 << 48 | (tfidf_letter)role << 56;
}

/* Questions and their answers. Question i is answered if i < ends.count. */
typedef struct {
    tfidf_table asked;
    ARRAY(uint8_t) answers;
    ARRAY(uint64_t) ends;
} tfidf_memo;

typedef ARRAY(tfidf_span) tfidf_spans;

typedef struct {
    ARRAY(uint8_t) text;
    tfidf_spans origins; /* if tracked: the source bytes that gave each byte of the text */
    bool tracked;
    bool has_runs, has_segmented, has_kept, has_non_ascii;
} tfidf_clean;

struct tfidf_analyzer {
    tfidf_rules rules;
    tfidf_memo memos[TFIDF_TOPICS];
    bool asking;        /* the text in hand met an open question */
    size_t next_text;   /* where a repeated call goes on */
    ARRAY(uint8_t) narrowed; /* texts that came as UTF-32 */
    ARRAY(uint64_t) text_starts;
    tfidf_clean clean, keep_clean;
    tfidf_spans words, spare_spans;
    ARRAY(uint32_t) ids; /* by word */
    ARRAY(uint8_t) spare_text;
};

/* Receives a text's terms in batches, then its end. `places` are the terms' spans in the clean
 * text, and are given only if that is tracked. */
typedef struct tfidf_sink {
    tfidf_status (*terms)(struct tfidf_sink *sink, const uint8_t *text, const tfidf_span *terms,
                          const tfidf_span *places, size_t count);
    tfidf_status (*end)(struct tfidf_sink *sink, const uint8_t *source, size_t size);
} tfidf_sink;

/* The most terms that a sink gets at once. */
#define TERM_BATCH 512

void tfidf_analyzer_init(tfidf_analyzer *analyzer, const tfidf_rules *rules, uint64_t seed);
void tfidf_analyzer_release(tfidf_analyzer *analyzer);

/* Sends the terms of `count` texts to the sink. They are UTF-8, with `separator` between them; in
 * a text, 0xFF is a gap. After TFIDF_ASKING the same call goes on from the first unfinished text.
 * After a failure the analyzer can only be released. */
tfidf_status tfidf_analyze(tfidf_analyzer *analyzer, const uint8_t *texts, size_t size,
                           uint8_t separator, size_t count, tfidf_sink *sink);

/* The steps, a file each. */
tfidf_status tfidf_narrow(tfidf_analyzer *analyzer, const uint32_t *codes, size_t count);
tfidf_status tfidf_clean_start(tfidf_clean *clean);
tfidf_status tfidf_clean_append(tfidf_clean *clean, const uint8_t *kept, size_t length,
                                tfidf_span origin);
/* Appends the folding of part of a source, which is readable up to `readable`. */
tfidf_status tfidf_fold(tfidf_analyzer *analyzer, tfidf_clean *clean, const uint8_t *source,
                        tfidf_span part, const uint8_t *readable);
tfidf_status tfidf_fold_keeping(tfidf_analyzer *analyzer, const uint8_t *source, uint32_t size,
                                const uint8_t *readable);
tfidf_status tfidf_cut(tfidf_clean *clean, bool empty_words, tfidf_spans *words);
tfidf_status tfidf_refine_words(tfidf_analyzer *analyzer);
tfidf_status tfidf_make_grams(tfidf_analyzer *analyzer, tfidf_sink *sink);

/* The letters that a cluster folds to, as `size` bytes, or NULL. */
const uint8_t *tfidf_recall_cluster(const tfidf_alphabet *alphabet, const uint8_t *start,
                                    const uint8_t *end, size_t *size);
void tfidf_remember_cluster(tfidf_alphabet *alphabet, const uint8_t *start, const uint8_t *end,
                            const uint8_t *letters, size_t size);

/* Numbers a question. If it has no answer yet, the analyzer is asking. */
tfidf_status tfidf_ask(tfidf_analyzer *analyzer, tfidf_topic topic, const uint8_t *question,
                       size_t length, uint32_t *id);
void tfidf_memos_trim(tfidf_analyzer *analyzer);

static inline const uint8_t *answer_to(const tfidf_memo *memo, uint32_t id, size_t *length) {
    uint64_t start = id ? memo->ends.items[id - 1] + 1 : 0;
    *length = memo->ends.items[id] - start;
    return memo->answers.items + start;
}

/* A run or a kept spelling: neither a stop word nor stemmed as a whole. */
static inline bool is_protected(const uint8_t *text, tfidf_span word) {
    return (uint8_t)(text[word.start - 1] - BEFORE_KEPT) <= BEFORE_RUN - BEFORE_KEPT;
}

static inline uint32_t character_length(uint8_t first) {
    return 1 + (first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0);
}

/* Reads the character at *at, and moves on. */
ALWAYS_INLINE uint32_t read_code_point(const uint8_t **at) {
    const uint8_t *bytes = *at;
    uint32_t first = bytes[0];
    if (first < 0x80) return *at += 1, first;
    if (first < 0xE0) return *at += 2, (first & 31) << 6 | (bytes[1] & 63);
    if (first < 0xF0) return *at += 3, (first & 15) << 12 | (bytes[1] & 63) << 6 | (bytes[2] & 63);
    if (first == GAP) return *at += 1, GAP_CODE;
    *at += 4;
    return (first & 7) << 18 | (bytes[1] & 63) << 12 | (bytes[2] & 63) << 6 | (bytes[3] & 63);
}

ALWAYS_INLINE tfidf_letter letter_of(const tfidf_alphabet *alphabet, uint32_t code_point) {
    return __atomic_load_n(&alphabet->letters[code_point], __ATOMIC_ACQUIRE);
}

ALWAYS_INLINE tfidf_letter read_letter(const tfidf_alphabet *alphabet, const uint8_t **at) {
    return letter_of(alphabet, read_code_point(at));
}

/* Where the character of a run at `at` ends, with its marks. */
ALWAYS_INLINE uint32_t run_character_end(const tfidf_alphabet *alphabet, const uint8_t *text,
                                         uint32_t at, uint32_t run_end) {
    at += character_length(text[at]);
    while (at < run_end && (uint8_t)(text[at] - 0xE4) > 0xE9 - 0xE4) { /* those start only Han */
        const uint8_t *next = text + at;
        uint8_t role = role_of(read_letter(alphabet, &next));
        if (role != TFIDF_MARK && role != TFIDF_COMBINING_MARK) break;
        at = (uint32_t)(next - text);
    }
    return at;
}

#endif
