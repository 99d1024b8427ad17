/* A shortcut for counting runs. Every character but a run's first ends one pair, so only the pairs
 * are spelled and looked up: a pair's id then leads straight to that of its second character. */
#include "text/sets.h"
#include "text/steps.h"

#define STRETCH 64 /* bytes: a bit for each in a mask */

/* Finds and remembers the second characters of the pairs at these places. */
static tfidf_status number_seconds(tfidf_pairs *pairs, const uint32_t *ids, const uint16_t *places,
                                   size_t count, uint32_t *seconds) {
    tfidf_work *work = pairs->work;
    const uint8_t *text = pairs->text->items;
    tfidf_span characters[TERM_BATCH];
    uint32_t found[TERM_BATCH];
    size_t have = work->seconds.count, wanted = have;
    for (size_t i = 0; i < count; i++) {
        tfidf_span pair = characters[i] = pairs->spans[places[i]];
        characters[i].start = run_character_end(work->rules.alphabet, text, pair.start, pair.end);
        wanted = MAXIMUM(wanted, (size_t)ids[places[i]] + 1);
    }
    TRY(pairs->sink->number(pairs->sink, text, characters, count, found));
    TRY(RESERVE(work->seconds, wanted));
    memset(work->seconds.items + have, 0, (wanted - have) * sizeof(uint64_t));
    work->seconds.count = wanted;
    for (size_t i = 0; i < count; i++) {
        seconds[places[i]] = found[i];
        work->seconds.items[ids[places[i]]] = (uint64_t)work->round << 32 | found[i];
    }
    return TFIDF_OK;
}

tfidf_status tfidf_send_pairs(tfidf_pairs *pairs) {
    const tfidf_work *work = pairs->work;
    tfidf_sink *sink = pairs->sink;
    uint32_t ids[TERM_BATCH], seconds[TERM_BATCH], round = work->round;
    uint16_t stale[TERM_BATCH];
    size_t count = pairs->count, stale_count = 0;
    pairs->count = 0;
    TRY(sink->number(sink, pairs->text->items, pairs->spans, count, ids));
    for (size_t i = 0; i < count; i++) {
        uint64_t second = ids[i] < work->seconds.count ? work->seconds.items[ids[i]] : 0;
        seconds[i] = (uint32_t)second;
        if (UNLIKELY(second >> 32 != round)) stale[stale_count++] = (uint16_t)i;
    }
    if (stale_count) TRY(number_seconds(pairs, ids, stale, stale_count, seconds));
    TRY(sink->take(sink, ids, NULL, NULL, count));
    return sink->take(sink, seconds, NULL, NULL, count);
}

#if HAS_VECTOR_SCANNER
/* A bit for each character that starts in the next STRETCH bytes, but not past `size`. A page's
 * sets tell its own letters from its marks, and any other code point is looked up. */
VECTOR_STEP uint64_t character_starts(const tfidf_alphabet *alphabet, uint32_t page,
                                      const uint8_t *at, uint32_t size) {
    uint64_t starts = 0, letters = 0, marks = 0;
    for (int i = 0; i < STRETCH; i += FOLD_BLOCK)
        starts |= mask_of((block)((load_block(at + i) & 0xC0) != 0x80)) << i;
    if (page < PAGES) {
        block page_letters = load_set(alphabet->pages[page].run);
        block page_marks = load_set(alphabet->pages[page].marks);
        for (int i = 0; i < STRETCH; i += FOLD_BLOCK) {
            set_places places = read_page(at + i, page, 3);
            letters |= starts_in(page_letters, places) << i;
            marks |= starts_in(page_marks, places) << i;
        }
    }
    starts &= ~marks & UINT64_MAX >> (STRETCH - MINIMUM(size, STRETCH));
    FOR_EACH_BIT(i, starts & ~letters, {
        const uint8_t *other = at + i;
        starts ^= (uint64_t)is_mark(read_letter(alphabet, &other)) << i;
    });
    return starts;
}

VECTOR_TARGET tfidf_status tfidf_add_pairs(tfidf_pairs *pairs, tfidf_span run, tfidf_span *first) {
    const uint8_t *text = pairs->text->items;
    const tfidf_alphabet *alphabet = pairs->work->rules.alphabet;
    uint32_t page = read_code_point(&(const uint8_t *){text + run.start}) / PAGE_LENGTH;
    uint32_t previous = run.start, start = run.start; /* of the last two characters */
    *first = run;
    for (uint32_t at = start + 1; at < run.end; at += STRETCH) {
        if (pairs->count + STRETCH >= TERM_BATCH) TRY(tfidf_send_pairs(pairs));
        tfidf_span *pair = pairs->spans + pairs->count;
        uint64_t ends = character_starts(alphabet, page, text + at, run.end - at);
        if (start == run.start && ends) {
            first->end = start = at + (uint32_t)__builtin_ctzll(ends);
            ends &= ends - 1;
        }
        for (; ends; ends &= ends - 1) {
            uint32_t end = at + (uint32_t)__builtin_ctzll(ends);
            *pair++ = (tfidf_span){previous, end};
            previous = start, start = end;
        }
        pairs->count = (size_t)(pair - pairs->spans);
    }
    if (start > run.start) pairs->spans[pairs->count++] = (tfidf_span){previous, run.end};
    return TFIDF_OK;
}
#endif
