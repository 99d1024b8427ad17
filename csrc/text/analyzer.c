#include "text/analyzer.h"

#include <string.h>

/* Bytes without a question that end the gathering: reading them twice costs about as much as asking
 * once more. */
#define QUIET_STRETCH 8192

static tfidf_status find_texts(tfidf_analyzer *analyzer, const uint8_t *texts, size_t size,
                               uint8_t separator, size_t count) {
    TRY(RESERVE(analyzer->text_starts, count + 1));
    uint64_t *starts = analyzer->text_starts.items;
    starts[0] = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *end = memchr(texts + starts[i], separator, size - starts[i]);
        if ((end != NULL) != (i + 1 < count)) return TFIDF_STRAY_SEPARATOR;
        starts[i + 1] = (end ? (size_t)(end - texts) : size) + 1;
    }
    return TFIDF_OK;
}

/* Finds a text's words, or else leaves the analyzer asking. */
static tfidf_status find_words(tfidf_analyzer *analyzer, const uint8_t *source, size_t size,
                               const uint8_t *readable) {
    if (size > LONGEST_TEXT) return TFIDF_TOO_LARGE;
    analyzer->asking = false;
    TRY(tfidf_clean_start(&analyzer->clean));
    if (analyzer->rules.keep_alphabet)
        TRY(tfidf_fold_keeping(analyzer, source, (uint32_t)size, readable));
    else
        TRY(tfidf_fold(analyzer, &analyzer->clean, source, (tfidf_span){0, (uint32_t)size},
                       readable));
    if (analyzer->asking) return TFIDF_OK;
    TRY(tfidf_cut(&analyzer->clean, analyzer->rules.empty_words, &analyzer->words));
    return tfidf_refine_words(analyzer);
}

tfidf_status tfidf_analyze(tfidf_analyzer *analyzer, const uint8_t *texts, size_t size,
                           uint8_t separator, size_t count, tfidf_sink *sink) {
    if (!analyzer->next_text) TRY(find_texts(analyzer, texts, size, separator, count));
    const uint64_t *starts = analyzer->text_starts.items;
    size_t last_asked = 0; /* once set, texts are read only to gather their questions */
    for (size_t i = analyzer->next_text; i < count; i++) {
        const uint8_t *source = texts + starts[i];
        size_t length = starts[i + 1] - starts[i] - 1;
        if (last_asked && starts[i] - last_asked > QUIET_STRETCH) break;
        TRY(find_words(analyzer, source, length, texts + size));
        if (analyzer->asking) last_asked = starts[i + 1];
        if (last_asked) continue;
        TRY(tfidf_make_grams(analyzer, sink));
        TRY(sink->end(sink, source, length));
        analyzer->next_text = i + 1;
    }
    if (last_asked) return TFIDF_ASKING;
    analyzer->next_text = 0;
    tfidf_memos_trim(analyzer);
    return TFIDF_OK;
}

void tfidf_analyzer_init(tfidf_analyzer *analyzer, const tfidf_rules *rules, uint64_t seed) {
    *analyzer = (tfidf_analyzer){.rules = *rules, .keep_clean.tracked = true};
    for (int topic = 0; topic < TFIDF_TOPICS; topic++)
        tfidf_table_init(&analyzer->memos[topic].asked, seed);
}

void tfidf_analyzer_release(tfidf_analyzer *analyzer) {
    for (tfidf_memo *memo = analyzer->memos; memo < analyzer->memos + TFIDF_TOPICS; memo++) {
        tfidf_table_release(&memo->asked);
        tfidf_free(memo->answers.items);
        tfidf_free(memo->ends.items);
    }
    void *blocks[] = {analyzer->text_starts.items,     analyzer->clean.text.items,
                      analyzer->clean.origins.items,   analyzer->keep_clean.text.items,
                      analyzer->keep_clean.origins.items, analyzer->words.items,
                      analyzer->spare_spans.items,     analyzer->ids.items,
                      analyzer->spare_text.items,      analyzer->narrowed.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) tfidf_free(blocks[i]);
    *analyzer = (tfidf_analyzer){0};
}
