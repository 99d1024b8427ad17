/* Adding up dense terms' bytes, a block at a time. */
#ifndef TFIDF_COLUMNS_H
#define TFIDF_COLUMNS_H

#include "base/cpu.h"
#include "search/searcher.h"

/* Sums the estimates of BLOCK items from `at` on: rows of the terms' columns, or blocks of their
 * peaks. It adds them to `start`, unless that is NULL. Returns a bit for each sum that is at least
 * `cut`. No sum passes 16 bits. */
typedef uint32_t (*block_adder)(const tfidf_bounded *terms, size_t count, bool peaks, size_t at,
                                uint32_t cut, const uint16_t *start, uint16_t *sums);

static inline uint32_t dense_estimate(uint8_t impact, uint32_t most) { return impact * most >> 8; }

ALWAYS_INLINE const uint8_t *bytes_of(const tfidf_bounded *term, bool peaks) {
    return peaks ? term->postings->peaks : term->postings->column;
}

/* The rows of a block that have any of the terms. */
ALWAYS_INLINE uint32_t holders_in(const tfidf_bounded *terms, size_t count, size_t block) {
    uint32_t holders = 0;
    for (size_t i = 0; i < count; i++) holders |= terms[i].postings->presence[block].rows;
    return holders;
}

/* Written so that compilers turn it into NEON or SSE2. */
ALWAYS_INLINE uint32_t add_block(const tfidf_bounded *terms, size_t count, bool peaks, size_t at,
                                 uint32_t cut, const uint16_t *start, uint16_t *sums) {
    uint16_t totals[BLOCK] = {0};
    if (start) memcpy(totals, start, sizeof totals);
    for (size_t term = 0; term < count; term++) {
        const uint8_t *bytes = bytes_of(&terms[term], peaks) + at;
        uint16_t most = (uint16_t)terms[term].most;
        for (size_t i = 0; i < BLOCK; i++)
            totals[i] += (uint16_t)((uint32_t)(uint16_t)(bytes[i] << 8) * most >> 16);
    }
    memcpy(sums, totals, sizeof totals);
    uint8_t reached[BLOCK];
    for (size_t i = 0; i < BLOCK; i++) reached[i] = totals[i] >= (uint16_t)cut;
    uint32_t bits = 0;
    for (size_t i = 0; i < BLOCK; i += 8) {
        uint64_t word;
        memcpy(&word, reached + i, sizeof word);
        bits |= packed_truths(word) << i;
    }
    return bits;
}

#if defined(__x86_64__)
#include <immintrin.h>

VECTOR_TARGET ALWAYS_INLINE uint32_t add_block_vector(const tfidf_bounded *terms, size_t count,
                                                      bool peaks, size_t at, uint32_t cut,
                                                      const uint16_t *start, uint16_t *sums) {
    /* Unpacking and packing both work within 128-bit halves, so the second undoes the first. */
    __m256i zero = _mm256_setzero_si256(), low = zero, high = zero;
    if (start) {
        low = _mm256_loadu2_m128i((const __m128i *)start + 2, (const __m128i *)start);
        high = _mm256_loadu2_m128i((const __m128i *)start + 3, (const __m128i *)start + 1);
    }
    for (size_t term = 0; term < count; term++) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(bytes_of(&terms[term], peaks) + at));
        __m256i most = _mm256_set1_epi16((short)terms[term].most);
        low = _mm256_add_epi16(low, _mm256_mulhi_epu16(_mm256_unpacklo_epi8(zero, bytes), most));
        high = _mm256_add_epi16(high, _mm256_mulhi_epu16(_mm256_unpackhi_epi8(zero, bytes), most));
    }
    _mm256_storeu_si256((__m256i *)sums, _mm256_permute2x128_si256(low, high, 0x20));
    _mm256_storeu_si256((__m256i *)sums + 1, _mm256_permute2x128_si256(low, high, 0x31));
    __m256i cuts = _mm256_set1_epi16((short)cut);
    low = _mm256_cmpeq_epi16(_mm256_max_epu16(low, cuts), low);
    high = _mm256_cmpeq_epi16(_mm256_max_epu16(high, cuts), high);
    return (uint32_t)_mm256_movemask_epi8(_mm256_packs_epi16(low, high));
}
#else
#define add_block_vector add_block
#endif

#endif
