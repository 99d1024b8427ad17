/* Stems. The caller is asked about each word once, and a word's number among those questions then
 * stands for it. Where terms are single words, that number leads straight to the term's id, so a
 * word is stopped, stemmed and numbered by one lookup. */
#include <string.h>

#include "text/steps.h"

#define GROUP 64 /* words: a bit for each in a mask */

tfidf_status tfidf_find_stems(tfidf_work *work) {
    const uint8_t *text = work->clean.text.items, *kinds = work->kinds.items;
    size_t count = work->words.count, stemmed = 0;
    uint32_t *ids = work->ids.items;
    if (!work->mixed)
        return tfidf_ask_spans(&work->memos, TFIDF_ASK_STEM, text, work->words.items, count, ids);

    TRY(RESERVE(work->spare_spans, count + 1));
    for (size_t i = 0; i < count; i++) {
        work->spare_spans.items[stemmed] = work->words.items[i];
        stemmed += kinds[i] < KIND_CHARACTER;
    }
    TRY(tfidf_ask_spans(&work->memos, TFIDF_ASK_STEM, text, work->spare_spans.items, stemmed, ids));
    while (count--) ids[count] = kinds[count] < KIND_CHARACTER ? ids[--stemmed] : ABSENT;
    return TFIDF_OK;
}

static tfidf_span span_of(const uint64_t *offsets, uint32_t id) {
    return (tfidf_span){(uint32_t)offsets[id], (uint32_t)offsets[id + 1]};
}

static tfidf_status number_stop_word(tfidf_work *work, const uint8_t *text, tfidf_span word,
                                     tfidf_sink *sink, uint32_t *id) {
    *id = ABSENT;
    if (!sink->wants_positions) return TFIDF_OK;
    tfidf_span term;
    work->spare_text.count = 0;
    TRY(tfidf_append_weightless(&work->spare_text, word.end - word.start, &term));
    memcpy(work->spare_text.items + WEIGHTLESS_MARK, text + word.start, word.end - word.start);
    return sink->number(sink, work->spare_text.items, &term, 1, id);
}

/* Finds the term that each of at most GROUP words gives. */
static tfidf_status number_words(tfidf_work *work, tfidf_stem_terms *known, const uint32_t *words,
                                 size_t count, tfidf_sink *sink) {
    const tfidf_memo *memo = &work->memos.topics[TFIDF_ASK_STEM];
    const uint8_t *spellings = memo->asked.bytes.items;
    if (MAXIMUM(memo->asked.bytes.count, memo->answers.count) > UINT32_MAX) return TFIDF_TOO_LARGE;
    tfidf_span spans[GROUP] = {0};
    uint32_t ids[GROUP], stemmed[GROUP];
    for (size_t i = 0; i < count; i++)
        spans[i] = span_of(memo->asked.offsets.items, words[i]), ids[i] = ABSENT;
    if (work->rules.stop_words)
        tfidf_table_find_spans(work->rules.stop_words, spellings, spans, count, ids);
    size_t stems = 0;
    uint64_t round = (uint64_t)work->round << 32;
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == ABSENT) {
            stemmed[stems] = words[i];
            spans[stems++] = span_of(memo->offsets.items, words[i]);
        } else {
            TRY(number_stop_word(work, spellings, spans[i], sink, &ids[i]));
            known->terms.items[words[i]] = round | ids[i];
        }
    }
    TRY(sink->number(sink, memo->answers.items, spans, stems, ids));
    for (size_t i = 0; i < stems; i++) known->terms.items[stemmed[i]] = round | ids[i];
    return TFIDF_OK;
}

/* Makes room for the words that have been answered since the last call. Those of this round are
 * sure to give their terms, and many are numbered quicker than one at a time. */
static tfidf_status cover_new_words(tfidf_work *work, tfidf_stem_terms *known, tfidf_sink *sink) {
    size_t have = known->terms.count, answered = work->memos.topics[TFIDF_ASK_STEM].answered;
    if (LIKELY(have >= answered)) return TFIDF_OK;
    TRY(RESERVE(known->terms, answered));
    memset(known->terms.items + have, 0, (answered - have) * sizeof(uint64_t));
    known->terms.count = answered;
    for (size_t next = MAXIMUM(have, known->asked_before); next < answered;) {
        uint32_t words[GROUP], count = 0;
        while (count < GROUP && next < answered) words[count++] = (uint32_t)next++;
        TRY(number_words(work, known, words, count, sink));
    }
    return TFIDF_OK;
}

/* Appends the terms of at most GROUP words to *out. */
ALWAYS_INLINE tfidf_status look_up(tfidf_work *work, tfidf_stem_terms *known, const uint32_t *words,
                                   size_t count, tfidf_sink *sink, uint32_t **out) {
    const uint64_t *terms = known->terms.items;
    uint64_t round = work->round, stale = 0, staying = 0;
    for (size_t i = 0; i < count; i++) stale |= terms[words[i]] >> 32 ^ round;
    if (UNLIKELY(stale)) {
        uint32_t again[GROUP], found = 0;
        for (size_t i = 0; i < count; i++)
            if (terms[words[i]] >> 32 != round) again[found++] = words[i];
        TRY(number_words(work, known, again, found, sink));
    }
    for (size_t i = count; i--;) staying = 2 * staying + ((uint32_t)terms[words[i]] != ABSENT);
    uint32_t *next = *out;
    FOR_EACH_BIT(i, staying, *next++ = (uint32_t)terms[words[i]]);
    *out = next;
    return TFIDF_OK;
}

tfidf_status tfidf_send_stems(tfidf_work *work, tfidf_stem_terms *known, const uint32_t *words,
                              size_t count, tfidf_sink *sink) {
    TRY(cover_new_words(work, known, sink));
    for (size_t size; count; count -= size, words += size) {
        uint32_t ids[TERM_BATCH], *next = ids;
        size = MINIMUM(count, TERM_BATCH);
        for (size_t first = 0; first < size; first += GROUP)
            TRY(look_up(work, known, words + first, MINIMUM(size - first, GROUP), sink, &next));
        if (next > ids) TRY(sink->take(sink, ids, NULL, NULL, (size_t)(next - ids)));
    }
    return TFIDF_OK;
}
