/* Source text to clean text.
 *
 * The rule is simple: look each character up in the alphabet, and `put` its letter. One that `put`
 * refuses is unknown, or depends on its neighbours. The calls named take_ only do the same sooner:
 * see shortcuts.h, or read this file without them. */
#include "text/shortcuts.h"
#include "text/steps.h"

#define SLICE 65536   /* source bytes folded between checks of the room */
#define MOST_GROWTH 7 /* clean bytes for one letter: a separator and six of its own */

ALWAYS_INLINE void track_letter(writer *to, tfidf_letter letter, const uint8_t *written,
                                tfidf_span origin) {
    track(to->clean, written, to->out, origin);
    if (role_of(letter) == TFIDF_VANISHES && folded_length(letter) && inside_word(to->state))
        to->clean->origins.items[to->out - 1 - to->clean->text.items].end = origin.end;
}

/* Folds from `at` until `stop` or a character that takes a question, and returns where that is.
 * Shortcuts record no origins, so `tracked` text takes none. */
ALWAYS_INLINE const uint8_t *fold_letters(writer *shared, const uint8_t *source, const uint8_t *at,
                                          const uint8_t *stop, const uint8_t *readable,
                                          bool tracked) {
    writer to = *shared; /* a copy can stay in registers */
    block_state blocks = block_start(at, stop, readable, tracked);
    uint8_t first_bytes = 0;
    while (at < stop) {
        take_ascii(&to, &at, &blocks);
        if (at == stop) break;

        const uint8_t *next = at, *written = to.out;
        first_bytes |= *at;
        uint32_t code_point = read_code_point(&next);
        tfidf_letter letter = letter_of(to.alphabet, code_point);
        if (UNLIKELY(!put(&to, letter))) break;
        tfidf_span origin = {(uint32_t)(at - source), (uint32_t)(next - source)};
        size_t width = (size_t)(next - at);
        at = next;

        if (tracked) track_letter(&to, letter, written, origin);
        else if (take_page(&to, &at, code_point, &blocks) || !inside_word(to.state)) continue;
        else if (width == 2) at = take_word_rest(&to, at, stop, 2);
        else if (width == 3) at = take_word_rest(&to, at, stop, 3);
    }
    *shared = to;
    to.clean->has_non_ascii |= first_bytes >= 0x80;
    return at;
}

/* Asks about the character at *at, and reads on to gather the text's other questions. */
static tfidf_status pass_unknown(writer *to, tfidf_memos *memos, const uint8_t **at) {
    const uint8_t *answer;
    size_t size, length = character_length(**at);
    TRY(tfidf_ask(memos, TFIDF_ASK_CHARACTER, *at, length, &answer, &size));
    memos->asking = true;
    to->state = TFIDF_GAP;
    *at += length;
    return TFIDF_OK;
}

/* Writes the one of a character's two forms that its neighbours call for. */
static const uint8_t *put_form(tfidf_work *work, writer *to, const uint8_t *start,
                               const uint8_t *at, const uint8_t *end) {
    const uint8_t *next = at;
    tfidf_letter forms = read_letter(to->alphabet, &next);
    const uint8_t *form = (const uint8_t *)&forms, *written = to->out;
    if (tfidf_is_final(work, start, at, end)) form += character_length(*form);
    put(to, read_letter(to->alphabet, &form));
    tfidf_span origin = {(uint32_t)(at - start), (uint32_t)(next - start)};
    if (to->clean->tracked) track(to->clean, written, to->out, origin);
    return next;
}

tfidf_status tfidf_fold(tfidf_work *work, tfidf_clean *clean, const uint8_t *source,
                        tfidf_span part, const uint8_t *readable) {
    bool for_keep = clean == &work->keep_clean;
    tfidf_topic topic = for_keep ? TFIDF_ASK_KEEP_CLUSTER : TFIDF_ASK_CLUSTER;
    writer to = {for_keep ? work->rules.keep_alphabet : work->rules.alphabet, clean,
                 clean->text.items + clean->text.count, TFIDF_GAP, false};
    const uint8_t *start = source + part.start, *end = source + part.end, *at = start, *hump = end;
    if (work->rules.identifiers && !for_keep) hump = tfidf_next_hump(work, start, at, end);
    while (at < end) {
        if (at >= hump) { /* folding loses the capital, so its place is noted */
            TRY(RESERVE(clean->humps, clean->humps.count + 1));
            clean->humps.items[clean->humps.count++] = (uint32_t)(to.out - clean->text.items);
            hump = tfidf_next_hump(work, start, at, end);
        }
        const uint8_t *stop = at + MINIMUM(hump - at, SLICE);
        TRY(writer_room(&to, (size_t)(stop - at) * MOST_GROWTH));
        at = clean->tracked ? fold_letters(&to, source, at, stop, readable, true)
                            : fold_letters(&to, source, at, stop, readable, false);
        if (at >= stop) continue;
        bool has_two_forms = role_at(to.alphabet, at) == TFIDF_TWO_FORMS;
        if (to.met_unknown) TRY(pass_unknown(&to, &work->memos, &at));
        else if (has_two_forms) at = put_form(work, &to, source, at, end);
        else TRY(tfidf_fold_cluster(&to, &work->memos, topic, source, &at, end));
    }
    return writer_room(&to, 0);
}
