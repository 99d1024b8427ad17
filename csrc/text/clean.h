/* Clean text is folded UTF-8 in which bytes that UTF-8 never uses separate the words. With | for
 * GAP and > for BEFORE_RUN, "Café, 牛奶!" becomes "|café||>牛奶|". */
#ifndef TFIDF_CLEAN_H
#define TFIDF_CLEAN_H

#include "base/table.h"
#include "text/alphabet.h"

#define LONGEST_TEXT ((size_t)INT32_MAX)

typedef ARRAY(tfidf_span) tfidf_spans;

typedef struct {
    tfidf_bytes text;
    tfidf_spans origins;   /* if tracked: the source bytes that gave each byte of the text */
    ARRAY(uint32_t) humps; /* where the capitals were that start a part of an identifier */
    bool tracked;
    bool has_runs, has_segmented, has_kept, has_non_ascii;
} tfidf_clean;

/* Makes room for `extra` more bytes, and for the whole blocks that steps write past them. */
static inline tfidf_status clean_room(tfidf_clean *clean, size_t extra) {
    if (clean->text.count > LONGEST_TEXT) return TFIDF_TOO_LARGE;
    size_t wanted = clean->text.count + extra + 2 * TFIDF_PADDING;
    TRY(RESERVE(clean->text, wanted));
    return clean->tracked ? RESERVE(clean->origins, wanted) : TFIDF_OK;
}

static inline tfidf_status clean_start(tfidf_clean *clean) {
    clean->text.count = clean->humps.count = 0;
    clean->has_runs = clean->has_segmented = clean->has_kept = clean->has_non_ascii = false;
    TRY(clean_room(clean, 1));
    clean->text.items[clean->text.count++] = GAP;
    return TFIDF_OK;
}

static inline void track(tfidf_clean *clean, const uint8_t *from, const uint8_t *to,
                         tfidf_span origin) {
    for (; from < to; from++) clean->origins.items[from - clean->text.items] = origin;
}

static inline void clean_release(tfidf_clean *clean) {
    tfidf_free(clean->text.items);
    tfidf_free(clean->origins.items);
    tfidf_free(clean->humps.items);
}

#endif
