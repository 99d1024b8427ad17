#include "index/rice.h"

#include "base/cpu.h"

#define AT_ONCE 128  /* numbers decoded together */
#define SINGLY_UP_TO 6 /* a run this short is quicker read a number at a time */

typedef struct {
    uint8_t *next;
    uint64_t pending; /* the bits of *next, and then zeros */
    uint32_t filled;
} bit_writer;

ALWAYS_INLINE void put(bit_writer *out, uint64_t bits, uint32_t width) { /* at most PEEKED */
    out->pending |= bits << out->filled;
    memcpy(out->next, &out->pending, sizeof out->pending);
    out->filled += width;
    out->next += out->filled / 8;
    out->pending >>= out->filled & ~7u;
    out->filled %= 8;
}

ALWAYS_INLINE void put_lows(bit_writer *out, const uint32_t *numbers, size_t count, uint32_t width) {
    uint64_t mask = ((uint64_t)1 << width) - 1;
    size_t i = 0;
    for (; i + 4 <= count && 4 * width <= PEEKED; i += 4) {
        uint64_t first = (numbers[i] & mask) | (numbers[i + 1] & mask) << width;
        uint64_t second = (numbers[i + 2] & mask) | (numbers[i + 3] & mask) << width;
        put(out, first | second << 2 * width, 4 * width);
    }
    for (; i < count; i++) put(out, numbers[i] & mask, width);
}

ALWAYS_INLINE void put_highs(bit_writer *out, const uint32_t *numbers, size_t count, uint32_t width) {
    for (size_t i = 0; i < count;) {
        uint64_t ones = 0, used = 0;
        for (; i < count && used + (numbers[i] >> width) < PEEKED; i++) {
            used += numbers[i] >> width;
            ones |= (uint64_t)1 << used++;
        }
        if (UNLIKELY(!used)) {
            for (used = numbers[i++] >> width; used >= PEEKED; used -= PEEKED) put(out, 0, PEEKED);
            ones = (uint64_t)1 << used++;
        }
        put(out, ones, (uint32_t)used);
    }
}

ALWAYS_INLINE tfidf_status write_run(tfidf_bytes *bytes, uint32_t *spare, const uint32_t *numbers,
                                     size_t count) {
    uint64_t sum = sum_of(numbers, count);
    /* The logarithm of the mean, rounded down: the unary half is then under 3 bits a number. */
    uint32_t width = 0;
    if (sum >= 2 * count) {
        width = (uint32_t)(__builtin_clzll(count) - __builtin_clzll(sum));
        width -= sum >> width < count;
    }
    TRY(RESERVE(*bytes, bytes->count + count * (width + 3) / 8 + TFIDF_PADDING));
    bit_writer out = {bytes->items + bytes->count - (*spare > 0), 0, -*spare % 8};
    if (*spare) out.pending = *out.next;
    put(&out, width, WIDTH_BITS);
    if (width) put_lows(&out, numbers, count, width);
    put_highs(&out, numbers, count, width);
    *out.next = (uint8_t)out.pending;
    *spare = -out.filled % 8;
    bytes->count = (size_t)(out.next - bytes->items) + (*spare > 0);
    return TFIDF_OK;
}

VECTOR_TARGET static tfidf_status write_run_vector(tfidf_bytes *out, uint32_t *spare,
                                                   const uint32_t *numbers, size_t count) {
    return write_run(out, spare, numbers, count);
}

tfidf_status tfidf_rice_write(tfidf_bytes *out, uint32_t *spare, const uint32_t *numbers,
                              size_t count) {
    return (tfidf_vectors ? write_run_vector(out, spare, numbers, count)
                          : write_run(out, spare, numbers, count));
}

/* False if the bits end before the run's unary half starts. */
ALWAYS_INLINE bool start_run(const tfidf_bits *bits, size_t count, tfidf_run *run) {
    run->width = (uint32_t)peek(bits->bytes, bits->at, WIDTH_BITS);
    run->lows = bits->at + WIDTH_BITS;
    run->highs = run->lows + count * run->width;
    return run->highs < bits->end;
}

ALWAYS_INLINE tfidf_status pass_run(tfidf_bits *bits, size_t count, tfidf_run *run) {
    if (!start_run(bits, count, run)) return TFIDF_DAMAGED;
    tfidf_run after = *run;
    if (!run_skip(bits->bytes, &after, count, bits->end)) return TFIDF_DAMAGED;
    bits->at = after.highs;
    return TFIDF_OK;
}

VECTOR_TARGET static tfidf_status pass_run_vector(tfidf_bits *bits, size_t count, tfidf_run *run) {
    return pass_run(bits, count, run);
}

tfidf_status tfidf_rice_pass(tfidf_bits *bits, size_t count, tfidf_run *run) {
    return tfidf_vectors ? pass_run_vector(bits, count, run) : pass_run(bits, count, run);
}

eight tfidf_ends_in[256];

