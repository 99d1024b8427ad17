/* The choice of CPU path: AVX2 on x86-64, NEON on AArch64, or portable C.
 *
 * A kernel is one ALWAYS_INLINE body, called from a plain function and from a VECTOR_TARGET one;
 * `tfidf_vectors` picks between them. Both give the same bits.
 *
 * Cloud machines often run with speculative store bypass off: a load then waits until the address
 * of every earlier store is known. So hot loops load a few items before they store any, and do not
 * let a store's address hang on a load just before it. */
#ifndef TFIDF_CPU_H
#define TFIDF_CPU_H

#include "base/memory.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "tfidf-c needs a 64-bit little-endian machine"
#endif

#if defined(__x86_64__)
#define VECTOR_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#else
#define VECTOR_TARGET
#endif

#define CACHE_LINE 64
#define BIT_BY_LANE 0x8040201008040201u /* byte i has bit i */

/* A bit for each of eight bytes that are 0 or 1: the product gathers them. */
static inline uint32_t packed_truths(uint64_t bytes) {
    return (uint32_t)(bytes * 0x0102040810204080u >> 56);
}

/* Runs `step` with `index` at each set bit of a mask, lowest first. */
#define FOR_EACH_BIT(index, mask, step)                       \
    for (uint64_t bits = (mask); bits; bits &= bits - 1) {    \
        size_t index = (size_t)__builtin_ctzll(bits);         \
        step;                                                 \
    }

extern bool tfidf_vectors;

#endif
