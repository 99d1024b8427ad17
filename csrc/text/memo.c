#include "text/memo.h"

#include <string.h>

#define AFTER_ITEM 0xF8

tfidf_status tfidf_ask_spans(tfidf_memos *memos, tfidf_topic topic, const uint8_t *text,
                             const tfidf_span *questions, size_t count, uint32_t *ids) {
    tfidf_memo *memo = &memos->topics[topic];
    TRY(tfidf_table_add_spans(&memo->asked, text, questions, count, ids));
    if (memo->asked.count == memo->answered) return TFIDF_OK;
    uint32_t needed = 0;
    for (size_t i = 0; i < count; i++) needed = MAXIMUM(needed, ids[i] + 1);
    memos->asking |= needed > memo->answered;
    return TFIDF_OK;
}

tfidf_status tfidf_ask(tfidf_memos *memos, tfidf_topic topic, const uint8_t *question,
                       size_t length, const uint8_t **answer, size_t *size) {
    uint8_t padded[32 + TFIDF_PADDING] = {0}; /* the table reads past a short string's end */
    if (length <= 32) question = memcpy(padded, question, length);
    uint32_t id;
    TRY(tfidf_ask_spans(memos, topic, question, &(tfidf_span){0, (uint32_t)length}, 1, &id));
    const tfidf_memo *memo = &memos->topics[topic];
    *size = 0;
    *answer = id < memo->answered ? answer_to(memo, id, size) : NULL;
    return TFIDF_OK;
}

tfidf_status tfidf_memos_questions(tfidf_memos *memos, tfidf_topic topic, const uint8_t **questions,
                                   uint64_t *size) {
    const tfidf_table *asked = &memos->topics[topic].asked;
    *size = 0;
    for (uint32_t id = memos->topics[topic].answered; id < asked->count; id++) {
        size_t length = tfidf_table_length(asked, id);
        TRY(RESERVE(memos->open_questions, *size + length + 1));
        memcpy(memos->open_questions.items + *size, tfidf_table_bytes(asked, id), length);
        *size += length + 1;
        memos->open_questions.items[*size - 1] = AFTER_ITEM;
    }
    *questions = memos->open_questions.items;
    return TFIDF_OK;
}

tfidf_status tfidf_memos_answer(tfidf_memos *memos, tfidf_topic topic, const char *answers,
                                uint64_t size) {
    tfidf_memo *memo = &memos->topics[topic];
    TRY(RESERVE(memo->answers, memo->answers.count + size + TFIDF_PADDING));
    TRY(RESERVE(memo->offsets, (size_t)memo->asked.count + 1));
    memo->offsets.items[memo->answered] = memo->answers.count;
    for (const char *end = answers + size; memo->answered < memo->asked.count;) {
        const char *next = memchr(answers, AFTER_ITEM, (size_t)(end - answers));
        if (!next) return TFIDF_DAMAGED;
        memcpy(memo->answers.items + memo->answers.count, answers, (size_t)(next - answers));
        memo->offsets.items[++memo->answered] = memo->answers.count += (size_t)(next - answers);
        answers = next + 1;
    }
    return TFIDF_OK;
}

tfidf_strings tfidf_memos_asked(const tfidf_memos *memos, tfidf_topic topic) {
    return tfidf_table_strings(&memos->topics[topic].asked);
}

tfidf_strings tfidf_memos_answers(const tfidf_memos *memos, tfidf_topic topic) {
    const tfidf_memo *memo = &memos->topics[topic];
    if (!memo->answered) return tfidf_table_strings(&(tfidf_table){0});
    return (tfidf_strings){memo->answers.items, memo->offsets.items, memo->answered};
}

void tfidf_memo_clear(tfidf_memo *memo) {
    tfidf_table_clear(&memo->asked);
    memo->answers.count = memo->answered = 0;
}

void tfidf_memos_init(tfidf_memos *memos, uint64_t seed) {
    *memos = (tfidf_memos){0};
    for (int topic = 0; topic < TFIDF_TOPICS; topic++)
        tfidf_table_init(&memos->topics[topic].asked, seed);
}

void tfidf_memos_release(tfidf_memos *memos) {
    for (tfidf_memo *memo = memos->topics; memo < memos->topics + TFIDF_TOPICS; memo++) {
        tfidf_table_release(&memo->asked);
        tfidf_free(memo->answers.items);
        tfidf_free(memo->offsets.items);
    }
    tfidf_free(memos->open_questions.items);
}
