/* Words to terms. The words, stemmed, are laid out with a space around each, so that every n-gram,
 * of words or of characters, is a span of that one text. */
#include <string.h>

#include "text/analyzer.h"

typedef struct {
    const tfidf_analyzer *analyzer;
    tfidf_sink *sink;
    const uint8_t *text;    /* that the terms are spans of */
    const tfidf_span *laid; /* each word's span in it */
    size_t count;
    tfidf_span terms[TERM_BATCH], places[TERM_BATCH];
} batch;

static tfidf_status flush(batch *out) {
    size_t count = out->count;
    out->count = 0;
    return out->sink->terms(out->sink, out->text, out->terms, out->places, count);
}

ALWAYS_INLINE tfidf_status emit(batch *out, tfidf_span term, tfidf_span place, bool tracked) {
    if (tracked) out->places[out->count] = place;
    out->terms[out->count++] = term;
    return UNLIKELY(out->count == TERM_BATCH) ? flush(out) : TFIDF_OK;
}

/* Emits part of a word. Its place is the same part of the word as written, if that is as long. */
ALWAYS_INLINE tfidf_status emit_part(batch *out, size_t word, tfidf_span part, bool tracked) {
    tfidf_span place = {0, 0};
    if (tracked) {
        tfidf_span laid = out->laid[word];
        place = out->analyzer->words.items[word];
        bool inside = part.end > laid.start && part.start < laid.end;
        if (inside && laid.end - laid.start == place.end - place.start)
            place = (tfidf_span){place.start + (MAXIMUM(part.start, laid.start) - laid.start),
                                 place.end - (laid.end - MINIMUM(part.end, laid.end))};
    }
    return emit(out, part, place, tracked);
}

ALWAYS_INLINE tfidf_status emit_run_part(batch *out, size_t word, tfidf_span part, bool tracked) {
    const tfidf_rules *rules = &out->analyzer->rules;
    if (rules->stop_grams && tfidf_table_find_one(rules->stop_words, out->text + part.start,
                                                  part.end - part.start) != ABSENT)
        return TFIDF_OK;
    return emit_part(out, word, part, tracked);
}

