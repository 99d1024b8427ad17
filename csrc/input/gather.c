/* Copying texts end to end, as UTF-8. */
#include <string.h>

#include "base/cpu.h"

#define GROUP 32 /* characters encoded together, before the first is stored: see cpu.h */
#define STRETCH 512 /* bytes that are checked together */
#define FETCH_AHEAD 4 /* texts */

/* Python's encoder holds the GIL, and takes a branch wherever the width changes: in most scripts,
 * at both ends of every word. This takes one for a group. */
ALWAYS_INLINE uint8_t *narrow_group(const uint32_t *restrict codes, uint8_t *restrict out) {
    uint32_t all = 0;
    for (int i = 0; i < GROUP; i++) all |= codes[i];
    if (all < 0x80) {
        for (int i = 0; i < GROUP; i++) out[i] = (uint8_t)codes[i];
        return out + GROUP;
    }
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

ALWAYS_INLINE uint8_t *narrow(const uint32_t *codes, size_t count, uint8_t *out) {
    for (; count >= GROUP; count -= GROUP, codes += GROUP) out = narrow_group(codes, out);
    uint32_t last[GROUP] = {0};
    memcpy(last, codes, count * sizeof *codes);
    return narrow_group(last, out) - (GROUP - count);
}

/* Whether a byte may not follow these three, the nearest first. It has no branches, so that a loop
 * over it fills vectors. */
ALWAYS_INLINE uint8_t is_misplaced(uint8_t byte, uint8_t one, uint8_t two, uint8_t three) {
    uint8_t must_continue = (one >= 0xC0) | (two >= 0xE0) | (three >= 0xF0);
    uint8_t too_long = ((byte & 0xFE) == 0xC0) | ((one == 0xE0) & (byte < 0xA0)) |
                       ((one == 0xF0) & (byte < 0x90));
    uint8_t no_character = (byte > 0xF4) | ((one == 0xF4) & (byte >= 0x90)) |
                           ((one == 0xED) & (byte >= 0xA0));
    return (must_continue ^ ((byte & 0xC0) == 0x80)) | too_long | no_character;
}

/* The last byte is ASCII. Most stretches of English need only the first, quick look. */
ALWAYS_INLINE bool is_utf8(const uint8_t *bytes, size_t size) {
    uint8_t misplaced = 0;
    for (size_t i = 0; i < MINIMUM(size, 3); i++)
        misplaced |= is_misplaced(bytes[i], i > 0 ? bytes[i - 1] : 0, i > 1 ? bytes[i - 2] : 0, 0);
    for (size_t start = 3, end; start < size; start = end) {
        end = MINIMUM(start + STRETCH, size);
        uint8_t all = bytes[start - 3] | bytes[start - 2] | bytes[start - 1];
        for (size_t i = start; i < end; i++) all |= bytes[i];
        if (all < 0x80) continue;
        for (size_t i = start; i < end; i++)
            misplaced |= is_misplaced(bytes[i], bytes[i - 1], bytes[i - 2], bytes[i - 3]);
    }
    return !misplaced;
}

ALWAYS_INLINE uint64_t gather(const tfidf_source *sources, size_t count, uint8_t separator,
                              bool check, uint8_t *out) {
    uint8_t *next = out;
    for (size_t i = 0; i < count; i++) {
        tfidf_source source = sources[i];
        __builtin_prefetch(sources[MINIMUM(i + FETCH_AHEAD, count - 1)].start);
        if (source.encoding == TFIDF_UTF32) next = narrow(source.start, source.length, next);
        else next = (uint8_t *)memcpy(next, source.start, source.length) + source.length;
        *next++ = check ? 0 : separator; /* so that all texts are checked in one loop */
    }
    if (check && !is_utf8(out, (size_t)(next - out))) return UINT64_MAX;
    for (size_t i = 0, at = 0; check && i < count; i++, at++)
        out[at += sources[i].length] = separator;
    return count ? (uint64_t)(next - out) - 1 : 0;
}

VECTOR_TARGET static uint64_t gather_vector(const tfidf_source *sources, size_t count,
                                            uint8_t separator, bool check, uint8_t *out) {
    return gather(sources, count, separator, check, out);
}

uint64_t tfidf_gather(const tfidf_source *sources, uint64_t count, uint8_t separator, bool check,
                      uint8_t *out) {
    if (tfidf_vectors) return gather_vector(sources, count, separator, check, out);
    return gather(sources, count, separator, check, out);
}

uint64_t tfidf_gather_room(const tfidf_source *sources, uint64_t count) {
    uint64_t room = count + 4 * GROUP;
    for (uint64_t i = 0; i < count; i++)
        room += (uint64_t)sources[i].length * (sources[i].encoding == TFIDF_UTF32 ? 4 : 1);
    return room;
}

void tfidf_copy(void *to, const void *from, uint64_t size) { memcpy(to, from, size); }
