/* Finding the texts of an Arrow array. The interface gives no sizes for most buffers, so they are
 * taken to be as large as the array's length and last offset say. All else is checked. */
#include <string.h>

#include "base/memory.h"

#define LONGEST_IN_VIEW 12 /* bytes: such a text lies in its view */

typedef struct {
    int32_t length;
    uint8_t prefix[4];
    int32_t buffer, offset;
} string_view;

static const tfidf_source missing = {"", 0, TFIDF_MISSING};

static bool is_text(const char *format) {
    return !strcmp(format, "u") || !strcmp(format, "U") || !strcmp(format, "vu");
}

bool tfidf_arrow_holds_text(const tfidf_arrow_schema *schema) {
    if (!schema->dictionary) return is_text(schema->format);
    bool integers = strlen(schema->format) == 1 && strchr("cCsSiIlL", schema->format[0]);
    return integers && is_text(schema->dictionary->format);
}

/* Buffers need not be aligned. */
ALWAYS_INLINE int64_t integer_at(const void *buffer, char format, int64_t at) {
#define READ(letter, type)                                                     \
    if (format == letter) {                                                    \
        type value;                                                            \
        memcpy(&value, (const char *)buffer + at * sizeof value, sizeof value); \
        return (int64_t)value;                                                 \
    }
    READ('i', int32_t) READ('l', int64_t) READ('c', int8_t) READ('s', int16_t)
    READ('I', uint32_t) READ('L', uint64_t) READ('C', uint8_t) READ('S', uint16_t)
#undef READ
    return -1;
}

ALWAYS_INLINE bool is_null(const tfidf_arrow_array *array, int64_t at) {
    const uint8_t *valid = array->buffers[0];
    return array->null_count && valid && !(valid[at / 8] >> at % 8 & 1);
}

ALWAYS_INLINE bool found(const char *data, int64_t start, int64_t length, tfidf_source *source) {
    if (length && !data) return false;
    *source = (tfidf_source){length ? data + start : "", (uint32_t)MINIMUM(length, UINT32_MAX),
                             TFIDF_UTF8};
    return true;
}

ALWAYS_INLINE bool find_by_offsets(const tfidf_arrow_array *array, char width, int64_t at,
                                   tfidf_source *source) {
    const void *offsets = array->buffers[1];
    int64_t start = integer_at(offsets, width, at), end = integer_at(offsets, width, at + 1);
    int64_t size = integer_at(offsets, width, array->offset + array->length);
    return 0 <= start && start <= end && end <= size &&
           found(array->buffers[2], start, end - start, source);
}

/* After the views come the buffers of text, and last the sizes of those. */
ALWAYS_INLINE bool find_by_view(const tfidf_arrow_array *array, int64_t at, tfidf_source *source) {
    const char *place = (const char *)array->buffers[1] + at * sizeof(string_view);
    string_view view;
    memcpy(&view, place, sizeof view);
    if (view.length <= LONGEST_IN_VIEW)
        return view.length >= 0 && found(place, offsetof(string_view, prefix), view.length, source);
    if (view.buffer < 0 || view.buffer >= array->n_buffers - 3 || view.offset < 0) return false;
    int64_t size = integer_at(array->buffers[array->n_buffers - 1], 'l', view.buffer);
    return (int64_t)view.offset + view.length <= size &&
           found(array->buffers[2 + view.buffer], view.offset, view.length, source);
}

ALWAYS_INLINE bool find_text(const tfidf_arrow_array *array, char format, int64_t row,
                             tfidf_source *source) {
    if (row < 0 || row >= array->length || array->n_buffers < 3 || !array->buffers[1]) return false;
    int64_t at = array->offset + row;
    if (is_null(array, at)) return *source = missing, true;
    if (format == 'v') return find_by_view(array, at, source);
    return find_by_offsets(array, format == 'u' ? 'i' : 'l', at, source);
}

static bool find_in_dictionary(const tfidf_arrow_schema *schema, const tfidf_arrow_array *array,
                               int64_t row, tfidf_source *source) {
    if (!array->dictionary || array->n_buffers < 2 || !array->buffers[1]) return false;
    int64_t at = array->offset + row;
    if (is_null(array, at)) return *source = missing, true;
    int64_t index = integer_at(array->buffers[1], schema->format[0], at);
    return find_text(array->dictionary, schema->dictionary->format[0], index, source);
}

uint64_t tfidf_arrow_sources(const tfidf_arrow_schema *schema, const tfidf_arrow_array *array,
                             uint64_t first, uint64_t count, tfidf_source *sources) {
    for (uint64_t i = 0; i < count; i++) {
        int64_t row = (int64_t)(first + i);
        if (!(schema->dictionary ? find_in_dictionary(schema, array, row, sources + i)
                                 : find_text(array, schema->format[0], row, sources + i)))
            return i;
    }
    return count;
}
