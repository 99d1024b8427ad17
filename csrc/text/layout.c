/* The words, stemmed, are laid out with a space around each, so that every n-gram, of words or of
 * characters, is a span of that one text. Words that are set aside follow all the others. */
#include <string.h>

#include "text/steps.h"

#define AT_ONCE 4

ALWAYS_INLINE tfidf_status lay_word(tfidf_work *work, size_t i, size_t *size) {
    tfidf_span word = work->words.items[i];
    const uint8_t *bytes = work->clean.text.items + word.start;
    size_t length = word.end - word.start;
    if (work->rules.stem && work->ids.items[i] != ABSENT)
        bytes = answer_to(&work->memos.topics[TFIDF_ASK_STEM], work->ids.items[i], &length);
    if (*size + length > LONGEST_TEXT) return TFIDF_TOO_LARGE;
    TRY(RESERVE(work->spare_text, *size + length + 1 + TFIDF_PADDING));
    uint8_t *out = work->spare_text.items + *size;
    if (length <= 32) memcpy(out, bytes, 32);
    else memcpy(out, bytes, length);
    out[length] = ' ';
    work->spare_spans.items[i] = (tfidf_span){(uint32_t)*size, (uint32_t)(*size + length)};
    *size += length + 1;
    return TFIDF_OK;
}

/* The same for words as they stand, which take no more room than their text. They go a few at a
 * time: see cpu.h. */
static tfidf_status lay_plain_words(tfidf_work *work, size_t *size) {
    size_t count = work->words.count, at = 0;
    TRY(RESERVE(work->spare_text, work->clean.text.count + count + 1 + TFIDF_PADDING));
    const uint8_t *text = work->clean.text.items;
    const tfidf_span *words = work->words.items;
    uint8_t *out = work->spare_text.items;
    tfidf_span *laid = work->spare_spans.items;
    for (uint32_t next = 1; at + AT_ONCE <= count; at += AT_ONCE, *size = next) {
        tfidf_span some[AT_ONCE];
        for (int i = 0; i < AT_ONCE; i++) some[i] = words[at + i];
        for (int i = 0; i < AT_ONCE; i++) {
            uint32_t length = some[i].end - some[i].start;
            if (LIKELY(length <= 16)) memcpy(out + next, text + some[i].start, 16);
            else memcpy(out + next, text + some[i].start, length);
            out[next + length] = ' ';
            laid[at + i] = (tfidf_span){next, next + length};
            next += length + 1;
        }
    }
    for (; at < count; at++) TRY(lay_word(work, at, size));
    return TFIDF_OK;
}

tfidf_status tfidf_lay_out(tfidf_work *work, size_t *chained) {
    const uint8_t *kinds = work->kinds.items;
    size_t count = work->words.count, size = 1, aside = 0;
    TRY(RESERVE(work->spare_spans, count));
    if (!work->mixed && !work->rules.stem) {
        TRY(lay_plain_words(work, &size));
    } else if (!work->mixed) {
        for (size_t i = 0; i < count; i++) TRY(lay_word(work, i, &size));
    } else {
        for (size_t i = 0, last = KIND_WORD; i < count; i++) {
            if (is_set_aside(kinds[i])) {
                aside++;
                continue;
            }
            size -= last == KIND_CHARACTER && kinds[i] == KIND_CHARACTER; /* no space between */
            last = kinds[i];
            TRY(lay_word(work, i, &size));
        }
        for (size_t i = 0; aside && i < count; i++)
            if (is_set_aside(kinds[i])) TRY(lay_word(work, i, &size));
    }
    work->spare_text.items[0] = ' ';
    work->spare_text.count = size;
    *chained = count - aside;
    return TFIDF_OK;
}

tfidf_status tfidf_append_weightless(tfidf_bytes *text, size_t length, tfidf_span *term) {
    size_t start = text->count, end = start + WEIGHTLESS_MARK + length;
    if (end > LONGEST_TEXT) return TFIDF_TOO_LARGE;
    TRY(RESERVE(*text, end + TFIDF_PADDING));
    memcpy(text->items + start, "\xF4\x8F\xBF\xBF", WEIGHTLESS_MARK);
    text->count = end;
    *term = (tfidf_span){(uint32_t)start, (uint32_t)end};
    return TFIDF_OK;
}
