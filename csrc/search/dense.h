/* Adding up dense terms' estimates: for some rows, or a block at a time. */
#ifndef TFIDF_SEARCH_DENSE_H
#define TFIDF_SEARCH_DENSE_H

#include "base/cpu.h"
#include "search/searcher.h"

#if defined(__aarch64__)
#include <arm_neon.h>
#endif

/* Sums the estimates of BLOCK items from `at` on: rows by the terms' levels, or blocks by their
 * peaks. It adds them to `start`, unless that is NULL. Returns a bit for each sum that is at least
 * `cut`. No sum passes 16 bits. */
typedef uint32_t (*block_adder)(const tfidf_bounded *terms, size_t count, bool peaks, size_t at,
                                uint32_t cut, const uint16_t *start, uint16_t *sums);

static inline uint32_t dense_estimate(uint8_t impact, uint32_t most) { return impact * most >> 8; }

/* Adds a dense term to the estimates of some rows. */
ALWAYS_INLINE void add_dense(const tfidf_bounded *term, const uint32_t *rows,
                             uint16_t *restrict estimates, size_t count) {
    const tfidf_presence *presence = term->postings->presence;
    const uint8_t *levels = term->postings->levels;
    const uint8_t *column = term->postings->column;
    uint32_t most = term->most;
    for (size_t i = 0; column && i < count; i++)
        estimates[i] += dense_estimate(column[rows[i]], most);
    for (size_t i = 0; !column && i < count; i++) {
        int32_t posting;
        uint8_t present = (uint8_t)-is_present(presence, rows[i], &posting);
        estimates[i] += dense_estimate(levels[posting] & present, most);
    }
}

/* Gives the level of each row of a block. In vectors of 16 rows, the running count of those with the
 * term picks their levels. */
ALWAYS_INLINE void spread(const tfidf_postings *term, size_t block, uint8_t *restrict into) {
    uint32_t rows = term->presence[block].rows;
    const uint8_t *level = term->levels + term->presence[block].before;
#if defined(__aarch64__)
    uint8x16_t zero = vdupq_n_u8(0), bits = vreinterpretq_u8_u64(vdupq_n_u64(BIT_BY_LANE));
    for (size_t half = 0; half < 2; half++, rows >>= 16, into += 16) {
        uint8x16_t bytes = vcombine_u8(vdup_n_u8((uint8_t)rows), vdup_n_u8((uint8_t)(rows >> 8)));
        uint8x16_t present = vtstq_u8(bytes, bits), sums = present; /* -1 for each */
        sums += vextq_u8(zero, sums, 15);
        sums += vextq_u8(zero, sums, 14);
        sums += vextq_u8(zero, sums, 12);
        sums += vextq_u8(zero, sums, 8);
        vst1q_u8(into, vqtbl1q_u8(vld1q_u8(level), ~(sums & present)));
        level += __builtin_popcount(rows & UINT16_MAX);
    }
#else
    memset(into, 0, BLOCK);
    FOR_EACH_BIT(row, rows, into[row] = *level++);
#endif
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
        uint8_t bytes[BLOCK];
        const uint8_t *ready = peaks ? terms[term].postings->peaks : terms[term].postings->column;
        if (peaks || ready) memcpy(bytes, ready + at, BLOCK);
        else spread(terms[term].postings, at / BLOCK, bytes);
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

VECTOR_TARGET ALWAYS_INLINE __m256i spread_vector(const tfidf_postings *term, size_t block) {
    const tfidf_presence *presence = term->presence + block;
    const uint8_t *first = term->levels + presence->before;
    const uint8_t *second = first + __builtin_popcount(presence->rows & UINT16_MAX);
    const long long each = 0x0101010101010101;
    __m256i bits = _mm256_set1_epi64x((long long)BIT_BY_LANE);
    __m256i bytes = _mm256_shuffle_epi8(_mm256_set1_epi32((int)presence->rows),
                                        _mm256_setr_epi64x(0, each, 2 * each, 3 * each));
    __m256i present = _mm256_cmpeq_epi8(bytes & bits, bits), sums = present; /* -1 for each */
    sums = _mm256_add_epi8(sums, _mm256_slli_si256(sums, 1));
    sums = _mm256_add_epi8(sums, _mm256_slli_si256(sums, 2));
    sums = _mm256_add_epi8(sums, _mm256_slli_si256(sums, 4));
    sums = _mm256_add_epi8(sums, _mm256_slli_si256(sums, 8));
    __m256i levels = _mm256_loadu2_m128i((const __m128i *)second, (const __m128i *)first);
    return _mm256_shuffle_epi8(levels, ~(sums & present)); /* a negative index gives 0 */
}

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
        const tfidf_postings *dense = terms[term].postings;
        const uint8_t *ready = peaks ? dense->peaks : dense->column;
        __m256i bytes = peaks || ready ? _mm256_loadu_si256((const __m256i *)(ready + at))
                                       : spread_vector(dense, at / BLOCK);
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
