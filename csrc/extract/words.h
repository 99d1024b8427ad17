/* One text's tokens as the words that a reader sees: "state-of-the-art" and "O'Brien's" are one. */
#ifndef TFIDF_WORDS_H
#define TFIDF_WORDS_H

#include "base/table.h"

/* What lies between a word and the one before. Two words of one name have LINK_NAME. */
typedef enum { LINK_BROKEN, LINK_SPACE, LINK_TOUCHING, LINK_NAME } word_link;

typedef struct {
    uint32_t start, end;             /* in the text, without a final "'s" */
    uint32_t first_token, end_token; /* likewise */
    tfidf_span key;                  /* its terms in `keys`; neighbours' keys are neighbours too */
    uint32_t sentence;
    uint16_t traits;
    uint8_t kind, link;
    uint8_t capitals; /* counted up to two */
    bool has_lower, unspaced;
    bool opens;  /* it stands where any word may have a capital */
    bool recurs; /* it follows the same word elsewhere too */
} text_word;

typedef struct {
    ARRAY(text_word) words;
    ARRAY(uint8_t) keys; /* padded, and fit for a tfidf_table */
    uint64_t next_break; /* the first that lies past the tokens read */
} word_list;

static inline bool is_keyword_kind(uint8_t kind) { return kind < TFIDF_KIND_VERB; }

/* Whether it has a capital that its place does not explain. */
static inline bool is_capitalised(const text_word *word) { return word->capitals > word->opens; }

#define ABANDONED TFIDF_TOO_LARGE /* any failure serves, since nobody reads it */

static inline bool is_abandoned(const tfidf_tagged_texts *texts) {
    return __atomic_load_n(texts->abandoned, __ATOMIC_RELAXED);
}

/* Fills the list with the words of text `row`, which follows any read before. Tokens count
 * from that text's first. */
tfidf_status tfidf_read_words(const tfidf_tagged_texts *texts, uint64_t row, word_list *list);

/* Settles each word's kind by its capitals and its neighbours, and links the words of each name.
 * `recurs` must be set. */
void tfidf_read_context(text_word *words, size_t count);

/* Returns how much the words from `first` to `last` look like a whole noun phrase, from 0 to 1.
 * The text's words stop before `end`. */
double tfidf_phrase_worth(const text_word *first, const text_word *last, const text_word *end,
                          uint32_t max_words);

#endif
