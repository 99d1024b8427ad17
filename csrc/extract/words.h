/* One text's tokens as the words that a reader sees: "state-of-the-art" and "O'Brien's" are one. */
#ifndef TFIDF_WORDS_H
#define TFIDF_WORDS_H

#include "base/table.h"

/* What lies between a word and the one before. */
typedef enum { LINK_BROKEN, LINK_SPACE, LINK_TOUCHING } word_link;

typedef struct {
    uint32_t start, end;             /* in the text, without a final "'s" */
    uint32_t first_token, end_token; /* likewise */
    tfidf_span key;                  /* its terms in `keys`; neighbours' keys are neighbours too */
    uint32_t sentence;
    uint8_t kind, link;
} text_word;

typedef struct {
    ARRAY(text_word) words;
    ARRAY(uint8_t) keys; /* padded, and fit for a tfidf_table */
    uint64_t next_break; /* the first that lies past the tokens read */
} word_list;

static inline bool is_keyword_kind(uint8_t kind) { return kind < TFIDF_KIND_NUMBER; }

/* Fills the list with the words of text `row`, which follows any read before. Tokens count
 * from that text's first. */
tfidf_status tfidf_read_words(const tfidf_passages *passages, uint64_t row, word_list *list);

#endif
