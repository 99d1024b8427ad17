/* Words to terms. Each term is a span of one text: the clean text itself for single words as they
 * stand, and otherwise the words as layout.c has laid them out. */
#include <string.h>

#include "text/steps.h"
#include "text/vector.h"

typedef struct {
    tfidf_work *work;
    tfidf_sink *sink;
    tfidf_bytes *text;      /* that the terms are spans of */
    const tfidf_span *laid; /* each word's span in it */
    uint32_t position;      /* of the word or character in hand */
    tfidf_pairs *pairs;     /* if runs may take that shortcut */
    size_t count;
    tfidf_span terms[TERM_BATCH], places[TERM_BATCH];
    uint32_t positions[TERM_BATCH];
} batch;

static tfidf_status send(batch *out, const tfidf_span *terms, const tfidf_span *places,
                         const uint32_t *positions, size_t count) {
    if (!out->sink->number) return out->sink->take_short(out->sink, out->text->items, terms, count);
    uint32_t ids[TERM_BATCH];
    TRY(out->sink->number(out->sink, out->text->items, terms, count, ids));
    return out->sink->take(out->sink, ids, places, positions, count);
}

static tfidf_status flush(batch *out) {
    size_t count = out->count;
    out->count = 0;
    return send(out, out->terms, out->places, out->positions, count);
}

/* `detailed` is a constant, so that counting does not pay for places and positions. */
ALWAYS_INLINE tfidf_status emit(batch *out, tfidf_span term, tfidf_span place, bool detailed) {
    if (detailed) out->places[out->count] = place, out->positions[out->count] = out->position;
    out->terms[out->count++] = term;
    return UNLIKELY(out->count == TERM_BATCH) ? flush(out) : TFIDF_OK;
}

static tfidf_status emit_weightless(batch *out, tfidf_span term, tfidf_span place) {
    tfidf_span marked;
    TRY(tfidf_append_weightless(out->text, term.end - term.start, &marked));
    uint8_t *text = out->text->items;
    memcpy(text + marked.start + WEIGHTLESS_MARK, text + term.start, term.end - term.start);
    return emit(out, marked, place, true);
}

/* Emits part of a word. Its place is the same part of the word as written, if that is as long. */
ALWAYS_INLINE tfidf_status emit_part(batch *out, size_t word, tfidf_span part, bool detailed) {
    tfidf_span place = {0, 0};
    if (detailed) {
        tfidf_span laid = out->laid[word];
        place = out->work->words.items[word];
        bool inside = part.end > laid.start && part.start < laid.end;
        if (inside && laid.end - laid.start == place.end - place.start)
            place = (tfidf_span){place.start + (MAXIMUM(part.start, laid.start) - laid.start),
                                 place.end - (laid.end - MINIMUM(part.end, laid.end))};
    }
    return emit(out, part, place, detailed);
}

ALWAYS_INLINE bool is_stop_gram(const batch *out, tfidf_span gram) {
    if (!out->work->rules.stop_grams) return false;
    const uint8_t *start = out->text->items + gram.start;
    uint32_t length = gram.end - gram.start, bit = stop_gram_bit(start, start + length);
    return (out->work->stop_gram_bits[bit / 8] >> bit % 8 & 1) &&
           tfidf_table_find_one(out->work->rules.stop_words, start, length) != ABSENT;
}

/* Each character takes a position, and a pair has that of its first. */
ALWAYS_INLINE tfidf_status emit_run(batch *out, size_t word, bool stopped, bool detailed) {
    const tfidf_rules *rules = &out->work->rules;
    tfidf_span run = out->laid[word], character = {run.start, run.start};
#if HAS_VECTOR_SCANNER
    if (!detailed && out->pairs) {
        TRY(tfidf_add_pairs(out->pairs, run, &character));
        return emit(out, character, character, false);
    }
#endif
    while (character.end < run.end) {
        uint32_t end = run_character_end(rules->alphabet, out->text->items, character.end, run.end);
        tfidf_span pair = {character.start, end};
        character = (tfidf_span){character.end, end};
        if (pair.start != character.start) {
            if (rules->run_pairs && !stopped && !is_stop_gram(out, pair))
                TRY(emit_part(out, word, pair, detailed));
            out->position += detailed;
        }
        if (!stopped && !is_stop_gram(out, character))
            TRY(emit_part(out, word, character, detailed));
        else if (detailed && out->sink->wants_positions)
            TRY(emit_weightless(out, character, out->work->words.items[word]));
    }
    return TFIDF_OK;
}

