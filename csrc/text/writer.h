/* Writing letters into clean text: the one place that knows what each role does. */
#ifndef TFIDF_WRITER_H
#define TFIDF_WRITER_H

#include <string.h>

#include "text/clean.h"
#include "text/memo.h"

typedef struct {
    tfidf_alphabet *alphabet;
    tfidf_clean *clean;
    uint8_t *out;
    uint8_t state; /* the role that is being written */
    bool met_unknown;
} writer;

/* Brings the clean text's size up to date, and makes room. The text may move. */
static inline tfidf_status writer_room(writer *to, size_t extra) {
    tfidf_clean *clean = to->clean;
    clean->text.count = (size_t)(to->out - clean->text.items);
    TRY(clean_room(clean, extra));
    to->out = clean->text.items + clean->text.count;
    return TFIDF_OK;
}

static inline bool inside_word(uint8_t state) {
    return state == TFIDF_WORD || state >= TFIDF_UNSPACED;
}

/* All eight bytes are stored, which is quicker than a few. The next letter overwrites the rest. */
ALWAYS_INLINE void copy(writer *to, tfidf_letter letter) {
    memcpy(to->out, &letter, sizeof letter);
    to->out += folded_length(letter);
}

ALWAYS_INLINE void start_run(writer *to, uint8_t role) {
    tfidf_clean *clean = to->clean;
    if (role == TFIDF_UNSPACED) *to->out++ = BEFORE_UNSPACED;
    else if (role == TFIDF_SEGMENTED) *to->out++ = BEFORE_SEGMENTED, clean->has_segmented = true;
    else *to->out++ = BEFORE_RUN, clean->has_runs = true;
}

/* Writes a letter, after a separator if it starts a new kind of word. False for a role that takes
 * a question. */
ALWAYS_INLINE bool put(writer *to, tfidf_letter letter) {
    uint8_t role = role_of(letter), state = to->state;
    if (LIKELY((uint8_t)((role - TFIDF_GAP) | (state - TFIDF_GAP)) <= TFIDF_WORD - TFIDF_GAP)) {
        /* both are words or gaps, and a gap is its own separator */
    } else if (role >= TFIDF_UNSPACED) {
        if (role != state) start_run(to, role);
    } else if (role == TFIDF_MARK) {
        if (inside_word(state)) copy(to, letter);
        return true;
    } else if (role == TFIDF_WORD) {
        if (state != TFIDF_BLANK) *to->out++ = BEFORE_WORD;
    } else if (role == TFIDF_SYMBOL) {
        *to->out++ = BEFORE_KEPT;
    } else if (role == TFIDF_BLANK) {
        if (state == TFIDF_BLANK) {
            to->out = (uint8_t *)previous_character(to->out);
            letter = one_byte_letter(' ', TFIDF_BLANK);
        }
    } else if (role != TFIDF_GAP) {
        to->met_unknown = role == TFIDF_UNKNOWN;
        return role == TFIDF_VANISHES || (role == TFIDF_COMBINING_MARK && !inside_word(state));
    }
    copy(to, letter);
    to->state = role;
    return true;
}

/* Writes the cluster around the character at *at, which `put` refused, and moves past it. */
tfidf_status tfidf_fold_cluster(writer *to, tfidf_memos *memos, tfidf_topic topic,
                                const uint8_t *source, const uint8_t **at, const uint8_t *end);

#endif
