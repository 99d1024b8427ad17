/* A trie over sorted words. It branches only while a prefix has many words: the few below a leaf
 * are read from the list itself, so the trie is small and quick to make. */
#ifndef TFIDF_TRIE_H
#define TFIDF_TRIE_H

#include "query/keys.h"

/* A letter is a character's UTF-8 from the top byte down, plus 1. So letters sort as words do. */
#define END_OF_WORD 0

typedef struct {
    uint32_t letter;
    uint32_t below;       /* the letter_bit of every later letter of its words */
    uint32_t first_word;  /* the next node's is the end of its words */
    uint32_t first_child; /* the next node's is the end of its children; a leaf has none */
} tfidf_branch;

/* The children of a node lie together, in order, and a spare node follows them. */
struct tfidf_trie {
    tfidf_strings words;
    ARRAY(tfidf_branch) nodes;
};

static inline size_t letter_size(uint32_t letter) {
    uint32_t lead = (letter - 1) >> 24;
    return 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
}

static inline uint32_t letter_bit(uint32_t letter) {
    return 1u << ((letter ^ letter >> 8 ^ letter >> 16 ^ letter >> 24) & 31);
}

static inline uint32_t letter_at(const tfidf_strings *words, size_t word, size_t offset) {
    size_t at = words->offsets[word] + offset;
    if (at >= words->offsets[word + 1]) return END_OF_WORD;
    uint32_t bytes;
    memcpy(&bytes, words->bytes + at, sizeof bytes); /* strings are padded */
    bytes = __builtin_bswap32(bytes);
    unsigned spare = 32 - 8 * (unsigned)letter_size(bytes | 1);
    return (bytes >> spare << spare) + 1;
}

/* Without a stemmer the lexicon is the terms, and among them are n-grams, which are not words. */
static inline tfidf_status append_term_of(const tfidf_lexicon *lexicon, size_t word,
                                          tfidf_spellings *found) {
    tfidf_spelling term = spelling_of(lexicon->terms, word);
    return memchr(term.bytes, ' ', term.length) ? TFIDF_OK : append_spelling(found, term);
}

/* Appends the terms of the words within `most` (1 or 2) edits of a word, in any order. */
tfidf_status tfidf_list_near(const tfidf_lexicon *lexicon, tfidf_spelling word, size_t most,
                             tfidf_spellings *found);

#endif
