#include "text/analyzer.h"

#include <string.h>

/* Bytes without a question that end the gathering: reading them twice costs about as much as asking
 * once more. */
#define QUIET_STRETCH 8192
#define FETCH_AHEAD 64                  /* words */
#define LARGEST_MEMO ((size_t)16 << 20) /* bytes: past this, asking again beats growing */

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

/* Finds a text's words. They are `numbered` if tfidf_send_stems can do the rest. */
static tfidf_status find_words(tfidf_work *work, const uint8_t *source, size_t size,
                               const uint8_t *readable, const tfidf_sink *sink, bool *numbered) {
    const tfidf_rules *rules = &work->rules;
    if (size > LONGEST_TEXT) return TFIDF_TOO_LARGE;
    *numbered = work->memos.asking = false;
    TRY(clean_start(&work->clean));
    TRY(rules->keep_alphabet
            ? tfidf_fold_keeping(work, source, (uint32_t)size, readable)
            : tfidf_fold(work, &work->clean, source, (tfidf_span){0, (uint32_t)size}, readable));
    if (work->memos.asking) return TFIDF_OK;
    TRY(tfidf_cut(&work->clean, rules, &work->words));
    tfidf_drop_misfits(work);
    TRY(tfidf_refine_words(work));
    if (work->memos.asking || !work->words.count) return TFIDF_OK;
    if (!rules->stop_phrases && !rules->stop_words && !rules->stem) return TFIDF_OK;

    TRY(RESERVE(work->ids, work->words.count));
    if (rules->stop_phrases) TRY(tfidf_stop_phrases(work));
    *numbered = rules->stem && gives_single_words(rules) && !work->mixed && !work->clean.tracked &&
                sink->number;
    if (!*numbered)
        TRY(tfidf_stop_words(work, !sink->wants_positions || rules->grams > TFIDF_SHINGLES));
    return rules->stem ? tfidf_find_stems(work) : TFIDF_OK;
}

static tfidf_status set_waiting(tfidf_analyzer *analyzer, size_t text) {
    size_t start = analyzer->waiting_words.count, count = analyzer->work.words.count;
    if (start + count > UINT32_MAX) return TFIDF_OK; /* it is read again */
    TRY(RESERVE(analyzer->waiting_words, start + count));
    TRY(RESERVE(analyzer->waiting, text + 1));
    memcpy(analyzer->waiting_words.items + start, analyzer->work.ids.items,
           count * sizeof(uint32_t));
    analyzer->waiting_words.count += count;
    while (analyzer->waiting.count <= text)
        analyzer->waiting.items[analyzer->waiting.count++] = (tfidf_span){0, 0};
    analyzer->waiting.items[text] = (tfidf_span){(uint32_t)start, (uint32_t)(start + count)};
    return TFIDF_OK;
}

/* Sends a text that waited for its stems. Their ids lie far apart, so later texts' are fetched. */
static tfidf_status send_waited(tfidf_analyzer *analyzer, tfidf_span waited, tfidf_sink *sink) {
    const uint32_t *words = analyzer->waiting_words.items;
    size_t end = MINIMUM((size_t)waited.end + FETCH_AHEAD, analyzer->waiting_words.count);
    for (size_t i = (size_t)waited.start + FETCH_AHEAD; i < end; i++)
        if (words[i] < analyzer->stem_terms.terms.count)
            __builtin_prefetch(analyzer->stem_terms.terms.items + words[i]);
    return tfidf_send_stems(&analyzer->work, &analyzer->stem_terms, words + waited.start,
                            waited.end - waited.start, sink);
}

static void trim_memos(tfidf_analyzer *analyzer) {
    for (int topic = 0; topic < TFIDF_TOPICS; topic++) {
        tfidf_memo *memo = &analyzer->work.memos.topics[topic];
        if (memo->answers.count + memo->asked.bytes.count < LARGEST_MEMO) continue;
        if (topic == TFIDF_ASK_STEM && analyzer->keeps_stems) continue;
        tfidf_memo_clear(memo);
        tfidf_analyzer_forget_ids(analyzer);
    }
}

