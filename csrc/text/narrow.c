/* UTF-32 to UTF-8. Python's encoder holds the GIL, and takes a branch wherever the width changes:
 * in most scripts, at both ends of every word. This takes none. */
#include <string.h>

#include "text/steps.h"

#define GROUP 64 /* characters encoded together, before the first is stored: see cpu.h */

ALWAYS_INLINE uint8_t *narrow_group(const uint32_t *restrict codes, uint8_t *restrict out) {
    uint32_t words[GROUP];
    uint8_t widths[GROUP];
    for (int i = 0; i < GROUP; i++) {
        int32_t code = (int32_t)codes[i], two = -(code > 0x7F), three = -(code > 0x7FF);
        int32_t four = -(code > 0xFFFF), spare = 3 + two + three + four;
        /* Six bits a byte, as in the longest form, from which the spare bytes are then dropped. */
        uint32_t bits = (uint32_t)(code >> 18 | (code >> 4 & 0x3F00) | (code & 0xFC0) << 10 |
                                   (code & 0x3F) << 24);
        uint32_t lead = (uint32_t)(0x40 | (three & 0x20) | (four & 0x10));
        uint32_t word = (bits | 0x80808080u) >> 8 * spare | lead;
        words[i] = (word & (uint32_t)two) | (uint32_t)(code & ~two);
        widths[i] = (uint8_t)(4 - spare);
    }
    uint64_t ends[GROUP / 8];
    memcpy(ends, widths, sizeof ends);
    for (int i = 0; i < GROUP / 8; i++) {
        uint64_t sums = ends[i] * 0x0101010101010101u;
        uint32_t eight[8];
        memcpy(eight, words + 8 * i, sizeof eight);
        for (int j = 0; j < 8; j++) memcpy(out + (uint8_t)(sums << 8 >> 8 * j), &eight[j], 4);
        out += sums >> 56;
    }
    return out;
}

ALWAYS_INLINE size_t narrow(const uint32_t *codes, size_t count, uint8_t *out) {
    uint8_t *next = out;
    for (; count >= GROUP; count -= GROUP, codes += GROUP) next = narrow_group(codes, next);
    uint32_t last[GROUP] = {0};
    memcpy(last, codes, count * sizeof *codes);
    return (size_t)(narrow_group(last, next) - out) - (GROUP - count);
}

static size_t narrow_portable(const uint32_t *codes, size_t count, uint8_t *out) {
    return narrow(codes, count, out);
}

VECTOR_TARGET static size_t narrow_vector(const uint32_t *codes, size_t count, uint8_t *out) {
    return narrow(codes, count, out);
}

tfidf_status tfidf_narrow(const uint32_t *codes, size_t count, tfidf_bytes *out) {
    TRY(RESERVE(*out, 4 * (count + GROUP)));
    out->count = (tfidf_vectors ? narrow_vector : narrow_portable)(codes, count, out->items);
    return TFIDF_OK;
}
