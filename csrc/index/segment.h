/* Reading a segment: its keys, its numbers by row, bitmaps of its rows, and its bytes. */
#ifndef TFIDF_SEGMENT_H
#define TFIDF_SEGMENT_H

#include <string.h>

#include "base/memory.h"

#define BLOCK 32 /* rows in one word of a bitmap */

static inline size_t blocks_for(size_t rows) { return (rows + BLOCK - 1) / BLOCK; }

static inline bool has_row(const uint32_t *bitmap, uint32_t row) {
    return bitmap[row / BLOCK] >> row % BLOCK & 1;
}

static inline size_t count_rows_in(const uint32_t *bitmap, const uint32_t *rows, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) found += has_row(bitmap, rows[i]);
    return found;
}

ALWAYS_INLINE uint64_t number_at(tfidf_numbers numbers, size_t at) {
    if (numbers.width == 1) return ((const uint8_t *)numbers.items)[at];
    if (numbers.width == 2) return ((const uint16_t *)numbers.items)[at];
    if (numbers.width == 4) return ((const uint32_t *)numbers.items)[at];
    return numbers.width ? ((const uint64_t *)numbers.items)[at] : 0;
}

/* A string, with TFIDF_PADDING readable bytes after it. */
typedef struct {
    uint64_t prefix; /* its first eight bytes, as a number that sorts like them */
    const uint8_t *bytes;
    size_t length;
} tfidf_spelling;

static inline tfidf_spelling spelling_at(const uint8_t *bytes, size_t length) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    if (length < 8) word &= (1ull << 8 * length) - 1;
    return (tfidf_spelling){__builtin_bswap64(word), bytes, length};
}

static inline tfidf_spelling spelling_of(const tfidf_strings *strings, size_t i) {
    return spelling_at(strings->bytes + strings->offsets[i],
                       strings->offsets[i + 1] - strings->offsets[i]);
}

/* Byte order, which for UTF-8 is code-point order. */
static inline int compare_spellings(tfidf_spelling a, tfidf_spelling b) {
    if (a.prefix != b.prefix) return a.prefix < b.prefix ? -1 : 1;
    size_t shared = MINIMUM(a.length, b.length);
    int order = shared > 8 ? memcmp(a.bytes + 8, b.bytes + 8, shared - 8) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

/* Stop words have positions and no weight. Their terms are this one and all after it. */
static inline tfidf_spelling first_weightless(void) {
    static const uint8_t bytes[TFIDF_PADDING] = {0xF4, 0x8F, 0xBF, 0xBF};
    return spelling_at(bytes, 4);
}

static inline uint64_t sum_of(const uint32_t *numbers, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += numbers[i];
    return sum;
}

/* Appends bytes that have TFIDF_PADDING readable ones after them, and leaves them so. */
ALWAYS_INLINE tfidf_status append_padded(tfidf_bytes *bytes, const uint8_t *more, size_t length) {
    TRY(RESERVE(*bytes, bytes->count + length + TFIDF_PADDING));
    if (LIKELY(length <= 16)) memcpy(bytes->items + bytes->count, more, 16);
    else memcpy(bytes->items + bytes->count, more, length);
    bytes->count += length;
    return TFIDF_OK;
}

/* Strings that are being gathered. All zero is empty; free both arrays. */
typedef struct {
    tfidf_bytes bytes;
    ARRAY(uint64_t) offsets; /* one more than its count */
} tfidf_string_list;

tfidf_status tfidf_list_append(tfidf_string_list *list, const uint8_t *padded, size_t length);

static inline tfidf_strings strings_in(const tfidf_string_list *list) {
    static const uint64_t none[TFIDF_PADDING / sizeof(uint64_t)];
    if (!list->offsets.count) return (tfidf_strings){(const uint8_t *)none, none, 0};
    return (tfidf_strings){list->bytes.items, list->offsets.items, list->offsets.count};
}

/* The pages of a blob that were read last. All zero before the first use; free buffer.items. */
typedef struct {
    tfidf_bytes buffer;
    uint64_t start; /* of the buffer in the blob */
    size_t ahead;   /* the least to read at once */
} tfidf_window;

/* Points to some bytes, with TFIDF_PADDING readable ones after them, until the next call. To turn
 * to another blob, set buffer.count to 0. */
tfidf_status tfidf_window_read(tfidf_window *window, const tfidf_blob *blob, uint64_t offset,
                               uint64_t size, const uint8_t **bytes);

#endif
