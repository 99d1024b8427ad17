/* The vector steps of the scanner. Each instruction set gives three operations on a block of bytes,
 * one that finds the separators in 64 bytes of clean text, and one that widens eight offsets. */
#ifndef TFIDF_TEXT_VECTOR_H
#define TFIDF_TEXT_VECTOR_H

#include "text/alphabet.h"

#define VECTOR_STEP VECTOR_TARGET ALWAYS_INLINE

#if defined(__x86_64__)
#include <immintrin.h>
#define HAS_VECTOR_SCANNER 1
#define FOLD_BLOCK 32
typedef uint8_t block __attribute__((vector_size(FOLD_BLOCK)));

/* Sixteen bytes, as a table for look_up. */
VECTOR_STEP block table_of(uint64_t low, uint64_t high) {
    return (block)_mm256_broadcastsi128_si256(_mm_set_epi64x((long long)high, (long long)low));
}

/* Goes by the low four bits of each index. From 0x80 up, an index gives 0. */
VECTOR_STEP block look_up(block table, block indices) {
    return (block)_mm256_shuffle_epi8((__m256i)table, (__m256i)indices);
}

/* A bit for each byte of a comparison's result. */
VECTOR_STEP uint64_t mask_of(block truths) {
    return (uint32_t)_mm256_movemask_epi8((__m256i)truths);
}

VECTOR_TARGET static inline uint64_t vector_separators(const uint8_t *text) {
    block low = (block)_mm256_loadu_si256((const __m256i *)text);
    block high = (block)_mm256_loadu_si256((const __m256i *)text + 1);
    return mask_of((block)(low >= FIRST_SEPARATOR)) |
           mask_of((block)(high >= FIRST_SEPARATOR)) << 32;
}

VECTOR_TARGET static inline void vector_offsets(uint32_t *out, uint32_t base,
                                                const uint64_t *steps) {
    __m256i wide = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)steps));
    _mm256_storeu_si256((__m256i *)out, _mm256_add_epi32(wide, _mm256_set1_epi32((int)base)));
}

#elif defined(__aarch64__)
#include <arm_neon.h>
#define HAS_VECTOR_SCANNER 1
#define FOLD_BLOCK 16
typedef uint8x16_t block;

VECTOR_STEP block table_of(uint64_t low, uint64_t high) {
    return vcombine_u8(vcreate_u8(low), vcreate_u8(high));
}

VECTOR_STEP block look_up(block table, block indices) { return vqtbl1q_u8(table, indices & 0x8F); }

VECTOR_STEP uint64_t mask_of(block truths) {
    block bits = truths & table_of(BIT_BY_LANE, BIT_BY_LANE);
    return vaddvq_u16(vreinterpretq_u16_u8(vzip1q_u8(bits, vextq_u8(bits, bits, 8))));
}

static inline uint64_t vector_separators(const uint8_t *text) {
    block bits[4];
    for (int i = 0; i < 4; i++)
        bits[i] = (block)(vld1q_u8(text + 16 * i) >= FIRST_SEPARATOR) &
                  table_of(BIT_BY_LANE, BIT_BY_LANE);
    block sums = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

static inline void vector_offsets(uint32_t *out, uint32_t base, const uint64_t *steps) {
    uint16x8_t wide = vmovl_u8(vcreate_u8(*steps));
    vst1q_u32(out, vaddw_u16(vdupq_n_u32(base), vget_low_u16(wide)));
    vst1q_u32(out + 4, vaddw_u16(vdupq_n_u32(base), vget_high_u16(wide)));
}

#else
#define HAS_VECTOR_SCANNER 0
#endif

#endif