__attribute__((constructor)) static void list_ends(void) {
    for (uint32_t byte = 0; byte < 256; byte++)
        for (uint32_t bit = 0, found = 0; bit < 8; bit++)
            if (byte >> bit & 1) tfidf_ends_in[byte][found++] = bit + 1;
}

/* Gives where each of `count` unary numbers ends, from run.highs. It writes up to PEEKED + 8 more. */
ALWAYS_INLINE bool find_ends(const tfidf_bits *bits, tfidf_run run, uint32_t *ends, size_t count) {
    eight before = {0};
    for (size_t found = 0; found < count; run.highs += PEEKED) {
        if (run.highs >= bits->end) return false;
        uint64_t ones = peek(bits->bytes, run.highs, PEEKED);
        eight places[PEEKED / 8];
        for (size_t byte = 0; byte < PEEKED / 8; byte++, before += 8)
            places[byte] = tfidf_ends_in[ones >> 8 * byte & 255] + before;
        for (size_t byte = 0; byte < PEEKED / 8; byte++, ones >>= 8) {
            memcpy(ends + found, &places[byte], sizeof *places);
            found += (size_t)__builtin_popcount(ones & 255);
        }
    }
    return true;
}

/* Both may write up to a multiple of eight. */
typedef void (*unpacker)(const uint8_t *bytes, tfidf_run run, uint32_t *lows, size_t count);

ALWAYS_INLINE void unpack(const uint8_t *bytes, tfidf_run run, uint32_t *lows, size_t count) {
    for (size_t i = 0; i < count; i++)
        lows[i] = (uint32_t)peek(bytes, run.lows + i * run.width, run.width);
}

#if defined(__x86_64__)
#include <immintrin.h>

#define WIDEST_IN_FOUR_BYTES 25

/* Eight numbers take `width` bytes, so every eight lie alike in theirs. */
VECTOR_TARGET ALWAYS_INLINE void unpack_vector(const uint8_t *bytes, tfidf_run run, uint32_t *lows,
                                               size_t count) {
    if (run.width > WIDEST_IN_FOUR_BYTES) return unpack(bytes, run, lows, count);
    eight starts = (eight){0, 1, 2, 3, 4, 5, 6, 7} * run.width + (uint32_t)(run.lows % 8);
    uint32_t second = (4 * run.width + run.lows % 8) / 8; /* the byte where the last four start */
    eight picks = (starts / 8 - (eight){0, 0, 0, 0, 1, 1, 1, 1} * second) * 0x01010101 + 0x03020100;
    bytes += run.lows / 8;
    for (size_t i = 0; i < count; i += 8, bytes += run.width) {
        __m256i both = _mm256_loadu2_m128i((const __m128i *)(bytes + second), (const __m128i *)bytes);
        eight numbers = (eight)_mm256_shuffle_epi8(both, (__m256i)picks) >> starts % 8;
        numbers &= (1u << run.width) - 1;
        memcpy(lows + i, &numbers, sizeof numbers);
    }
}
#else
#define unpack_vector unpack
#endif

ALWAYS_INLINE tfidf_status read_run(tfidf_bits *bits, uint32_t *restrict numbers, size_t count,
                                    unpacker unpack_lows) {
    tfidf_run run;
    if (!start_run(bits, count, &run)) return TFIDF_DAMAGED;
    uint64_t ones = peek(bits->bytes, run.highs, PEEKED);
    if (count <= SINGLY_UP_TO && (size_t)__builtin_popcountll(ones) >= count)
        for (; count; count--) *numbers++ = run_next(bits->bytes, &run);
    for (size_t size; (size = MINIMUM(count, AT_ONCE)); count -= size, numbers += size) {
        uint32_t ends[1 + AT_ONCE + PEEKED + 8], lows[AT_ONCE];
        ends[0] = 0;
        if (!find_ends(bits, run, ends + 1, size)) return TFIDF_DAMAGED;
        if (run.width) unpack_lows(bits->bytes, run, lows, size);
        for (size_t i = 0; run.width && i < size; i++)
            numbers[i] = (ends[i + 1] - ends[i] - 1) << run.width | lows[i];
        for (size_t i = 0; !run.width && i < size; i++) numbers[i] = ends[i + 1] - ends[i] - 1;
        run.lows += size * run.width;
        run.highs += ends[size];
    }
    bits->at = run.highs;
    return bits->at <= bits->end ? TFIDF_OK : TFIDF_DAMAGED;
}

VECTOR_TARGET static tfidf_status read_run_vector(tfidf_bits *bits, uint32_t *numbers, size_t count) {
    return read_run(bits, numbers, count, unpack_vector);
}

tfidf_status tfidf_rice_read(tfidf_bits *bits, uint32_t *numbers, size_t count) {
    return (tfidf_vectors ? read_run_vector(bits, numbers, count)
                          : read_run(bits, numbers, count, unpack));
}
