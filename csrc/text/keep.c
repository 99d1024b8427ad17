/* Spellings to keep. The source is first folded with its symbols left in, and read as units: words,
 * symbols and the characters of runs. The longest row of units that spells an entry becomes one
 * word, and the source between such rows is folded as usual. */
#include <string.h>

#include "text/steps.h"

typedef struct {
    size_t word; /* its number among the spans */
    uint32_t at;
} position;

static uint32_t unit_end(const tfidf_work *work, position unit) {
    const uint8_t *text = work->keep_clean.text.items;
    tfidf_span word = work->words.items[unit.word];
    if (text[word.start - 1] != BEFORE_RUN) return word.end;
    return run_character_end(work->rules.keep_alphabet, text, unit.at, word.end);
}

static position next_unit(const tfidf_spans *words, position unit, uint32_t end) {
    if (end < words->items[unit.word].end) return (position){unit.word, end};
    size_t word = unit.word + 1;
    return (position){word, word < words->count ? words->items[word].start : 0};
}

/* Whether the unit that starts at `next` comes from other characters than the one that ends at
 * `end`. Part of what one character folds to is no match: the rest of it would be lost. */
static bool is_edge(const tfidf_work *work, uint32_t end, position next) {
    const tfidf_span *origins = work->keep_clean.origins.items;
    return next.word == work->words.count || origins[end - 1].end <= origins[next.at].start;
}

/* Finds the longest entry that starts at *unit, and moves past it, or else past the one unit.
 * `passed` is where the last unit that it has moved past ends. */
static tfidf_status match(tfidf_work *work, position *unit, uint32_t *passed, uint32_t *entry) {
    const uint8_t *text = work->keep_clean.text.items;
    bool may_start = !*passed || is_edge(work, *passed, *unit);
    *entry = ABSENT;
    size_t length = 0;
    for (position here = *unit; here.word < work->words.count;) {
        uint32_t end = unit_end(work, here);
        position next = next_unit(&work->words, here, end);
        if (!length) *unit = next, *passed = end;
        if (!may_start) break;
        TRY(RESERVE(work->spare_text, length + (end - here.at) + 1 + TFIDF_PADDING));
        uint8_t *spelling = work->spare_text.items;
        memcpy(spelling + length, text + here.at, end - here.at);
        length += end - here.at;
        uint32_t id = tfidf_table_find_one(work->rules.keep, spelling, (uint32_t)length);
        if (id == ABSENT) break;
        if (id < work->rules.keep_count && is_edge(work, end, next))
            *entry = id, *unit = next, *passed = end;
        if (next.at > end && memchr(text + end, GAP, next.at - end)) spelling[length++] = ' ';
        here = next;
    }
    return TFIDF_OK;
}

static tfidf_status append_kept(tfidf_work *work, uint32_t entry, tfidf_span origin) {
    tfidf_clean *clean = &work->clean;
    size_t length = tfidf_table_length(work->rules.keep, entry);
    TRY(clean_room(clean, length + 2));
    uint8_t *out = clean->text.items + clean->text.count;
    out[0] = BEFORE_KEPT;
    memcpy(out + 1, tfidf_table_bytes(work->rules.keep, entry), length);
    out[length + 1] = GAP;
    if (clean->tracked) track(clean, out, out + length + 2, origin);
    clean->text.count += length + 2;
    clean->has_kept = true;
    return TFIDF_OK;
}

tfidf_status tfidf_fold_keeping(tfidf_work *work, const uint8_t *source, uint32_t size,
                                const uint8_t *readable) {
    tfidf_clean *sought = &work->keep_clean;
    TRY(clean_start(sought));
    TRY(tfidf_fold(work, sought, source, (tfidf_span){0, size}, readable));
    if (work->memos.asking) return TFIDF_OK;
    TRY(tfidf_cut(sought, &work->rules, &work->words));

    uint32_t folded = 0, passed = 0; /* in the source, and in the text that is searched */
    position unit = {0, work->words.count ? work->words.items[0].start : 0};
    while (unit.word < work->words.count) {
        uint32_t start = sought->origins.items[unit.at].start, entry;
        TRY(match(work, &unit, &passed, &entry));
        if (entry == ABSENT) continue;
        TRY(tfidf_fold(work, &work->clean, source, (tfidf_span){folded, start}, readable));
        folded = sought->origins.items[passed - 1].end;
        TRY(append_kept(work, entry, (tfidf_span){start, folded}));
    }
    return tfidf_fold(work, &work->clean, source, (tfidf_span){folded, size}, readable);
}
