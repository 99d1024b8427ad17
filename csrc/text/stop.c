/* Leaving words out: short ones, stop phrases and stop words. */
#include <string.h>

#include "text/steps.h"

/* Drops the words that fail a test. Which ones do is hard to predict, so they go by a mask. */
ALWAYS_INLINE void filter(tfidf_work *work, bool (*stays)(const tfidf_work *, size_t), bool mixed) {
    tfidf_span *words = work->words.items;
    uint8_t *kinds = work->kinds.items;
    size_t kept = 0;
    for (size_t first = 0, count = work->words.count; first < count; first += 64) {
        uint64_t staying = 0;
        for (size_t i = MINIMUM(first + 64, count); i-- > first;)
            staying = 2 * staying + stays(work, i);
        FOR_EACH_BIT(i, staying, {
            if (mixed) kinds[kept] = kinds[first + i];
            words[kept++] = words[first + i];
        });
    }
    work->words.count = kept;
}

static inline bool has_enough_bytes(const tfidf_work *work, size_t i) {
    return work->words.items[i].end - work->words.items[i].start >= work->rules.fewest_letters;
}

static inline bool has_enough_letters(const tfidf_work *work, size_t i) {
    tfidf_span word = work->words.items[i];
    for (uint32_t n = 1; n < work->rules.fewest_letters && word.start < word.end; n++)
        word.start += character_length(work->clean.text.items[word.start]);
    return word.start < word.end;
}

static inline bool is_unlisted(const tfidf_work *work, size_t i) {
    return work->ids.items[i] == ABSENT;
}

static inline bool is_not_stopped(const tfidf_work *work, size_t i) {
    return work->kinds.items[i] < STOPPED;
}

static inline bool touches_no_joint(const tfidf_work *work, size_t i) {
    const uint8_t *text = work->clean.text.items;
    tfidf_span word = work->words.items[i];
    return (text[word.start - 1] != JOINT) & (text[word.end] != JOINT);
}

void tfidf_drop_misfits(tfidf_work *work) {
    if (work->rules.joints_spoil) filter(work, touches_no_joint, false);
    if (work->rules.fewest_letters < 2) return;
    if (work->clean.has_non_ascii) filter(work, has_enough_letters, false);
    else if (work->rules.fewest_letters > 2) filter(work, has_enough_bytes, false);
}

static inline uint8_t kind_of(const tfidf_work *work, size_t i) {
    return work->mixed ? work->kinds.items[i] & ~STOPPED : KIND_WORD;
}

/* Gives the end of the longest phrase that starts at a word, or else that word's number. */
static tfidf_status match_phrase(tfidf_work *work, size_t first, size_t *end) {
    size_t length = 0;
    *end = first;
    for (size_t i = first; i < work->words.count && kind_of(work, i) != KIND_KEPT; i++) {
        if (kind_of(work, i) == KIND_WHOLE) continue;
        tfidf_span word = work->words.items[i];
        TRY(RESERVE(work->spare_text, length + (word.end - word.start) + 1 + TFIDF_PADDING));
        uint8_t *spelling = work->spare_text.items;
        memcpy(spelling + length, work->clean.text.items + word.start, word.end - word.start);
        length += word.end - word.start;
        uint32_t id = tfidf_table_find_one(work->rules.stop_phrases, spelling, (uint32_t)length);
        if (id == ABSENT) break;
        if (id < work->rules.stop_phrase_count) *end = i + 1;
        spelling[length++] = ' ';
    }
    return TFIDF_OK;
}

tfidf_status tfidf_stop_phrases(tfidf_work *work) {
    tfidf_table_find_spans(work->rules.stop_phrases, work->clean.text.items, work->words.items,
                           work->words.count, work->ids.items);
    for (size_t first = 0, end; first < work->words.count; first++) {
        if (is_unlisted(work, first)) continue;
        TRY(match_phrase(work, first, &end));
        if (end > first) TRY(make_mixed(work));
        for (size_t i = first; i < end; i++)
            if (kind_of(work, i) != KIND_WHOLE) work->kinds.items[i] |= STOPPED;
    }
    return TFIDF_OK;
}

tfidf_status tfidf_stop_words(tfidf_work *work, bool drop) {
    size_t count = work->words.count;
    if (work->rules.stop_words) {
        const uint32_t *ids = work->ids.items;
        tfidf_table_find_spans(work->rules.stop_words, work->clean.text.items, work->words.items,
                               count, work->ids.items);
        if (drop && !work->mixed) return filter(work, is_unlisted, false), TFIDF_OK;
        TRY(make_mixed(work));
        uint8_t *restrict kinds = work->kinds.items;
        for (size_t i = 0; i < count; i++)
            kinds[i] |= ((ids[i] != ABSENT) & (kinds[i] < KIND_RUN)) * STOPPED;
    }
    if (drop && work->mixed) filter(work, is_not_stopped, true);
    return TFIDF_OK;
}
