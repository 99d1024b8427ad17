/* Folding a block of bytes at a time, while the text is ASCII and the plain characters of one other
 * page. A plain letter folds to itself, and a gap to as many GAP bytes as it has. So nothing moves,
 * and the work is only to tell each byte's class, and to find the first that is neither:
 *
 *     source   K o t , к о т !  É ...
 *     letters  1 1 1 . 1 1 1 .  .
 *     gaps     . . . 1 . . . 1  .      É is in neither set, so the block ends there
 *     out      k o t | к о т |
 *
 * A page's letters may instead be those of a run, such as Thai. The gap before each run then turns
 * into its BEFORE_RUN, and the block ends where a run touches a word.
 *
 * All loops read up to BLOCK_REACH bytes from before `most`, write a block from before there, and
 * return how many bytes they folded. */
#ifndef TFIDF_TEXT_BLOCKS_H
#define TFIDF_TEXT_BLOCKS_H

#include "text/sets.h"

#if HAS_VECTOR_SCANNER
#define BLOCK_REACH (FOLD_BLOCK + 2) /* a character that starts in a block may end past it */

/* The reverse of mask_of. */
VECTOR_STEP block truths_of(uint64_t mask) {
    typedef uint64_t words __attribute__((vector_size(FOLD_BLOCK)));
    static const uint64_t byte_by_lane[] = {0, 0x0101010101010101u, 0x0202020202020202u,
                                            0x0303030303030303u};
    block bytes = look_up((block)((words){0} + mask), load_block((const uint8_t *)byte_by_lane));
    return (block)((bytes & table_of(BIT_BY_LANE, BIT_BY_LANE)) != 0);
}

typedef struct {
    block lowered, not_letter, not_gap;
} ascii_block;

VECTOR_STEP ascii_block read_ascii(const tfidf_alphabet *alphabet, block bytes) {
    const tfidf_page *ascii = &alphabet->pages[0]; /* complete before threads share it */
    set_places places = {bytes, bit_numbered(bytes >> 4)}; /* bytes past ASCII are in no set */
    block capital = (block)((block)(bytes - 'A') <= 'Z' - 'A');
    return (ascii_block){bytes | (capital & (uint8_t)(32 * alphabet->lowercase)),
                         outside(table_of(ascii->letters[0], ascii->letters[1]), places),
                         outside(table_of(ascii->gaps[0], ascii->gaps[1]), places)};
}

VECTOR_TARGET static inline size_t fold_ascii(const tfidf_alphabet *restrict alphabet,
                                              const uint8_t *source, size_t most,
                                              uint8_t *restrict out) {
    for (size_t done = 0; done < most; done += FOLD_BLOCK) {
        ascii_block ascii = read_ascii(alphabet, load_block(source + done));
        block folded = ascii.lowered | ascii.not_letter; /* true is 0xFF, which is GAP */
        memcpy(out + done, &folded, sizeof folded);
        uint64_t others = mask_of(ascii.not_letter & ascii.not_gap);
        if (others) return MINIMUM(done + (size_t)__builtin_ctzll(others), most);
    }
    return most;
}

typedef struct {
    block marks, combining, composing;                    /* the page's sets */
    uint64_t after_gap, after_combining, after_composing; /* carried from the block before */
} mark_check;

/* The marks that are not plain where they stand: after a gap, after another that they may change
 * places with, or after a letter that they may compose with. Shifting a mask by a character's width
 * gives the characters that follow its own. */
VECTOR_STEP uint64_t doubtful_marks(mark_check *check, set_places places, uint64_t gaps,
                                    int width) {
    uint64_t combining = starts_in(check->combining, places);
    uint64_t composing = starts_in(check->composing, places);
    uint64_t after_gap = check->after_gap | (gaps & WHOLE_BLOCK) << 1;
    uint64_t after_combining = check->after_combining | combining << width;
    uint64_t after_composing = check->after_composing | composing << width;
    check->after_gap = after_gap >> FOLD_BLOCK;
    check->after_combining = after_combining >> FOLD_BLOCK;
    check->after_composing = after_composing >> FOLD_BLOCK;
    return (starts_in(check->marks, places) & after_gap) | (combining & after_combining) |
           (combining & composing & after_composing);
}

typedef struct {
    uint64_t after_run, after_word; /* carried from the block before */
} run_check;

/* Turns the gap before each run into BEFORE_RUN: in `folded`, or for a run that starts the block,
 * in the byte before `out`. Adds to `others` where a run touches a word, with no gap to turn. */
