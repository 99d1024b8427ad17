#include "index/blocks.h"

#include "base/cpu.h"

#define SMALL_GAP (1u << 24) /* a block of gaps below this adds up within 31 bits */

ALWAYS_INLINE uint64_t add_up(uint32_t *rows, size_t size, uint64_t next_row) {
    for (size_t i = 0; i < size; i++) {
        next_row += rows[i];
        rows[i] = (uint32_t)(next_row + i);
    }
    return next_row + size;
}

#if defined(__x86_64__)
#include <immintrin.h>

/* Eight at a time: each half is summed by two shifts, and then the first is added to the second. */
VECTOR_TARGET static uint64_t add_up_vector(uint32_t *rows, size_t size, uint64_t next_row) {
    uint32_t all = 0;
    for (size_t i = 0; i < size; i++) all |= rows[i];
    if (size % 8 || all >= SMALL_GAP || next_row > INT32_MAX) return add_up(rows, size, next_row);
    __m256i last = _mm256_set1_epi32((int)next_row - 1), one = _mm256_set1_epi32(1);
    for (size_t i = 0; i < size; i += 8) {
        __m256i sums = _mm256_add_epi32(_mm256_loadu_si256((const __m256i *)(rows + i)), one);
        sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 4));
        sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 8));
        __m256i halves = _mm256_shuffle_epi32(sums, 0xFF);
        sums = _mm256_add_epi32(sums, _mm256_permute2x128_si256(halves, halves, 0x08));
        _mm256_storeu_si256((__m256i *)(rows + i), _mm256_add_epi32(sums, last));
        __m256i total = _mm256_add_epi32(halves, _mm256_permute2x128_si256(halves, halves, 0x01));
        last = _mm256_add_epi32(last, total);
    }
    return (uint64_t)rows[size - 1] + 1;
}
#else
#define add_up_vector add_up
#endif

tfidf_status tfidf_read_rows(tfidf_bits *bits, uint64_t *next_row, uint32_t *rows, size_t size) {
    TRY(tfidf_rice_read(bits, rows, size));
    *next_row = tfidf_vectors ? add_up_vector(rows, size, *next_row) : add_up(rows, size, *next_row);
    return TFIDF_OK;
}
