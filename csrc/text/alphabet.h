/* The alphabet from inside C: reading characters, and looking up what they fold to. */
#ifndef TFIDF_ALPHABET_H
#define TFIDF_ALPHABET_H

#include "base/cpu.h"

/* Bytes that UTF-8 never uses. In clean text they separate the words, and tell their kinds. */
enum {
    FIRST_SEPARATOR = 0xF8,
    BEFORE_UNSPACED = 0xF9,
    JOINT = 0xFA,       /* a gap that the rules may treat apart */
    BEFORE_KEPT = 0xFB, /* in the search for spellings to keep: before a symbol */
    BEFORE_RUN = 0xFC,
    BEFORE_SEGMENTED = 0xFD,
    BEFORE_WORD = 0xFE, /* where a word touches a run */
    GAP = 0xFF
};

#define GAP_CODE 0x110000u /* what the byte GAP is read as: one past the last code point */

/* A page of code points holds about one alphabet. The alphabets end at U+2000. */
enum { PAGE_LENGTH = 128, PAGES = 0x2000 / PAGE_LENGTH, TWO_BYTE_PAGES = 0x800 / PAGE_LENGTH };

/* Laid out for vector lookups: character c of the page is bit (c >> 4) of byte (c & 15). */
typedef uint64_t tfidf_page_set[2];

typedef struct {
    tfidf_page_set gaps;
    tfidf_page_set letters; /* these fold to themselves, ASCII's case aside, and some are: */
    tfidf_page_set marks, combining, composing;
    tfidf_page_set run; /* these fold to themselves too, and have the role: */
    uint8_t run_role;   /* the first such that the page met, or 0 */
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
static inline uint8_t folded_length(tfidf_letter letter) { return letter >> 48 & 7; }
static inline uint8_t shape_of(tfidf_letter letter) { return letter >> 51 & 7; }

static inline tfidf_letter one_byte_letter(uint8_t byte, tfidf_role role) {
    return byte | (tfidf_letter)1 << 48 | (tfidf_letter)role << 56;
}

static inline uint32_t character_length(uint8_t first) {
    return 1 + (first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0);
}

static inline uint32_t three_byte_code(const uint8_t *bytes) {
    return (bytes[0] & 15u) << 12 | (bytes[1] & 63u) << 6 | (bytes[2] & 63u);
}

/* Reads the character at *at, and moves on. */
ALWAYS_INLINE uint32_t read_code_point(const uint8_t **at) {
    const uint8_t *bytes = *at;
    uint32_t first = bytes[0];
    if (first < 0x80) return *at += 1, first;
    if (first < 0xE0) return *at += 2, (first & 31) << 6 | (bytes[1] & 63);
    if (first < 0xF0) return *at += 3, three_byte_code(bytes);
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

static inline uint8_t role_at(const tfidf_alphabet *alphabet, const uint8_t *at) {
    return role_of(read_letter(alphabet, &at));
}

static inline bool is_continuation(uint8_t byte) { return (byte & 0xC0) == 0x80; }

static inline const uint8_t *previous_character(const uint8_t *at) {
    while (is_continuation(*--at)) {}
    return at;
}

static inline bool is_mark(tfidf_letter letter) {
    uint8_t role = role_of(letter);
    return (role == TFIDF_MARK) | (role == TFIDF_COMBINING_MARK);
}

/* Where the character of a run at `at` ends, with its marks. */
ALWAYS_INLINE uint32_t run_character_end(const tfidf_alphabet *alphabet, const uint8_t *text,
                                         uint32_t at, uint32_t run_end) {
    const uint8_t *next = text + at;
    read_code_point(&next);
    do at = (uint32_t)(next - text);
    while (at < run_end && is_mark(read_letter(alphabet, &next)));
    return at;
}

#endif
