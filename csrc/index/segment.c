#include "index/segment.h"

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
