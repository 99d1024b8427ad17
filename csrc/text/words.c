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

static void drop_single_letters(const tfidf_clean *clean, tfidf_spans *words) {
    const uint8_t *text = clean->text.items;
    bool has_non_ascii = clean->has_non_ascii;
    tfidf_span *kept = words->items;
    for (tfidf_span *next = kept, *end = next + words->count; next < end; next++) {
        tfidf_span word = *kept = *next;
        kept += word.end - word.start > (has_non_ascii ? character_length(text[word.start]) : 1);
    }
    words->count = (size_t)(kept - words->items);
}

static void drop_stop_words(tfidf_analyzer *analyzer) {
    const uint8_t *text = analyzer->clean.text.items;
    tfidf_span *words = analyzer->words.items;
    uint32_t *ids = analyzer->ids.items;
    size_t count = analyzer->words.count, kept = 0;
    tfidf_table_find_spans(analyzer->rules.stop_words, text, words, count, ids);
    for (size_t i = 0; i < count; i++) {
        tfidf_span word = words[kept] = words[i];
        kept += (ids[i] == ABSENT) | is_protected(text, word);
    }
    analyzer->words.count = kept;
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
    if (rules->drop_single_letters) drop_single_letters(&analyzer->clean, &analyzer->words);
    if (rules->stop_words || rules->stem) TRY(RESERVE(analyzer->ids, analyzer->words.count));
    if (rules->stop_words) drop_stop_words(analyzer);
    return rules->stem && analyzer->words.count ? find_stems(analyzer) : TFIDF_OK;
}
