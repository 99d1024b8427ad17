/* From a mask to a list, eight bits at a time. */
#ifndef TFIDF_SET_BITS_H
#define TFIDF_SET_BITS_H

#include <stdint.h>

/* For each byte, the numbers of its set bits, lowest first, a byte each. */
#define PUSH(byte, bit, rest) ((rest) << 8 * ((byte) >> bit & 1) | bit * ((byte) >> bit & 1))
#define PUSH_2(byte, bit, next, rest) PUSH(byte, bit, PUSH(byte, next, rest))
#define BITS_1(b) PUSH_2(b, 0, 1, PUSH_2(b, 2, 3, PUSH_2(b, 4, 5, PUSH_2(b, 6, 7, (uint64_t)0))))
#define BITS_4(b) BITS_1(b), BITS_1(b + 1), BITS_1(b + 2), BITS_1(b + 3)
#define BITS_16(b) BITS_4(b), BITS_4(b + 4), BITS_4(b + 8), BITS_4(b + 12)
#define BITS_64(b) BITS_16(b), BITS_16(b + 16), BITS_16(b + 32), BITS_16(b + 48)
static const uint64_t set_bits[256] = {BITS_64(0), BITS_64(64), BITS_64(128), BITS_64(192)};

#endif