VECTOR_STEP block with_runs_marked(run_check *check, block folded, uint64_t runs, uint64_t words,
                                   uint64_t *others, uint8_t *out) {
    uint64_t after_run = check->after_run | (runs & WHOLE_BLOCK) << 1;
    uint64_t after_word = check->after_word | words << 1;
    *check = (run_check){after_run >> FOLD_BLOCK, after_word >> FOLD_BLOCK};
    *others |= ((words & after_run) | (runs & after_word)) & WHOLE_BLOCK;
    uint64_t starts = runs & ~after_run & ~*others;
    out[-1] ^= (uint8_t)((starts & 1) * (GAP ^ BEFORE_RUN));
    return folded ^ (truths_of(starts >> 1) & (GAP ^ BEFORE_RUN));
}

/* Always a constant, so each kind of page gets a loop of its own. */
typedef struct {
    int width; /* of its characters, in bytes */
    bool has_marks, has_runs;
} page_kind;

VECTOR_STEP size_t fold_page_as(page_kind kind, const tfidf_alphabet *restrict alphabet,
                                uint32_t number, block page_letters, const uint8_t *source,
                                size_t most, uint8_t *restrict out, bool inside_word) {
    const tfidf_page *page = &alphabet->pages[number];
    block page_gaps = load_set(page->gaps);
    /* What came before the first block is not known, so it is taken to compose. */
    mark_check marks = {load_set(page->marks), load_set(page->combining), load_set(page->composing),
                        .after_gap = !inside_word, .after_composing = 1};
    run_check runs = {.after_run = 1};
    const uint64_t all_bytes = (1u << kind.width) - 1; /* spreads a first byte's bit over the rest */
    uint64_t letters = 0, gaps = 0;                    /* bits past the block are the next one's */
    for (size_t done = 0; done < most; done += FOLD_BLOCK) {
        ascii_block ascii = read_ascii(alphabet, load_block(source + done));
        set_places places = read_page(source + done, number, kind.width);
        uint64_t ascii_letters = mask_of(ascii.not_letter) ^ WHOLE_BLOCK;
        letters = letters >> FOLD_BLOCK | starts_in(page_letters, places) * all_bytes;
        gaps = gaps >> FOLD_BLOCK | starts_in(page_gaps, places) * all_bytes;
        gaps |= mask_of(ascii.not_gap) ^ WHOLE_BLOCK;

        block folded = ascii.lowered | truths_of(gaps);
        uint64_t others = ~(ascii_letters | letters | gaps) & WHOLE_BLOCK;
        if (kind.has_marks) others |= doubtful_marks(&marks, places, gaps, kind.width);
        if (kind.has_runs)
            folded = with_runs_marked(&runs, folded, letters, ascii_letters, &others, out + done);
        memcpy(out + done, &folded, sizeof folded);
        if (others) return MINIMUM(done + (size_t)__builtin_ctzll(others), most);
    }
    return most;
}

/* May end inside a character, or after a combining mark whose cluster goes on. */
VECTOR_TARGET static inline size_t fold_page(const tfidf_alphabet *alphabet, uint32_t number,
                                             const uint8_t *source, size_t most, uint8_t *out,
                                             bool inside_word) {
    const tfidf_page *page = &alphabet->pages[number];
    block letters = load_set(page->letters); /* first: the other sets then cover these */
    bool has_marks = mask_of((block)(load_set(page->marks) != 0));
#define AS(width, marks)                                                                    \
    fold_page_as((page_kind){width, marks, false}, alphabet, number, letters, source, most, out, \
                 inside_word)
    if (number < TWO_BYTE_PAGES) return has_marks ? AS(2, true) : AS(2, false);
    return has_marks ? AS(3, true) : AS(3, false);
#undef AS
}

/* The same, from inside a run of a page whose characters have three bytes. */
VECTOR_TARGET static inline size_t fold_runs(const tfidf_alphabet *alphabet, uint32_t number,
                                             const uint8_t *source, size_t most, uint8_t *out) {
    const tfidf_page *page = &alphabet->pages[number];
    block letters = load_set(page->letters);
    letters = (letters & load_set(page->marks)) | load_set(page->run);
    const page_kind kind = {.width = 3, .has_marks = true, .has_runs = true};
    return fold_page_as(kind, alphabet, number, letters, source, most, out, true);
}
#endif

#endif
