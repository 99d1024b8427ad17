/* Stems. The caller is asked about each word once, and a word's number among those questions then
 * stands for it. Where terms are single words, that number leads straight to the term's id, so a
 * word is stopped, stemmed and numbered by one lookup. */
#include <string.h>

#include "text/steps.h"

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

/* The id of the term that a word gives, or ABSENT if it gives none. */
static tfidf_status number_word(tfidf_work *work, uint32_t word, tfidf_sink *sink, uint32_t *id) {
    const tfidf_memo *memo = &work->memos.topics[TFIDF_ASK_STEM];
    const uint8_t *spelling = tfidf_table_bytes(&memo->asked, word);
    size_t length = tfidf_table_length(&memo->asked, word);
    const tfidf_table *stop_words = work->rules.stop_words;
    if (!stop_words || tfidf_table_find_one(stop_words, spelling, (uint32_t)length) == ABSENT) {
        const uint8_t *stem = answer_to(memo, word, &length);
        return sink->number(sink, stem, &(tfidf_span){0, (uint32_t)length}, 1, id);
    }
    *id = ABSENT;
    if (!sink->wants_positions) return TFIDF_OK;
    tfidf_span term;
    work->spare_text.count = 0;
    TRY(tfidf_append_weightless(&work->spare_text, length, &term));
    memcpy(work->spare_text.items + WEIGHTLESS_MARK, spelling, length);
    return sink->number(sink, work->spare_text.items, &term, 1, id);
}

tfidf_status tfidf_send_stems(tfidf_work *work, tfidf_stem_terms *known, const uint32_t *words,
                              size_t count, tfidf_sink *sink) {
    size_t have = known->terms.count, answered = work->memos.topics[TFIDF_ASK_STEM].answered;
    if (have < answered) {
        TRY(RESERVE(known->terms, answered));
        memset(known->terms.items + have, 0, (answered - have) * sizeof(uint64_t));
        known->terms.count = answered;
    }
    uint64_t *terms = known->terms.items, round = known->round;
    for (size_t size; count; count -= size, words += size) {
        uint32_t ids[TERM_BATCH], found[64], *next = ids;
        size = MINIMUM(count, TERM_BATCH);
        for (size_t first = 0; first < size; first += 64) {
            uint64_t staying = 0;
            for (size_t i = 0; i < MINIMUM(size - first, 64); i++) {
                uint64_t *term = &terms[words[first + i]];
                if (UNLIKELY(*term >> 32 != round)) {
                    TRY(number_word(work, words[first + i], sink, &found[i]));
                    *term = round << 32 | found[i];
                }
                staying |= (uint64_t)((found[i] = (uint32_t)*term) != ABSENT) << i;
            }
            FOR_EACH_BIT(i, staying, *next++ = found[i]);
        }
        TRY(sink->take(sink, ids, NULL, NULL, (size_t)(next - ids)));
    }
    return TFIDF_OK;
}
