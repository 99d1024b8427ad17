/* Clean text to the spans of its words: the edges of the separator mask, 64 bytes at a time. */
#include <string.h>

#include "base/set_bits.h"
#include "text/steps.h"
#include "text/vector.h"

#define BLOCK 64

static inline uint64_t portable_separators(const uint8_t *text) {
    uint64_t mask = 0;
    for (int i = 0; i < BLOCK; i += 8) {
        uint64_t bytes;
        memcpy(&bytes, text + i, sizeof bytes);
        /* The top bit stays in each byte that is 0xF8 or more. */
        uint64_t tops = bytes & ((bytes & 0x7F7F7F7F7F7F7F7Fu) + 0x0808080808080808u);
        mask |= (uint64_t)packed_truths(tops >> 7 & 0x0101010101010101u) << i;
    }
    return mask;
}

static inline void portable_offsets(uint32_t *out, uint32_t base, const uint64_t *steps) {
    for (int i = 0; i < 8; i++) out[i] = base + (uint8_t)(*steps >> 8 * i);
}

ALWAYS_INLINE tfidf_status cut_edges(const uint8_t *text, size_t size, bool drop_single_bytes,
                                     tfidf_spans *words, uint64_t (*separators)(const uint8_t *),
                                     void (*offsets)(uint32_t *, uint32_t, const uint64_t *)) {
    size_t count = 0; /* of edges: starts and ends alternate, as they do in an array of spans */
    uint64_t last_was_separator = 1;
    for (size_t at = 0; at <= size; at += BLOCK) {
        TRY(RESERVE(*words, count / 2 + BLOCK));
        uint64_t mask = separators(text + at);
        uint64_t next_is_separator = text[at + BLOCK] >= FIRST_SEPARATOR;
        if (drop_single_bytes)
            mask |= (mask << 1 | last_was_separator) & (mask >> 1 | next_is_separator << 63);
        uint64_t edges = mask ^ (mask << 1 | last_was_separator);
        last_was_separator = mask >> 63;
        uint32_t *out = (uint32_t *)words->items;
        for (int i = 0; i < BLOCK; i += 8) { /* writing too many spares a branch for each */
            uint8_t eight = (uint8_t)(edges >> i);
            offsets(out + count, (uint32_t)(at + i), &set_bits[eight]);
            count += (size_t)__builtin_popcount(eight);
        }
    }
    words->count = count / 2;
    return TFIDF_OK;
}

#if HAS_VECTOR_SCANNER
VECTOR_TARGET static tfidf_status cut_vector(const uint8_t *text, size_t size,
                                             bool drop_single_bytes, tfidf_spans *words) {
    return cut_edges(text, size, drop_single_bytes, words, vector_separators, vector_offsets);
}
#endif

static tfidf_status cut_at_every_gap(const uint8_t *text, size_t size, tfidf_spans *words) {
    words->count = 0;
    for (uint32_t start = 1, at = 1; at < size; at++) {
        if (text[at] != GAP) continue;
        TRY(RESERVE(*words, words->count + 1));
        words->items[words->count++] = (tfidf_span){start, at};
        start = at + 1;
    }
    return TFIDF_OK;
}

tfidf_status tfidf_cut(tfidf_clean *clean, const tfidf_rules *rules, tfidf_spans *words) {
    uint8_t *text = clean->text.items;
    size_t size = clean->text.count;
    memset(text + size, GAP, BLOCK + 1);
    bool drop_single_bytes = rules->fewest_letters > 1;
    if (rules->empty_words) return cut_at_every_gap(text, size, words);
#if HAS_VECTOR_SCANNER
    if (tfidf_vectors) return cut_vector(text, size, drop_single_bytes, words);
#endif
    return cut_edges(text, size, drop_single_bytes, words, portable_separators, portable_offsets);
}
