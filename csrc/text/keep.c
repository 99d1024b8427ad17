/* Spellings to keep. The source is first folded with its symbols left in, and read as units: words,
 * symbols and the characters of runs. The longest row of units that spells an entry becomes one
 * word, and the source between such rows is folded as usual. */
#include <string.h>

#include "text/analyzer.h"

typedef struct {
    size_t word; /* its number among the spans */
    uint32_t at;
} position;

static uint32_t unit_end(const tfidf_analyzer *analyzer, position unit) {
    const uint8_t *text = analyzer->keep_clean.text.items;
    tfidf_span word = analyzer->words.items[unit.word];
    if (text[word.start - 1] != BEFORE_RUN) return word.end;
    return run_character_end(analyzer->rules.keep_alphabet, text, unit.at, word.end);
}

static position next_unit(const tfidf_spans *words, position unit, uint32_t end) {
    if (end < words->items[unit.word].end) return (position){unit.word, end};
    size_t word = unit.word + 1;
    return (position){word, word < words->count ? words->items[word].start : 0};
}

/* Finds the longest entry that starts at *unit, and moves past it, or else past the one unit. */
static tfidf_status match(tfidf_analyzer *analyzer, position *unit, uint32_t *entry,
                          uint32_t *entry_end) {
    const uint8_t *text = analyzer->keep_clean.text.items;
    const tfidf_spans *words = &analyzer->words;
    *entry = ABSENT;
    size_t length = 0;
    for (position here = *unit; here.word < words->count;) {
        uint32_t end = unit_end(analyzer, here);
        TRY(RESERVE(analyzer->spare_text, length + (end - here.at) + 1 + TFIDF_PADDING));
        uint8_t *spelling = analyzer->spare_text.items;
        memcpy(spelling + length, text + here.at, end - here.at);
        position next = next_unit(words, here, end);
        if (!length) *unit = next;
        length += end - here.at;
        uint32_t id = tfidf_table_find_one(analyzer->rules.keep, spelling, (uint32_t)length);
        if (id == ABSENT) break;
        if (id < analyzer->rules.keep_count) *entry = id, *entry_end = end, *unit = next;
        if (next.at > end && memchr(text + end, GAP, next.at - end)) spelling[length++] = ' ';
        here = next;
    }
    return TFIDF_OK;
}

tfidf_status tfidf_fold_keeping(tfidf_analyzer *analyzer, const uint8_t *source, uint32_t size,
                                const uint8_t *readable) {
    tfidf_clean *sought = &analyzer->keep_clean, *clean = &analyzer->clean;
    const tfidf_table *keep = analyzer->rules.keep;
    TRY(tfidf_clean_start(sought));
    TRY(tfidf_fold(analyzer, sought, source, (tfidf_span){0, size}, readable));
    if (analyzer->asking) return TFIDF_OK;
    TRY(tfidf_cut(sought, false, &analyzer->words));

    uint32_t folded = 0, passed = 0; /* in the source: written so far, and read as units */
    position unit = {0, analyzer->words.count ? analyzer->words.items[0].start : 0};
    while (unit.word < analyzer->words.count) {
        const tfidf_span *origins = sought->origins.items;
        uint32_t start = origins[unit.at].start, before = passed, entry, end = 0;
        passed = origins[unit.at].end;
        TRY(match(analyzer, &unit, &entry, &end));
        if (entry == ABSENT) continue;
        tfidf_span origin = {start, passed = origins[end - 1].end};
        /* Part of what one character folds to is no match: the rest of it would be lost. */
        bool more = unit.word < analyzer->words.count;
        if (start < before || (more && origins[unit.at].start < origin.end)) continue;
        TRY(tfidf_fold(analyzer, clean, source, (tfidf_span){folded, start}, readable));
        TRY(tfidf_clean_append(clean, tfidf_table_bytes(keep, entry),
                               tfidf_table_length(keep, entry), origin));
        folded = origin.end;
    }
    return tfidf_fold(analyzer, clean, source, (tfidf_span){folded, size}, readable);
}