/* The n-grams that start at a word. They pass over what is set aside, and end at a run. */
ALWAYS_INLINE tfidf_status emit_word_grams(batch *out, size_t first, size_t shortest, bool mixed,
                                           bool detailed) {
    const tfidf_work *work = out->work;
    const tfidf_span *words = work->words.items, *laid = out->laid;
    for (size_t last = first, n = 0; last < work->words.count && n < work->rules.longest; last++) {
        if (mixed && is_set_aside(work->kinds.items[last])) continue;
        if (mixed && work->kinds.items[last] == KIND_RUN && !work->rules.whole_runs) break;
        if (++n >= shortest)
            TRY(emit(out, (tfidf_span){laid[first].start, laid[last].end},
                     (tfidf_span){words[first].start, words[last].end}, detailed));
    }
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status emit_words(batch *out, size_t shortest, bool mixed, bool detailed) {
    const tfidf_work *work = out->work;
    bool positions = detailed && out->sink->wants_positions;
    for (size_t word = 0; word < work->words.count; word++) {
        uint8_t kind = mixed ? work->kinds.items[word] : KIND_WORD;
        bool stopped = kind & STOPPED;
        kind &= ~STOPPED;
        if (kind == KIND_WHOLE) { /* it shares the position of its first part */
            if (!stopped) TRY(emit(out, out->laid[word], work->words.items[word], detailed));
            continue;
        }
        if (kind == KIND_RUN && !work->rules.whole_runs) {
            TRY(emit_run(out, word, stopped, detailed));
        } else {
            if (positions && (stopped || work->rules.shortest > 1))
                TRY(emit_weightless(out, out->laid[word], work->words.items[word]));
            if (!stopped) TRY(emit_word_grams(out, word, shortest, mixed, detailed));
        }
        out->position += detailed;
    }
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status emit_character_grams(batch *out, size_t word, bool ascii,
                                                bool detailed) {
    const tfidf_rules *rules = &out->work->rules;
    const uint8_t *text = out->text->items;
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
            TRY(emit_part(out, word, gram, detailed));
            if (gram.end >= whole.end) break;
            gram.start += ascii ? 1 : character_length(text[gram.start]);
            gram.end += ascii ? 1 : character_length(text[gram.end]);
        }
        if (gram.start == whole.start) break; /* a word that fits in one gram counts once */
    }
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status emit_characters(batch *out, bool detailed) {
    const tfidf_work *work = out->work;
    bool ascii = !work->clean.has_non_ascii && !work->rules.stem;
    for (size_t word = 0; word < work->words.count; word++) {
        uint8_t kind = work->mixed ? work->kinds.items[word] : KIND_WORD;
        if (kind == KIND_KEPT) TRY(emit_part(out, word, out->laid[word], detailed));
        else if (kind == KIND_RUN && !work->rules.whole_runs)
            TRY(emit_run(out, word, false, detailed));
        else if (ascii) TRY(emit_character_grams(out, word, true, detailed));
        else TRY(emit_character_grams(out, word, false, detailed));
    }
    return TFIDF_OK;
}

/* The usual case of shingles: every run of n plain words. */
static tfidf_status emit_runs_of(batch *out, size_t n) {
    size_t count = out->work->words.count + 1 - n;
    for (size_t first = 0; first < count; first += TERM_BATCH) {
        const tfidf_span *restrict laid = out->laid + first;
        size_t size = MINIMUM(count - first, TERM_BATCH);
        for (size_t i = 0; i < size; i++)
            out->terms[i] = (tfidf_span){laid[i].start, laid[i + n - 1].end};
        TRY(send(out, out->terms, NULL, NULL, size));
    }
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status emit_all(batch *out, size_t chained, bool detailed) {
    const tfidf_work *work = out->work;
    size_t shortest = work->rules.shortest;
    if (work->rules.grams == TFIDF_SHINGLES) shortest = MINIMUM(shortest, chained);
    else if (work->rules.grams != TFIDF_WORD_GRAMS) return emit_characters(out, detailed);
    bool one_length = shortest == MINIMUM(work->rules.longest, chained);
    if (one_length && !work->mixed && !detailed) return emit_runs_of(out, shortest);
    return work->mixed ? emit_words(out, shortest, true, detailed)
                       : emit_words(out, shortest, false, detailed);
}

tfidf_status tfidf_make_grams(tfidf_work *work, tfidf_sink *sink) {
    const tfidf_span *words = work->words.items;
    size_t count = work->words.count, chained = count;
    if (!count) return TFIDF_OK;
    batch out; /* too large to clear for each text */
    out.work = work, out.sink = sink, out.count = out.position = 0;
    out.text = &work->clean.text, out.laid = words;

    bool single_words = gives_single_words(&work->rules);
    bool irregular_positions = sink->wants_positions && work->mixed;
    if (work->rules.stem || !single_words || irregular_positions) {
        TRY(tfidf_lay_out(work, &chained));
        out.text = &work->spare_text, out.laid = work->spare_spans.items;
    }
    if (single_words && !work->clean.has_runs && !irregular_positions) {
        size_t size = out.laid[count - 1].end - out.laid[0].start;
        if (sink->take_short && !work->mixed && size < SHORT_TEXT)
            return sink->take_short(sink, out.text->items, out.laid, count);
        for (size_t at = 0; at < count; at += TERM_BATCH)
            TRY(send(&out, out.laid + at, words + at, NULL, MINIMUM(count - at, TERM_BATCH)));
        return TFIDF_OK;
    }
    bool detailed = work->clean.tracked || sink->wants_positions;
    tfidf_pairs pairs;
    pairs.work = work, pairs.sink = sink, pairs.text = out.text, pairs.count = 0;
    bool all_pairs = work->rules.run_pairs && !work->rules.stop_grams;
    out.pairs = tfidf_vectors && all_pairs && sink->any_order ? &pairs : NULL;
    TRY(detailed ? emit_all(&out, chained, true) : emit_all(&out, chained, false));
    if (pairs.count) TRY(tfidf_send_pairs(&pairs));
    return flush(&out);
}
