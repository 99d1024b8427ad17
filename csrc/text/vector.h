/* The two vector steps of the scanner, for each instruction set. */
#ifndef TFIDF_TEXT_VECTOR_H
#define TFIDF_TEXT_VECTOR_H

#include "text/analyzer.h"

/* fold_block folds FOLD_BLOCK bytes as if each were a plain ASCII letter or gap, and returns how
 * many at the start really are. vector_separators gives a bit for each of 64 bytes of clean text. */

#if defined(__x86_64__)
#include <immintrin.h>
#define HAS_VECTOR_SCANNER 1
#define FOLD_BLOCK 32

VECTOR_TARGET static inline __m256i outside(const uint8_t *set, __m256i bytes, __m256i bits) {
    __m256i rows = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)set));
    __m256i hits = _mm256_and_si256(_mm256_shuffle_epi8(rows, bytes), bits);
    return _mm256_cmpeq_epi8(hits, _mm256_setzero_si256());
}

VECTOR_TARGET static inline size_t fold_block(const tfidf_alphabet *alphabet, const uint8_t *source,
                                              uint8_t *out) {
    __m256i bytes = _mm256_loadu_si256((const __m256i *)source);
    __m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(7));
    __m256i bits = _mm256_shuffle_epi8(_mm256_set1_epi64x((long long)0x8040201008040201u), high);
    __m256i not_letter = outside(alphabet->plain_letters, bytes, bits);
    __m256i other = _mm256_and_si256(not_letter, outside(alphabet->gaps, bytes, bits));
    __m256i capital = _mm256_and_si256(_mm256_cmpgt_epi8(bytes, _mm256_set1_epi8('A' - 1)),
                                       _mm256_cmpgt_epi8(_mm256_set1_epi8('Z' + 1), bytes));
    bytes |= _mm256_and_si256(capital, _mm256_set1_epi8((char)(32 * alphabet->lowercase)));
    _mm256_storeu_si256((__m256i *)out, bytes | not_letter);
    return _tzcnt_u32((uint32_t)_mm256_movemask_epi8(other));
}

VECTOR_TARGET static inline uint64_t vector_separators(const uint8_t *text) {
    uint64_t mask = 0;
    for (int half = 0; half < 2; half++) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)text + half);
        __m256i raised = _mm256_max_epu8(bytes, _mm256_set1_epi8((char)FIRST_SEPARATOR));
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(raised, bytes))
                << 32 * half;
    }
    return mask;
}

#elif defined(__aarch64__)
#include <arm_neon.h>
#define HAS_VECTOR_SCANNER 1
#define FOLD_BLOCK 16

static inline uint8x16_t bit_by_lane(void) {
    return vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201u));
}

static inline size_t fold_block(const tfidf_alphabet *alphabet, const uint8_t *source,
                                uint8_t *out) {
    uint8x16_t bytes = vld1q_u8(source);
    uint8x16_t low = vandq_u8(bytes, vdupq_n_u8(0x8F)); /* past ASCII, the lookups give 0 */
    uint8x16_t bits = vqtbl1q_u8(bit_by_lane(), vshrq_n_u8(bytes, 4));
    uint8x16_t letter = vtstq_u8(vqtbl1q_u8(vld1q_u8(alphabet->plain_letters), low), bits);
    uint8x16_t gap = vtstq_u8(vqtbl1q_u8(vld1q_u8(alphabet->gaps), low), bits);
    uint8x16_t capital = vcleq_u8(vsubq_u8(bytes, vdupq_n_u8('A')), vdupq_n_u8('Z' - 'A'));
    bytes = vorrq_u8(bytes, vandq_u8(capital, vdupq_n_u8((uint8_t)(32 * alphabet->lowercase))));
    vst1q_u8(out, vornq_u8(bytes, letter));
    uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(vorrq_u8(letter, gap)), 4);
    uint64_t other = ~vget_lane_u64(vreinterpret_u64_u8(nibbles), 0);
    return other ? (size_t)__builtin_ctzll(other) / 4 : FOLD_BLOCK;
}

static inline uint64_t vector_separators(const uint8_t *text) {
    uint8x16_t bits[4];
    for (int i = 0; i < 4; i++)
        bits[i] = vandq_u8(vcgeq_u8(vld1q_u8(text + 16 * i), vdupq_n_u8(FIRST_SEPARATOR)),
                           bit_by_lane());
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

#else
#define HAS_VECTOR_SCANNER 0
#endif

#endif