ALWAYS_INLINE tfidf_status emit_run(batch *out, size_t word, bool tracked) {
    const tfidf_rules *rules = &out->analyzer->rules;
    tfidf_span run = out->laid[word];
    for (uint32_t at = run.start, previous = at; at < run.end;) {
        uint32_t end = run_character_end(rules->alphabet, out->text, at, run.end);
        if (previous != at && rules->run_pairs)
            TRY(emit_run_part(out, word, (tfidf_span){previous, end}, tracked));
        TRY(emit_run_part(out, word, (tfidf_span){at, end}, tracked));
        previous = at, at = end;
    }
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status emit_word_grams(batch *out, bool tracked) {
    const tfidf_analyzer *analyzer = out->analyzer;
    const tfidf_span *words = analyzer->words.items, *laid = out->laid;
    const uint8_t *before = analyzer->clean.text.items - 1;
    size_t count = analyzer->words.count;
    size_t shortest = analyzer->rules.shortest, longest = analyzer->rules.longest;
    bool has_runs = analyzer->clean.has_runs && !analyzer->rules.whole_runs;
    for (size_t first = 0; first < count; first++) {
        if (has_runs && before[words[first].start] == BEFORE_RUN) {
            TRY(emit_run(out, first, tracked));
            continue;
        }
        for (size_t last = first; last < MINIMUM(first + longest, count); last++) {
            if (has_runs && before[words[last].start] == BEFORE_RUN) break;
            if (last - first + 1 >= shortest)
                TRY(emit(out, (tfidf_span){laid[first].start, laid[last].end},
                         (tfidf_span){words[first].start, words[last].end}, tracked));
        }
    }
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status emit_character_grams(batch *out, size_t word, bool ascii, bool tracked) {
    const tfidf_rules *rules = &out->analyzer->rules;
    const uint8_t *text = out->text;
    bool padded = rules->grams == TFIDF_PADDED_CHARACTER_GRAMS;
    tfidf_span whole = {out->laid[word].start - padded, out->laid[word].end + padded};
    for (uint32_t n = rules->shortest; n <= rules->longest; n++) {
        tfidf_span gram = {whole.start, whole.start};
        uint32_t length = 0;
        if (ascii) gram.end += length = MINIMUM(n, whole.end - whole.start);
        for (; length < n && gram.end < whole.end; length++)
            gram.end += character_length(text[gram.end]);
        if (length < n && !padded) break;
        for (;;) {
            TRY(emit_part(out, word, gram, tracked));
            if (gram.end >= whole.end) break;
            gram.start += ascii ? 1 : character_length(text[gram.start]);
            gram.end += ascii ? 1 : character_length(text[gram.end]);
        }
        if (gram.start == whole.start) break; /* a word that fits in one gram counts once */
    }
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status emit_all(batch *out, bool tracked) {
    const tfidf_analyzer *analyzer = out->analyzer;
    if (analyzer->rules.grams == TFIDF_WORD_GRAMS) return emit_word_grams(out, tracked);
    bool ascii = !analyzer->clean.has_non_ascii && !analyzer->rules.stem;
    for (size_t word = 0; word < analyzer->words.count; word++) {
        if (analyzer->clean.text.items[analyzer->words.items[word].start - 1] == BEFORE_KEPT)
            TRY(emit_part(out, word, out->laid[word], tracked));
        else if (ascii) TRY(emit_character_grams(out, word, true, tracked));
        else TRY(emit_character_grams(out, word, false, tracked));
    }
    return TFIDF_OK;
}

static tfidf_status lay_out(tfidf_analyzer *analyzer) {
    const uint8_t *clean = analyzer->clean.text.items;
    size_t count = analyzer->words.count, size = 1;
    TRY(RESERVE(analyzer->spare_spans, count));
    for (size_t i = 0; i < count; i++) {
        tfidf_span word = analyzer->words.items[i];
        const uint8_t *bytes = clean + word.start;
        size_t length = word.end - word.start;
        if (analyzer->rules.stem && !is_protected(clean, word))
            bytes = answer_to(&analyzer->memos[TFIDF_ASK_STEM], analyzer->ids.items[i], &length);
        if (size + length > LONGEST_TEXT) return TFIDF_TOO_LARGE;
        TRY(RESERVE(analyzer->spare_text, size + length + 1 + TFIDF_PADDING));
        uint8_t *out = analyzer->spare_text.items + size;
        if (length <= 32) memcpy(out, bytes, 32);
        else memcpy(out, bytes, length);
        out[length] = ' ';
        analyzer->spare_spans.items[i] = (tfidf_span){(uint32_t)size, (uint32_t)(size + length)};
        size += length + 1;
    }
    analyzer->spare_text.items[0] = ' ';
    return TFIDF_OK;
}

tfidf_status tfidf_make_grams(tfidf_analyzer *analyzer, tfidf_sink *sink) {
    const tfidf_rules *rules = &analyzer->rules;
    const tfidf_span *words = analyzer->words.items;
    size_t count = analyzer->words.count;
    if (!count) return TFIDF_OK;
    batch out; /* too large to clear for each text */
    out.analyzer = analyzer, out.sink = sink, out.count = 0;
    out.text = analyzer->clean.text.items, out.laid = words;

    bool single_words = rules->grams == TFIDF_WORD_GRAMS && rules->longest == 1;
    if (rules->stem || !single_words) {
        TRY(lay_out(analyzer));
        out.text = analyzer->spare_text.items, out.laid = analyzer->spare_spans.items;
    }
    if (single_words && !analyzer->clean.has_runs) {
        for (size_t at = 0; at < count; at += TERM_BATCH)
            TRY(sink->terms(sink, out.text, out.laid + at, words + at,
                            MINIMUM(count - at, TERM_BATCH)));
        return TFIDF_OK;
    }
    TRY(analyzer->clean.tracked ? emit_all(&out, true) : emit_all(&out, false));
    return flush(&out);
}
