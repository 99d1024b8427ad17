/* What depends on the case of a letter's neighbours: final sigma, and humps. Those are the capitals
 * that start a part of an identifier, such as the H and R of parseHTTPResponse. */
#include <string.h>

#include "text/steps.h"

typedef int8_t sixteen __attribute__((vector_size(16))); /* every 64-bit CPU has these */

static uint8_t shape_at(tfidf_work *work, const uint8_t **at) {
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

static bool is_hump(tfidf_work *work, const uint8_t *start, const uint8_t *at, const uint8_t *end) {
    const uint8_t *next = at;
    if (shape_at(work, &next) != TFIDF_CAPITAL) return false;
    uint8_t before = shape_before(work, start, at);
    if (before == TFIDF_SMALL) return true;
    if (before != TFIDF_CAPITAL && before != TFIDF_DIGIT) return false;
    if (shape_after(work, &next, end) != TFIDF_SMALL) return false;
    return next[-1] != 's' || shape_after(work, &next, end) == TFIDF_SMALL; /* URLs is a plural */
}

/* A bit for each of sixteen bytes that may be a hump: the first of a longer character, or an ASCII
 * capital that no space or punctuation below '0' precedes. */
static inline uint32_t candidates(const uint8_t *at) {
    sixteen bytes, before;
    memcpy(&bytes, at, sizeof bytes);
    memcpy(&before, at - 1, sizeof before);
    sixteen found = ((bytes >= 'A') & (bytes <= 'Z') & ((before >= '0') | (before < 0))) |
                    ((bytes < 0) & (bytes >= (int8_t)0xC0));
    found &= 1;
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    return packed_truths(halves[0]) | packed_truths(halves[1]) << 8;
}

const uint8_t *tfidf_next_hump(tfidf_work *work, const uint8_t *start, const uint8_t *at,
                               const uint8_t *end) {
    if (at == end) return end;
    for (at++; end - at >= 16; at += 16)
        FOR_EACH_BIT(i, candidates(at), if (is_hump(work, start, at + i, end)) return at + i);
    for (; at < end; at++)
        if ((*at >= 0xC0 || (uint8_t)(*at - 'A') <= 'Z' - 'A') && is_hump(work, start, at, end))
            return at;
    return end;
}
