/* Asking of a whole block of bytes which of its characters are in one of a page's sets.
 *
 * A set has 128 bits, in 16 bytes: the size of the table that one vector lookup reads. A character's
 * low four bits choose the byte, and its next three the bit. So "k", 0x6B, is bit 6 of byte 11:
 *
 *     in the set  =  look_up(set, 0xB) & look_up({1, 2, 4, ...}, 6) */
#ifndef TFIDF_TEXT_SETS_H
#define TFIDF_TEXT_SETS_H

#include <string.h>

#include "text/vector.h"

#if HAS_VECTOR_SCANNER
#define WHOLE_BLOCK (((uint64_t)1 << FOLD_BLOCK) - 1)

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

/* Where each of a block's characters would be in a tfidf_page_set: which of its 16 bytes, and which
 * bit of that. A character of another page has no bit. */
typedef struct {
    block bytes, bits;
} set_places;

VECTOR_STEP block outside(block set, set_places places) {
    return (block)((look_up(set, places.bytes) & places.bits) == 0);
}

/* A mask has a bit for each byte of the block. This one has the first bytes of a set's members. */
VECTOR_STEP uint64_t starts_in(block set, set_places places) {
    return mask_of(outside(set, places)) ^ WHOLE_BLOCK;
}

/* 1 << number % 8 */
VECTOR_STEP block bit_numbered(block numbers) {
    return look_up(table_of(BIT_BY_LANE, BIT_BY_LANE), numbers);
}

/* Reads each byte as if it started a character of the page, `width` bytes long. Such a character
 * ends in the bytes xxxxxxxa 10bbcccc, where the x's and any byte before them name the page, and
 * abbcccc is its number there. */
VECTOR_STEP set_places read_page(const uint8_t *at, uint32_t page, int width) {
    block high = load_block(at + width - 2), low = load_block(at + width - 1);
    uint8_t page_high = (uint8_t)(width == 2 ? 0xC0 | page << 1 : 0x80 | (page << 1 & 63));
    block on_page = (block)((high & 0xFE) == page_high);
    if (width == 3) on_page &= (block)(load_block(at) == (uint8_t)(0xE0 | page >> 5));
    block abb = ((block)((high & 1) != 0) & 4) | (low >> 4 & 3);
    return (set_places){low & 15, bit_numbered(abb) & on_page};
}
#endif

#endif
