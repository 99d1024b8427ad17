/* The steps on a text's words: segmenting, dropping some, and looking up the stems of the rest. */
#include "text/analyzer.h"

/* Replaces each run that the caller cuts by its words. */
static tfidf_status segment(tfidf_analyzer *analyzer) {
    const uint8_t *text = analyzer->clean.text.items;
    const tfidf_memo *memo = &analyzer->memos[TFIDF_ASK_SEGMENTS];
    tfidf_spans *words = &analyzer->words, *pieces = &analyzer->spare_spans;
    pieces->count = 0;
    for (size_t i = 0; i < words->count; i++) {
        tfidf_span rest = words->items[i];
        const uint8_t *answer = NULL;
        size_t size = 0;
        if (text[rest.start - 1] == BEFORE_SEGMENTED) {
            uint32_t id;
            TRY(tfidf_ask(analyzer, TFIDF_ASK_SEGMENTS, text + rest.start, rest.end - rest.start,
                          &id));
            if (!analyzer->asking) answer = answer_to(memo, id, &size);
        }
        TRY(RESERVE(*pieces, pieces->count + size / 2 + 1));
        for (uint32_t at = rest.start; size-- && at < rest.end;) {
            if (*answer++ != GAP) {
                at++;
            } else if (at > rest.start) {
                pieces->items[pieces->count++] = (tfidf_span){rest.start, at};
                rest.start = at;
            }
        }
        pieces->items[pieces->count++] = rest;
    }
    tfidf_spans whole = *words;
    *words = *pieces;
    *pieces = whole;
    return TFIDF_OK;
}

/* Drops the words that fail a test, which may use the word's number. */
ALWAYS_INLINE void filter(tfidf_analyzer *analyzer,
                          bool (*stays)(const tfidf_analyzer *, tfidf_span, size_t)) {
    tfidf_span *words = analyzer->words.items, *kept = words;
    for (size_t first = 0, count = analyzer->words.count; first < count; first += 64) {
        uint64_t staying = 0;
        for (size_t i = MINIMUM(first + 64, count); i-- > first;)
            staying = 2 * staying + stays(analyzer, words[i], i);
        FOR_EACH_BIT(i, staying, *kept++ = words[first + i]);
    }
    analyzer->words.count = (size_t)(kept - words);
}

static inline bool has_two_bytes(const tfidf_analyzer *analyzer, tfidf_span word, size_t number) {
    return (void)analyzer, (void)number, word.end - word.start > 1;
}

static inline bool has_two_letters(const tfidf_analyzer *analyzer, tfidf_span word, size_t number) {
    (void)number;
    return word.end - word.start > character_length(analyzer->clean.text.items[word.start]);
}

static inline bool is_unlisted(const tfidf_analyzer *analyzer, tfidf_span word, size_t number) {
    return (void)word, analyzer->ids.items[number] == ABSENT;
}

static inline bool is_no_stop_word(const tfidf_analyzer *analyzer, tfidf_span word, size_t number) {
    bool protected = is_protected(analyzer->clean.text.items, word); /* both, to spare a branch */
    return is_unlisted(analyzer, word, number) | protected;
}

static void drop_stop_words(tfidf_analyzer *analyzer) {
    tfidf_table_find_spans(analyzer->rules.stop_words, analyzer->clean.text.items,
                           analyzer->words.items, analyzer->words.count, analyzer->ids.items);
    if (analyzer->clean.has_runs || analyzer->clean.has_kept) filter(analyzer, is_no_stop_word);
    else filter(analyzer, is_unlisted);
}

/* Leaves each word's number among the stem questions in analyzer->ids. */
static tfidf_status find_stems(tfidf_analyzer *analyzer) {
    tfidf_memo *memo = &analyzer->memos[TFIDF_ASK_STEM];
    size_t count = analyzer->words.count;
    uint32_t *ids = analyzer->ids.items, newest = 0;
    TRY(tfidf_table_add_spans(&memo->asked, analyzer->clean.text.items, analyzer->words.items,
                              count, ids));
    for (size_t i = 0; i < count; i++) newest = MAXIMUM(newest, ids[i]);
    analyzer->asking = newest >= memo->ends.count;
    return TFIDF_OK;
}

tfidf_status tfidf_refine_words(tfidf_analyzer *analyzer) {
    const tfidf_rules *rules = &analyzer->rules;
    if (analyzer->clean.has_segmented) TRY(segment(analyzer));
    if (analyzer->asking || !analyzer->words.count) return TFIDF_OK;
    if (rules->drop_single_letters && analyzer->clean.has_non_ascii)
        filter(analyzer, has_two_letters);
    else if (rules->drop_single_letters) filter(analyzer, has_two_bytes);
    if (rules->stop_words || rules->stem) TRY(RESERVE(analyzer->ids, analyzer->words.count));
    if (rules->stop_words) drop_stop_words(analyzer);
    return rules->stem && analyzer->words.count ? find_stems(analyzer) : TFIDF_OK;
}
