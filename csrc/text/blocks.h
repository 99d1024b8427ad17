/* Folding by the block, while the text is ASCII and the plain characters of one other page. Those
 * keep their length, so each byte is written as far into the output as it lay in the source.
 *
 * Both loops read up to BLOCK_REACH bytes from before `most`, write a block from before there, and
 * return how many bytes they folded. */
#ifndef TFIDF_TEXT_BLOCKS_H
#define TFIDF_TEXT_BLOCKS_H

#include <string.h>

#include "text/vector.h"

#if HAS_VECTOR_SCANNER
#define BLOCK_REACH (FOLD_BLOCK + 2)

VECTOR_STEP block load_block(const uint8_t *bytes) {
    block loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

/* A set that another thread may be adding to. */
VECTOR_STEP block load_set(const tfidf_page_set set) {
    uint64_t low = __atomic_load_n(&set[0], __ATOMIC_ACQUIRE);
    return table_of(low, __atomic_load_n(&set[1], __ATOMIC_ACQUIRE));
}

/* Where characters are not in a set. `rows` and `bits` give their places: see tfidf_page_set. */
VECTOR_STEP block outside(block set, block rows, block bits) {
    return (block)((look_up(set, rows) & bits) == 0);
}

VECTOR_STEP block bit_numbered(block numbers) {
    return look_up(table_of(BIT_BY_LANE, BIT_BY_LANE), numbers);
}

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
    block bits = bit_numbered(bytes >> 4), capital = (block)((block)(bytes - 'A') <= 'Z' - 'A');
    return (ascii_block){bytes | (capital & (uint8_t)(32 * alphabet->lowercase)),
                         outside(table_of(ascii->letters[0], ascii->letters[1]), bytes, bits),
                         outside(table_of(ascii->gaps[0], ascii->gaps[1]), bytes, bits)};
}

VECTOR_TARGET static size_t fold_ascii(const tfidf_alphabet *restrict alphabet,
                                       const uint8_t *source, size_t most, uint8_t *restrict out) {
    for (size_t done = 0; done < most; done += FOLD_BLOCK) {
        ascii_block ascii = read_ascii(alphabet, load_block(source + done));
        block folded = ascii.lowered | ascii.not_letter;
        memcpy(out + done, &folded, sizeof folded);
        uint64_t others = mask_of(ascii.not_letter & ascii.not_gap);
        if (others) return MINIMUM(done + (size_t)__builtin_ctzll(others), most);
    }
    return most;
}

/* A mask has a bit for each byte of the block, or for the first byte of each character. What is
 * shifted past the block's end is carried into the next. */
VECTOR_STEP size_t fold_page_as(const tfidf_alphabet *restrict alphabet, uint32_t number,
                                const uint8_t *source, size_t most, uint8_t *restrict out,
                                bool inside_word, int width, bool has_marks, block page_letters) {
    const uint64_t whole = ((uint64_t)1 << FOLD_BLOCK) - 1, spread = (1u << width) - 1;
    const tfidf_page *page = &alphabet->pages[number];
    block page_gaps = load_set(page->gaps), page_marks = load_set(page->marks);
    block page_combining = load_set(page->combining), page_composing = load_set(page->composing);
    uint8_t first = (uint8_t)(0xE0 | number >> 5);
    uint8_t last_but_one = (uint8_t)(width == 2 ? 0xC0 | number << 1 : 0x80 | (number << 1 & 63));
    uint64_t letters = 0, gaps = 0;
    uint64_t after_gap = !inside_word, after_combining = 0, after_composing = 1;
    for (size_t done = 0; done < most; done += FOLD_BLOCK) {
        const uint8_t *at = source + done;
        block bytes = load_block(at), high = load_block(at + width - 2);
        block low = load_block(at + width - 1), rows = low & 15;
        block bits = bit_numbered((low >> 4 & 3) | ((block)((high & 1) != 0) & 4));
        bits &= (block)((high & 0xFE) == last_but_one);
        if (width == 3) bits &= (block)(bytes == first);
#define STARTS(set) (mask_of(outside(set, rows, bits)) ^ whole)
        ascii_block ascii = read_ascii(alphabet, bytes);
        letters = letters >> FOLD_BLOCK | STARTS(page_letters) * spread;
        gaps = gaps >> FOLD_BLOCK | STARTS(page_gaps) * spread | (mask_of(ascii.not_gap) ^ whole);
        block folded = ascii.lowered | truths_of(gaps);
        memcpy(out + done, &folded, sizeof folded);

        uint64_t others = mask_of(ascii.not_letter) & ~letters & ~gaps;
        if (has_marks) {
            uint64_t combining = STARTS(page_combining), composing = STARTS(page_composing);
            after_gap |= (gaps & whole) << 1;
            after_combining |= combining << width;
            after_composing |= composing << width;
            others |= (STARTS(page_marks) & after_gap) |
                      (combining & (after_combining | (composing & after_composing)));
            after_gap >>= FOLD_BLOCK, after_combining >>= FOLD_BLOCK;
            after_composing >>= FOLD_BLOCK;
        }
#undef STARTS
        if (others) return MINIMUM(done + (size_t)__builtin_ctzll(others), most);
    }
    return most;
}

/* May end inside a character, or after a combining mark whose cluster goes on. */
VECTOR_TARGET static size_t fold_page(const tfidf_alphabet *alphabet, uint32_t number,
                                      const uint8_t *source, size_t most, uint8_t *out,
                                      bool inside_word) {
    const tfidf_page *page = &alphabet->pages[number];
    block letters = load_set(page->letters); /* first: the other sets then cover these */
    bool has_marks = mask_of((block)(load_set(page->marks) != 0));
#define AS(width, marks) \
    fold_page_as(alphabet, number, source, most, out, inside_word, width, marks, letters)
    if (number < TWO_BYTE_PAGES) return has_marks ? AS(2, true) : AS(2, false);
    return has_marks ? AS(3, true) : AS(3, false);
#undef AS
}
#endif

#endif
