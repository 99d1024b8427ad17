/* Three shortcuts for fold.c. Each writes the words that its rule would, for as long as it safely
 * can, and then leaves the next character to the rule:
 *
 *     take_word_rest  the rest of a word or run, with one test a character
 *     take_ascii      blocks of ASCII
 *     take_page       blocks of ASCII and one other alphabet, such as Cyrillic or Thai */
#ifndef TFIDF_TEXT_SHORTCUTS_H
#define TFIDF_TEXT_SHORTCUTS_H

#include "text/blocks.h"
#include "text/writer.h"

/* Whether a cluster ends before the character at `at`, for certain. */
static inline bool ends_cluster(const tfidf_alphabet *alphabet, const uint8_t *at) {
    uint8_t role = role_at(alphabet, at);
    return (uint8_t)(role - TFIDF_GAP) <= TFIDF_MARK - TFIDF_GAP || role >= TFIDF_UNSPACED;
}

/* Takes the characters that go on with the word in hand and stay `width` bytes long. The width is
 * a constant, so where each is written does not wait for the letter before it. */
ALWAYS_INLINE const uint8_t *take_word_rest(writer *to, const uint8_t *at, const uint8_t *stop,
                                            unsigned width) {
    bool after_mark = false;
    unsigned lead = (2u << width) - 2; /* the top bits of a first byte: 110 or 1110 */
    for (; at < stop && (unsigned)*at >> (7 - width) == lead; at += width, to->out += width) {
        tfidf_letter letter = read_letter(to->alphabet, &(const uint8_t *){at});
        uint8_t role = role_of(letter);
        /* A combining mark has bytes if it is inert alone, so it may follow anything but another.
         * Marks come at random, so the three cases are summed and take no branch. */
        bool mark = role == TFIDF_COMBINING_MARK;
        unsigned goes_on = (role == to->state) + (role == TFIDF_MARK) + (mark > after_mark);
        if (UNLIKELY(goes_on * folded_length(letter) != width)) break;
        memcpy(to->out, &letter, sizeof letter);
        after_mark = mark;
    }
    bool may_not_be_alone = after_mark && !(at < stop && ends_cluster(to->alphabet, at));
    if (may_not_be_alone) at -= width, to->out -= width;
    return at;
}

#if HAS_VECTOR_SCANNER
/* Starting on a page costs about as much as this many bytes by the letter. A script that spans
 * pages never earns that back, so after a few tries it is tried only now and then. */
#define PAGE_COST 16
#define MOST_CREDIT (3 * PAGE_COST)

typedef struct {
    const uint8_t *stop; /* blocks start before here */
    ptrdiff_t credit;    /* bytes that pages have saved lately */
} block_state;

ALWAYS_INLINE block_state block_start(const uint8_t *at, const uint8_t *stop,
                                      const uint8_t *readable, bool tracked) {
    bool usable = tfidf_vectors && !tracked && readable - at > BLOCK_REACH;
    return (block_state){usable ? MINIMUM(stop, readable - BLOCK_REACH) : at, MOST_CREDIT};
}

/* Moves past bytes that blocks have folded. Outside ASCII, their letters have this role. */
ALWAYS_INLINE void move_on(writer *to, const uint8_t **at, size_t folded, uint8_t role) {
    *at += folded, to->out += folded;
    uint8_t last = to->out[-1];
    if (folded) to->state = last >= FIRST_SEPARATOR ? TFIDF_GAP : last < 0x80 ? TFIDF_WORD : role;
}

ALWAYS_INLINE void take_ascii(writer *to, const uint8_t **at, const block_state *blocks) {
    if (*at >= blocks->stop || to->state > TFIDF_WORD) return;
    uint32_t ahead;
    memcpy(&ahead, *at, sizeof ahead);
    if (ahead & 0x80808080u) return; /* a lone space is not worth a block */
    size_t folded = fold_ascii(to->alphabet, *at, (size_t)(blocks->stop - *at), to->out);
    move_on(to, at, folded, TFIDF_WORD);
}

/* How much of some bytes folded by the block is whole characters and whole clusters. */
static inline size_t settled(const tfidf_alphabet *alphabet, const uint8_t *at, size_t folded) {
    while (folded && is_continuation(at[folded])) folded--;
    if (!folded || ends_cluster(alphabet, at + folded)) return folded;
    const uint8_t *last = previous_character(at + folded);
    return role_at(alphabet, last) == TFIDF_COMBINING_MARK ? (size_t)(last - at) : folded;
}

/* Tries the page of the character that was just written. False if that is not worth it. */
ALWAYS_INLINE bool take_page(writer *to, const uint8_t **at, uint32_t code_point,
                             block_state *blocks) {
    uint32_t page = code_point / PAGE_LENGTH;
    if (!page || page >= PAGES || *at >= blocks->stop) return false;
    bool runs = to->state > TFIDF_WORD;
    const uint8_t *run_role = &to->alphabet->pages[page].run_role;
    if (runs && to->state != __atomic_load_n(run_role, __ATOMIC_RELAXED)) return false;
    if (++blocks->credit <= 0) return false;
    size_t most = (size_t)(blocks->stop - *at);
    bool in_word = to->state == TFIDF_WORD;
    size_t folded = runs ? fold_runs(to->alphabet, page, *at, most, to->out)
                         : fold_page(to->alphabet, page, *at, most, to->out, in_word);
    move_on(to, at, settled(to->alphabet, *at, folded), runs ? to->state : TFIDF_WORD);
    blocks->credit = MINIMUM(blocks->credit + (ptrdiff_t)folded - PAGE_COST, MOST_CREDIT);
    return true;
}
#else
typedef const void *block_state;
#define block_start(at, stop, readable, tracked) (readable)
#define take_ascii(to, at, blocks) (void)(blocks)
#define take_page(to, at, code_point, blocks) false
#endif

#endif
