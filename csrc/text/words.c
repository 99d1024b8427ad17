/* What lies between two separators is not always one word. This step joins codes such as
 * PS-LX350H, and splits Chinese runs, identifiers, and the runs in shingles. */
#include <string.h>

#include "text/steps.h"

static bool is_plain_word(const uint8_t *text, tfidf_span word) {
    return text[word.start - 1] == JOINT || text[word.start - 1] >= BEFORE_WORD;
}

static bool are_jointed(const uint8_t *text, tfidf_span word, tfidf_span next) {
    for (uint32_t at = word.end; at < next.start; at++)
        if (text[at] != JOINT) return false;
    return is_plain_word(text, word);
}

static bool has_digit(const tfidf_work *work, tfidf_span word) {
    const uint8_t *text = work->clean.text.items;
    for (const uint8_t *at = text + word.start; at < text + word.end;)
        if (shape_of(read_letter(work->rules.alphabet, &at)) == TFIDF_DIGIT) return true;
    return false;
}

/* Moves a word up to the end of an earlier one, as part of it. */
static void close_up(tfidf_clean *clean, tfidf_span *joined, tfidf_span word) {
    size_t length = word.end - word.start;
    memmove(clean->text.items + joined->end, clean->text.items + word.start, length);
    if (clean->tracked)
        memmove(clean->origins.items + joined->end, clean->origins.items + word.start,
                length * sizeof(tfidf_span));
    joined->end += (uint32_t)length;
}

/* Words with only joints between them are one, if any of them has a digit. */
static void join_codes(tfidf_work *work) {
    const uint8_t *text = work->clean.text.items;
    tfidf_span *words = work->words.items, *out = words;
    for (size_t first = 0, end, count = work->words.count; first < count; first = end) {
        end = first + 1;
        while (end < count && are_jointed(text, words[end - 1], words[end])) end++;
        bool is_code = false;
        for (size_t i = first; end - first > 1 && i < end; i++)
            is_code |= has_digit(work, words[i]);
        *out++ = words[first];
        for (size_t i = first + 1; i < end; i++)
            if (is_code) close_up(&work->clean, out - 1, words[i]);
            else *out++ = words[i];
    }
    work->words.count = (size_t)(out - words);
}

/* The words that splitting gives gather in spare_spans. */
ALWAYS_INLINE tfidf_status add(tfidf_work *work, uint32_t start, uint32_t end, uint8_t kind) {
    size_t count = work->spare_spans.count++;
    TRY(RESERVE(work->spare_spans, count + 1));
    TRY(RESERVE(work->kinds, count + 1));
    work->spare_spans.items[count] = (tfidf_span){start, end};
    work->kinds.items[count] = kind;
    return TFIDF_OK;
}

static tfidf_status add_segments(tfidf_work *work, tfidf_span run) {
    const uint8_t *answer;
    size_t size;
    TRY(tfidf_ask(&work->memos, TFIDF_ASK_SEGMENTS, work->clean.text.items + run.start,
                  run.end - run.start, &answer, &size));
    for (uint32_t at = run.start; size-- && at < run.end;) {
        if (*answer++ != GAP) {
            at++;
        } else if (at > run.start) {
            TRY(add(work, run.start, at, KIND_WORD));
            run.start = at;
        }
    }
    return add(work, run.start, run.end, KIND_WORD);
}

static tfidf_status add_characters(tfidf_work *work, tfidf_span run) {
    for (uint32_t at = run.start, end; at < run.end; at = end) {
        end = run_character_end(work->rules.alphabet, work->clean.text.items, at, run.end);
        TRY(add(work, at, end, KIND_CHARACTER));
    }
    return TFIDF_OK;
}

/* Where an identifier may next split, in the clean text. UINT32_MAX is nowhere. */
typedef struct {
    uint32_t hump, underscore;
    size_t humps_passed;
} splits;

static uint32_t underscore_from(const tfidf_clean *clean, uint32_t at) {
    const uint8_t *found = memchr(clean->text.items + at, '_', clean->text.count - at);
    return found ? (uint32_t)(found - clean->text.items) : UINT32_MAX;
}

/* The first hump after `at`, or underscore from there on. */
static inline uint32_t next_split(const tfidf_clean *clean, splits *next, uint32_t at) {
    while (next->hump <= at)
        next->hump = next->humps_passed < clean->humps.count
                         ? clean->humps.items[next->humps_passed++]
                         : UINT32_MAX;
    if (next->underscore < at) next->underscore = underscore_from(clean, at);
    return MINIMUM(next->hump, next->underscore);
}

static tfidf_status add_identifier(tfidf_work *work, tfidf_span word, splits *next) {
    size_t whole = work->spare_spans.count;
    TRY(add(work, word.start, word.end, KIND_WHOLE));
    for (uint32_t at = word.start, end; at < word.end; at = MAXIMUM(end, at + 1)) {
        end = next_split(&work->clean, next, at);
        if (end > at) TRY(add(work, at, MINIMUM(end, word.end), KIND_WORD));
    }
    if (work->spare_spans.count == whole + 1) work->kinds.items[whole] = KIND_WORD; /* all "_" */
    return TFIDF_OK;
}

static tfidf_status split_words(tfidf_work *work, splits next) {
    const uint8_t *text = work->clean.text.items;
    bool shingles = work->rules.grams == TFIDF_SHINGLES;
    work->spare_spans.count = 0;
    for (size_t i = 0; i < work->words.count; i++) {
        tfidf_span word = work->words.items[i];
        uint8_t before = text[word.start - 1];
        if (before == BEFORE_SEGMENTED) TRY(add_segments(work, word));
        else if (before == BEFORE_RUN && shingles) TRY(add_characters(work, word));
        else if (before == BEFORE_RUN) TRY(add(work, word.start, word.end, KIND_RUN));
        else if (before == BEFORE_KEPT) TRY(add(work, word.start, word.end, KIND_KEPT));
        else if (next_split(&work->clean, &next, word.start) < word.end)
            TRY(add_identifier(work, word, &next));
        else TRY(add(work, word.start, word.end, KIND_WORD));
    }
    tfidf_spans unsplit = work->words;
    work->words = work->spare_spans;
    work->spare_spans = unsplit;
    return TFIDF_OK;
}

tfidf_status tfidf_refine_words(tfidf_work *work) {
    const tfidf_clean *clean = &work->clean;
    if (work->rules.joins_codes && memchr(clean->text.items, JOINT, clean->text.count))
        join_codes(work);
    splits first = {.underscore = work->rules.identifiers ? underscore_from(clean, 0) : UINT32_MAX};
    work->mixed = clean->has_runs || clean->has_segmented || clean->has_kept ||
                  clean->humps.count || first.underscore != UINT32_MAX;
    return work->mixed ? split_words(work, first) : TFIDF_OK;
}
