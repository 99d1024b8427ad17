/* The analyzer's questions to its caller, and the answers that it remembers. */
#include <string.h>

#include "text/analyzer.h"

#define AFTER_ITEM 0xF8
#define LARGEST_MEMO ((size_t)16 << 20) /* bytes of answers: past this, asking again beats growing */

tfidf_status tfidf_ask(tfidf_analyzer *analyzer, tfidf_topic topic, const uint8_t *question,
                       size_t length, uint32_t *id) {
    tfidf_memo *memo = &analyzer->memos[topic];
    uint8_t padded[32 + TFIDF_PADDING] = {0}; /* the table reads past a short string's end */
    if (length <= 32) question = memcpy(padded, question, length);
    TRY(tfidf_table_add_spans(&memo->asked, question, &(tfidf_span){0, (uint32_t)length}, 1, id));
    analyzer->asking |= *id >= memo->ends.count;
    return TFIDF_OK;
}

tfidf_status tfidf_analyzer_questions(tfidf_analyzer *analyzer, tfidf_topic topic,
                                      const uint8_t **questions, uint64_t *size) {
    const tfidf_table *asked = &analyzer->memos[topic].asked;
    *size = 0;
    for (uint32_t id = (uint32_t)analyzer->memos[topic].ends.count; id < asked->count; id++) {
        size_t length = tfidf_table_length(asked, id);
        TRY(RESERVE(analyzer->spare_text, *size + length + 1));
        memcpy(analyzer->spare_text.items + *size, tfidf_table_bytes(asked, id), length);
        *size += length + 1;
        analyzer->spare_text.items[*size - 1] = AFTER_ITEM;
    }
    *questions = analyzer->spare_text.items;
    return TFIDF_OK;
}

tfidf_status tfidf_analyzer_answer(tfidf_analyzer *analyzer, tfidf_topic topic, const char *answers,
                                   uint64_t size) {
    tfidf_memo *memo = &analyzer->memos[topic];
    size_t at = memo->answers.count;
    TRY(RESERVE(memo->answers, at + size + TFIDF_PADDING));
    TRY(RESERVE(memo->ends, (size_t)memo->asked.count + 1));
    memcpy(memo->answers.items + at, answers, size);
    for (memo->answers.count += size;
         at < memo->answers.count && memo->ends.count < memo->asked.count; at++) {
        memo->ends.items[memo->ends.count] = at;
        memo->ends.count += memo->answers.items[at] == AFTER_ITEM;
    }
    return TFIDF_OK;
}

void tfidf_memos_trim(tfidf_analyzer *analyzer) {
    for (tfidf_memo *memo = analyzer->memos; memo < analyzer->memos + TFIDF_TOPICS; memo++) {
        if (memo->answers.count + memo->asked.bytes.count < LARGEST_MEMO) continue;
        tfidf_table_clear(&memo->asked);
        memo->answers.count = memo->ends.count = 0;
    }
}
