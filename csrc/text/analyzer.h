/* The analyzer takes many texts through the steps, and stops when it has questions. */
#ifndef TFIDF_ANALYZER_H
#define TFIDF_ANALYZER_H

#include "text/steps.h"

/* One thread's working state. */
typedef struct {
    tfidf_work work;
    tfidf_stem_terms stem_terms;
    bool keeps_stems;     /* the memo holds every word that was stemmed since the start */
    size_t next_text;     /* where a repeated call goes on */
    ARRAY(uint64_t) text_starts;
    /* A text that waits only for stems is not read again: these are its words' numbers. */
    ARRAY(uint32_t) waiting_words;
    tfidf_spans waiting; /* by text: its span of them, or an empty one */
} tfidf_analyzer;

void tfidf_analyzer_init(tfidf_analyzer *analyzer, const tfidf_rules *rules, uint64_t seed);
void tfidf_analyzer_release(tfidf_analyzer *analyzer);

/* Begins a new row of calls. With `tracked`, the sink is given places. */
void tfidf_analyzer_start(tfidf_analyzer *analyzer, bool tracked, bool keeps_stems);

/* Says that the ids which the sink has given are void. */
void tfidf_analyzer_forget_ids(tfidf_analyzer *analyzer);

/* Sends the terms of `count` texts to the sink. They are UTF-8, with `separator` between them; in
 * a text, 0xFF is a gap. After TFIDF_ASKING the same call goes on from the first unfinished text.
 * After a failure the analyzer can only be released. */
tfidf_status tfidf_analyze(tfidf_analyzer *analyzer, const uint8_t *texts, size_t size,
                           uint8_t separator, size_t count, tfidf_sink *sink);

#endif
