/* What depends on the case of a letter's neighbours: final sigma, and humps. Those are the capitals
 * that start a part of an identifier, such as the H and R of parseHTTPResponse. */
#include <string.h>

#include "text/steps.h"

typedef uint8_t sixteen __attribute__((vector_size(16))); /* every 64-bit CPU has these */

ALWAYS_INLINE uint8_t shape_at(tfidf_work *work, const uint8_t **at) {
    tfidf_letter letter = read_letter(work->rules.alphabet, at);
    /* Another thread may define it before folding asks, and the text must still be read again. */
    if (UNLIKELY(role_of(letter) == TFIDF_UNKNOWN)) work->memos.asking = true;
    return shape_of(letter);
}

static uint8_t shape_before(tfidf_work *work, const uint8_t *start, const uint8_t *at) {
    uint8_t shape = TFIDF_CLINGS;
    while (at > start && shape == TFIDF_CLINGS) {
        at = previous_character(at);
        shape = shape_at(work, &(const uint8_t *){at});
    }
    return shape;
}

/* Moves past the next character that does not cling, and returns its shape. */
static uint8_t shape_after(tfidf_work *work, const uint8_t **at, const uint8_t *end) {
    uint8_t shape = TFIDF_CLINGS;
    while (*at < end && shape == TFIDF_CLINGS) shape = shape_at(work, at);
    return shape;
}

static bool is_cased(uint8_t shape) { return shape == TFIDF_CAPITAL || shape == TFIDF_SMALL; }

bool tfidf_is_final(tfidf_work *work, const uint8_t *start, const uint8_t *at, const uint8_t *end) {
    const uint8_t *next = at + character_length(*at);
    return is_cased(shape_before(work, start, at)) && !is_cased(shape_after(work, &next, end));
}

static bool is_capital_a_hump(tfidf_work *work, const uint8_t *start, const uint8_t *at,
                              const uint8_t *end) {
    const uint8_t *next = at + character_length(*at);
    uint8_t before = shape_before(work, start, at);
    if (before == TFIDF_SMALL) return true;
    if (before != TFIDF_CAPITAL && before != TFIDF_DIGIT) return false;
    if (shape_after(work, &next, end) != TFIDF_SMALL) return false;
    return next[-1] != 's' || shape_after(work, &next, end) == TFIDF_SMALL; /* URLs is a plural */
}

ALWAYS_INLINE bool is_hump(tfidf_work *work, const uint8_t *start, const uint8_t *at,
                           const uint8_t *end) {
    uint8_t shape = shape_at(work, &(const uint8_t *){at});
    return UNLIKELY(shape == TFIDF_CAPITAL) && is_capital_a_hump(work, start, at, end);
}

static inline sixteen load_sixteen(const uint8_t *at) {
    sixteen bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* A bit for each of 64 bytes that may be a hump: the first of a longer character, or an ASCII
 * capital that follows no space and has a neighbour past 'Z', as small letters are. */
static inline uint64_t candidates(const uint8_t *at) {
    uint64_t mask = 0, halves[2];
    for (int i = 0; i < 64; i += 16) {
        sixteen bytes = load_sixteen(at + i), before = load_sixteen(at + i - 1);
        sixteen beside_small = (sixteen)((before > 'Z') | (load_sixteen(at + i + 1) > 'Z'));
        sixteen capitals = (sixteen)((bytes >= 'A') & (bytes <= 'Z') & (before >= '0'));
        sixteen found = 1 & ((capitals & beside_small) | (sixteen)(bytes >= 0xC0));
        memcpy(halves, &found, sizeof halves);
        mask |= (uint64_t)(packed_truths(halves[0]) | packed_truths(halves[1]) << 8) << i;
    }
    return mask;
}

const uint8_t *tfidf_next_hump(tfidf_work *work, const uint8_t *start, const uint8_t *at,
                               const uint8_t *end) {
    if (at == end) return end;
    for (at++; end - at > 64; at += 64)
        FOR_EACH_BIT(i, candidates(at), if (is_hump(work, start, at + i, end)) return at + i);
    for (; at < end; at++)
        if (!is_continuation(*at) && is_hump(work, start, at, end)) return at;
    return end;
}
