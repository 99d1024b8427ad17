#include "index/segment.h"

static bool hold_dictionary(tfidf_dictionary *dictionary, const uint8_t *bytes, uint64_t size) {
    static const tfidf_block none;
    *dictionary = (tfidf_dictionary){&none, 0, bytes};
    if (size < sizeof(uint64_t)) return !size;
    uint64_t count = *(const uint64_t *)bytes;
    size -= sizeof count;
    if (count >= size / sizeof(tfidf_block)) return false;
    const tfidf_block *blocks = (const tfidf_block *)(bytes + sizeof count);
    *dictionary = (tfidf_dictionary){blocks, count, (const uint8_t *)(blocks + count + 1)};
    bool sound = blocks[count].key == size - (count + 1) * sizeof *blocks;
    for (size_t i = 0; i < count; i++) sound &= blocks[i].key <= blocks[i + 1].key;
    return sound;
}

static bool hold_numbers(tfidf_numbers *numbers, const uint8_t *bytes, uint64_t size, uint64_t rows) {
    *numbers = (tfidf_numbers){bytes, (uint32_t)(size / rows)};
    return !size || size == rows || size == 2 * rows || size == 4 * rows;
}

tfidf_status tfidf_segment_hold(tfidf_segment *segment, const uint8_t *held, uint64_t held_size,
                                const uint64_t *sections) {
    bool sound = true;
    for (int kind = 0; kind < TFIDF_HELD_SECTIONS; kind++) {
        uint64_t offset = sections[2 * kind], size = sections[2 * kind + 1];
        if (offset > held_size || size > held_size - offset) return TFIDF_DAMAGED;
        const uint8_t *bytes = held + offset;
        if ((uintptr_t)bytes % 8 || held_size - offset - size < TFIDF_PADDING) return TFIDF_DAMAGED;
        if (kind < TFIDF_DICTIONARIES) {
            sound &= hold_dictionary(&segment->dictionaries[kind], bytes, size);
        } else if (kind == TFIDF_LONG_ROWS) {
            segment->long_rows = (const tfidf_long_row *)bytes;
            segment->long_row_count = size / sizeof(tfidf_long_row);
        } else {
            tfidf_numbers *into =
                kind == TFIDF_LENGTHS ? &segment->lengths : &segment->largest_counts;
            sound &= hold_numbers(into, bytes, size, segment->rows);
        }
    }
    return sound && segment->lengths.width ? TFIDF_OK : TFIDF_DAMAGED;
}

tfidf_status tfidf_window_read(tfidf_window *window, const tfidf_blob *blob, uint64_t offset,
                               uint64_t size, const uint8_t **bytes) {
    if (offset > blob->size || size > blob->size - offset) return TFIDF_DAMAGED;
    if (blob->bytes && offset + size + TFIDF_PADDING <= blob->size) {
        *bytes = blob->bytes + offset;
        return TFIDF_OK;
    }
    tfidf_bytes *buffer = &window->buffer;
    if (!buffer->count || offset < window->start || offset + size > window->start + buffer->count) {
        uint64_t start = offset - offset % TFIDF_PAGE, end = offset + MAXIMUM(size, window->ahead);
        end = MINIMUM(end + -end % TFIDF_PAGE, blob->size);
        buffer->count = 0;
        TRY(RESERVE(*buffer, end - start + TFIDF_PADDING));
        if (blob->bytes) memcpy(buffer->items, blob->bytes + start, end - start);
        else if (!blob->read(blob->handle, start, end - start, buffer->items)) return TFIDF_DAMAGED;
        memset(buffer->items + (end - start), 0, TFIDF_PADDING);
        window->start = start;
        buffer->count = end - start;
    }
    *bytes = buffer->items + (offset - window->start);
    return TFIDF_OK;
}

tfidf_status tfidf_list_append(tfidf_string_list *list, const uint8_t *padded, size_t length) {
    TRY(RESERVE(list->offsets, list->offsets.count + 2));
    TRY(append_padded(&list->bytes, padded, length));
    list->offsets.items[0] = 0;
    list->offsets.items[++list->offsets.count] = list->bytes.count;
    return TFIDF_OK;
}