tfidf_status tfidf_analyze(tfidf_analyzer *analyzer, const uint8_t *texts, size_t size,
                           uint8_t separator, size_t count, tfidf_sink *sink) {
    tfidf_work *work = &analyzer->work;
    if (!analyzer->next_text) TRY(find_texts(analyzer, texts, size, separator, count));
    const uint64_t *starts = analyzer->text_starts.items;
    size_t last_asked = 0; /* once set, texts are read only to gather their questions */
    for (size_t i = analyzer->next_text; i < count; i++) {
        const uint8_t *source = texts + starts[i];
        size_t length = starts[i + 1] - starts[i] - 1;
        if (last_asked && starts[i] - last_asked > QUIET_STRETCH) break;
        tfidf_span waited = {0, 0};
        if (i < analyzer->waiting.count) waited = analyzer->waiting.items[i];
        if (waited.end) {
            if (last_asked) continue;
            TRY(send_waited(analyzer, waited, sink));
        } else {
            bool numbered;
            TRY(find_words(work, source, length, texts + size, sink, &numbered));
            if (work->memos.asking || (last_asked && numbered)) last_asked = starts[i + 1];
            if (last_asked && numbered) TRY(set_waiting(analyzer, i));
            if (last_asked) continue;
            TRY(numbered ? tfidf_send_stems(work, &analyzer->stem_terms, work->ids.items,
                                            work->words.count, sink)
                         : tfidf_make_grams(work, sink));
        }
        TRY(sink->end(sink, source, length));
        analyzer->next_text = i + 1;
    }
    if (last_asked) return TFIDF_ASKING;
    analyzer->next_text = analyzer->waiting.count = analyzer->waiting_words.count = 0;
    trim_memos(analyzer);
    return TFIDF_OK;
}

void tfidf_analyzer_forget_ids(tfidf_analyzer *analyzer) {
    tfidf_stem_terms *known = &analyzer->stem_terms;
    tfidf_work *work = &analyzer->work;
    known->asked_before = work->memos.topics[TFIDF_ASK_STEM].asked.count;
    known->terms.count = MINIMUM(known->terms.count, known->asked_before);
    if (++work->round) return;
    known->terms.count = work->seconds.count = 0; /* the rounds have wrapped around */
    work->round = 1;
}

void tfidf_analyzer_start(tfidf_analyzer *analyzer, bool tracked, bool keeps_stems) {
    analyzer->work.clean.tracked = tracked;
    analyzer->keeps_stems = keeps_stems;
    if (keeps_stems) tfidf_memo_clear(&analyzer->work.memos.topics[TFIDF_ASK_STEM]);
    tfidf_analyzer_forget_ids(analyzer);
}

void tfidf_analyzer_init(tfidf_analyzer *analyzer, const tfidf_rules *rules, uint64_t seed) {
    *analyzer = (tfidf_analyzer){.work = {.rules = *rules, .keep_clean.tracked = true}};
    tfidf_memos_init(&analyzer->work.memos, seed);
    for (uint32_t id = 0; rules->stop_grams && id < rules->stop_words->count; id++) {
        const uint8_t *word = tfidf_table_bytes(rules->stop_words, id);
        uint32_t length = tfidf_table_length(rules->stop_words, id);
        if (length < 3) continue;
        uint32_t bit = stop_gram_bit(word, word + length);
        analyzer->work.stop_gram_bits[bit / 8] |= (uint8_t)(1 << bit % 8);
    }
}

void tfidf_analyzer_release(tfidf_analyzer *analyzer) {
    tfidf_work *work = &analyzer->work;
    tfidf_memos_release(&work->memos);
    clean_release(&work->clean);
    clean_release(&work->keep_clean);
    void *blocks[] = {work->words.items,           work->kinds.items,
                      work->ids.items,             work->spare_spans.items,
                      work->spare_text.items,      analyzer->text_starts.items,
                      analyzer->waiting.items,     analyzer->waiting_words.items,
                      work->seconds.items,         analyzer->stem_terms.terms.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) tfidf_free(blocks[i]);
    *analyzer = (tfidf_analyzer){0};
}
