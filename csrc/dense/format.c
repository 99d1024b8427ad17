/* A matrix as a table: labels on the left, then right-aligned columns one space apart. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

#define NARROWEST 6 /* cells: room for 0.1234 */

typedef ARRAY(char) buffer;

/* Everything that laying out a table allocates. */
typedef struct {
    buffer numbers;   /* each value as text, followed by a NUL */
    uint64_t *widths; /* of the labels' column, then of each other */
    buffer text;
} layout;

static tfidf_status append(buffer *text, uint64_t spaces, const void *bytes, size_t length) {
    TRY(RESERVE(*text, text->count + spaces + length + 1));
    memset(text->items + text->count, ' ', spaces);
    memcpy(text->items + text->count + spaces, bytes, length);
    text->count += spaces + length;
    return TFIDF_OK;
}

static tfidf_status append_label(buffer *text, uint64_t spaces, const tfidf_labels *labels,
                                 uint64_t which) {
    const uint64_t *offsets = labels->texts->offsets + which;
    return append(text, spaces, labels->texts->bytes + offsets[0], offsets[1] - offsets[0]);
}

/* Like snprintf: returns the length that the value needs, whether or not it had the room. */
static size_t print_value(char *to, size_t room, const tfidf_matrix *matrix, uint64_t cell) {
    if (matrix->integers) return (size_t)snprintf(to, room, "%" PRId64, matrix->integers[cell]);
    double value = matrix->reals[cell];
    if (isnan(value)) return (size_t)snprintf(to, room, "nan"); /* never "-nan" */
    size_t length = (size_t)snprintf(to, room, "%.*f", matrix->precision, value);
    if (length >= room || isinf(value) || !matrix->precision) return length;

    /* The locale's decimal mark, of any length, becomes a point. */
    size_t whole = strspn(to, "-0123456789"), decimals = (size_t)matrix->precision;
    memmove(to + whole + 1, to + length - decimals, decimals + 1);
    to[whole] = '.';
    return whole + 1 + decimals;
}

/* Prints every value, and widens each column to fit its values and its heading. */
static tfidf_status measure(layout *table, const tfidf_matrix *matrix, const tfidf_labels *labels,
                            const tfidf_labels *heads) {
    buffer *numbers = &table->numbers;
    uint64_t *widths = table->widths = tfidf_alloc(matrix->columns + 1, sizeof *widths);
    if (!widths) return TFIDF_NO_MEMORY;
    TRY(RESERVE(*numbers, matrix->rows * matrix->columns * (NARROWEST + 1)));

    for (uint64_t column = 0; column <= matrix->columns; column++)
        widths[column] = MAXIMUM(NARROWEST, heads ? heads->widths[column] : 0);
    for (uint64_t row = 0, cell = 0; row < matrix->rows; row++) {
        widths[0] = MAXIMUM(widths[0], labels->widths[row]);
        for (uint64_t column = 1; column <= matrix->columns; column++, cell++) {
            size_t length;
            for (;;) {
                size_t room = numbers->capacity - numbers->count;
                length = print_value(numbers->items + numbers->count, room, matrix, cell);
                if (length < room) break;
                TRY(RESERVE(*numbers, numbers->count + length + 1));
            }
            numbers->count += length + 1;
            widths[column] = MAXIMUM(widths[column], length);
        }
    }
    return TFIDF_OK;
}

static tfidf_status write_heading(layout *table, uint64_t columns, const tfidf_labels *heads) {
    uint64_t gap = table->widths[0] - heads->widths[0];
    TRY(append_label(&table->text, 0, heads, 0));
    for (uint64_t column = 1; column <= columns; column++, gap = 0) {
        gap += 1 + table->widths[column] - heads->widths[column];
        TRY(append_label(&table->text, gap, heads, column));
    }
    return append(&table->text, 0, "\n", 1);
}

static tfidf_status write_rows(layout *table, const tfidf_matrix *matrix,
                               const tfidf_labels *labels) {
    const char *number = table->numbers.items;
    for (uint64_t row = 0; row < matrix->rows; row++) {
        uint64_t gap = table->widths[0] - labels->widths[row];
        TRY(append_label(&table->text, 0, labels, row));
        for (uint64_t column = 1; column <= matrix->columns; column++, gap = 0) {
            size_t length = strlen(number);
            TRY(append(&table->text, gap + 1 + table->widths[column] - length, number, length));
            number += length + 1;
        }
        TRY(append(&table->text, 0, "\n", 1));
    }
    return TFIDF_OK;
}

tfidf_status tfidf_format_matrix(const tfidf_matrix *matrix, const tfidf_labels *labels,
                                 const tfidf_labels *heads, char **text, uint64_t *length) {
    layout table = {0};
    tfidf_status status = measure(&table, matrix, labels, heads);
    if (status == TFIDF_OK && heads) status = write_heading(&table, matrix->columns, heads);
    if (status == TFIDF_OK) status = write_rows(&table, matrix, labels);

    tfidf_free(table.numbers.items);
    tfidf_free(table.widths);
    if (status != TFIDF_OK) {
        tfidf_free(table.text.items);
        return status;
    }
    *text = table.text.items;
    *length = table.text.count;
    return TFIDF_OK;
}
