#include "text/alphabet.h"

#include <string.h>

tfidf_alphabet *tfidf_alphabet_new(bool lowercase, const tfidf_letter *ascii, const char *asked,
                                   uint64_t asked_count) {
    tfidf_alphabet *alphabet = tfidf_alloc_sparse(sizeof *alphabet);
    if (!alphabet) return NULL;
    alphabet->lowercase = lowercase;
    alphabet->letters[GAP_CODE] = one_byte_letter(GAP, TFIDF_GAP);
    for (int code = 0; code < 128; code++)
        if (!memchr(asked, code, asked_count))
            tfidf_alphabet_define(alphabet, code, ascii[code], false);
    return alphabet;
}

static void add_to(tfidf_page_set set, uint32_t code_point) {
    uint32_t bit = (code_point & 15) * 8 + (code_point >> 4 & 7);
    __atomic_fetch_or(&set[bit / 64], (uint64_t)1 << bit % 64, __ATOMIC_RELEASE);
}

/* Whether the letter's bytes are those that folding by the block would write. */
static bool is_plain(const tfidf_alphabet *alphabet, uint32_t code_point, tfidf_letter letter) {
    const uint8_t *bytes = (const uint8_t *)&letter;
    if (alphabet->lowercase && code_point >= 'A' && code_point <= 'Z') code_point += 'a' - 'A';
    if (folded_length(letter) != character_length(*bytes)) return false;
    return read_code_point(&bytes) == code_point;
}

/* Whether the page's runs have this role, which they get if they had none. */
static bool claim(tfidf_page *page, uint8_t role) {
    uint8_t held = 0;
    __atomic_compare_exchange_n(&page->run_role, &held, role, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return !held || held == role;
}

static void add_to_page(tfidf_alphabet *alphabet, uint32_t code_point, tfidf_letter letter,
                        bool composes) {
    tfidf_page *page = &alphabet->pages[code_point / PAGE_LENGTH];
    uint8_t role = role_of(letter);
    bool mark = role == TFIDF_MARK || role == TFIDF_COMBINING_MARK;
    if (role == TFIDF_GAP && (uint8_t)letter == GAP) add_to(page->gaps, code_point);
    bool run = role >= TFIDF_RUN && claim(page, role);
    if ((role != TFIDF_WORD && !mark && !run) || !is_plain(alphabet, code_point, letter)) return;
    if (mark) add_to(page->marks, code_point);
    if (role == TFIDF_COMBINING_MARK) add_to(page->combining, code_point);
    if (composes) add_to(page->composing, code_point);
    add_to(run ? page->run : page->letters, code_point); /* last, for threads that are reading */
}

void tfidf_alphabet_define(tfidf_alphabet *alphabet, uint32_t code_point, tfidf_letter letter,
                           bool composes) {
    /* Only folding by the block looks back at what a mark might compose with. */
    bool needs_neighbour = composes && role_of(letter) == TFIDF_COMBINING_MARK;
    tfidf_letter alone = needs_neighbour ? letter >> 51 << 51 : letter; /* its role and shape */
    __atomic_store_n(&alphabet->letters[code_point], alone, __ATOMIC_RELEASE);
    if (code_point / PAGE_LENGTH < PAGES) add_to_page(alphabet, code_point, letter, composes);
}
