/* The scanner's questions to its caller, and the answers that it remembers. */
#ifndef TFIDF_MEMO_H
#define TFIDF_MEMO_H

#include "base/table.h"

/* Question i is answered if i < answered. Its answer lies from offsets[i] to offsets[i + 1]. */
typedef struct {
    tfidf_table asked;
    uint32_t answered;
    ARRAY(uint8_t) answers;
    ARRAY(uint64_t) offsets;
} tfidf_memo;

struct tfidf_memos {
    tfidf_memo topics[TFIDF_TOPICS];
    bool asking; /* the text in hand met an open question */
    ARRAY(uint8_t) open_questions;
};

void tfidf_memos_init(tfidf_memos *memos, uint64_t seed);
void tfidf_memos_release(tfidf_memos *memos);
void tfidf_memo_clear(tfidf_memo *memo);

/* Gives the answer to a question, or else NULL, and the memos are then asking. */
tfidf_status tfidf_ask(tfidf_memos *memos, tfidf_topic topic, const uint8_t *question,
                       size_t length, const uint8_t **answer, size_t *size);

/* Numbers many questions at once. If any has no answer yet, the memos are then asking. */
tfidf_status tfidf_ask_spans(tfidf_memos *memos, tfidf_topic topic, const uint8_t *text,
                             const tfidf_span *questions, size_t count, uint32_t *ids);

/* TFIDF_PADDING readable bytes follow an answer. */
static inline const uint8_t *answer_to(const tfidf_memo *memo, uint32_t id, size_t *size) {
    *size = memo->offsets.items[id + 1] - memo->offsets.items[id];
    return memo->answers.items + memo->offsets.items[id];
}

#endif
