/* The string table: open addressing, with short keys held in the slot. */
#include "base/table.h"

#include <string.h>

#include "base/hash.h"

#define BATCH 256            /* keys hashed and prefetched before the first is probed */
#define FIRST_SLOTS 1024
#define SMALL_TABLE 4096 /* slots: up to here, clearing is cheaper than growing again */
#define SPARSE_BELOW (1u << 17) /* slots: a cached table can afford a low load, for fewer probes */

/* The slot that holds the string, or the empty one where it belongs. */
ALWAYS_INLINE tfidf_slot *probe(const tfidf_table *table, tfidf_slot *slots, size_t mask,
                                key wanted, const uint8_t *text, const tfidf_span *span) {
    for (size_t at = wanted.place;; at++) {
        tfidf_slot *slot = &slots[at & mask];
        if (LIKELY(slot->head == wanted.head && slot->tail == wanted.tail)) {
            if (LIKELY(wanted.tail != LONG_KEY)) return slot;
            uint32_t id = slot->number - 1, length = span->end - span->start;
            if (tfidf_table_length(table, id) == length &&
                same_long(tfidf_table_bytes(table, id), text + span->start, length))
                return slot;
        } else if (!slot->number) {
            return slot;
        }
    }
}

ALWAYS_INLINE void prepare(const tfidf_table *table, const uint8_t *text, const tfidf_span *spans,
                           size_t count, key *restrict keys) {
    const uint64_t seeds[2] = {table->seeds[0], table->seeds[1]};
    const tfidf_slot *slots = table->slots;
    size_t mask = table->slot_count - 1;
    for (size_t i = 0; i < count; i++) {
        keys[i] = key_of(seeds, text + spans[i].start, spans[i].end - spans[i].start);
        __builtin_prefetch(&slots[keys[i].place & mask]);
    }
}

static size_t room_in(size_t slot_count) {
    if (slot_count <= SMALL_TABLE) return slot_count / 8; /* a stop list: most lookups miss */
    return slot_count < SPARSE_BELOW ? slot_count / 3 : slot_count / 8 * 5;
}

/* Grows the table until it has room for `wanted` strings. */
static tfidf_status rehash(tfidf_table *table, size_t wanted) {
    if (wanted > MOST_STRINGS) return TFIDF_TOO_LARGE;
    size_t slot_count = MAXIMUM(table->slot_count, FIRST_SLOTS);
    while (room_in(slot_count) < wanted) slot_count *= slot_count < SPARSE_BELOW / 2 ? 4 : 2;
    tfidf_slot *slots = tfidf_alloc_zeroed(slot_count, sizeof *slots);
    if (!slots) return TFIDF_NO_MEMORY;

    size_t used = 0, mask = slot_count - 1;
    for (size_t i = 0; i < table->slot_count; i++) { /* pack first: the loop below mispredicts less */
        table->slots[used] = table->slots[i];
        used += table->slots[i].number != 0;
    }
    for (size_t i = 0; i < used; i++) {
        tfidf_slot moving = table->slots[i];
        size_t at = place_of(table->seeds, moving.head, moving.tail) & mask;
        for (; slots[at].number; at = (at + 1) & mask) {
            /* Earlier strings are the commoner ones, so they get the nearer slot. */
            if (slots[at].number > moving.number) {
                tfidf_slot later = slots[at];
                slots[at] = moving;
                moving = later;
            }
        }
        slots[at] = moving;
    }
    tfidf_free(table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
    return TFIDF_OK;
}

static tfidf_status store(tfidf_table *table, const uint8_t *bytes, size_t length) {
    TRY(RESERVE(table->bytes, table->bytes.count + length + TFIDF_PADDING));
    TRY(RESERVE(table->offsets, (size_t)table->count + 2));
    uint8_t *end = table->bytes.items + table->bytes.count;
    if (length <= 32) memcpy(end, bytes, 32);
    else memcpy(end, bytes, length);
    table->offsets.items[table->count] = table->bytes.count;
    table->offsets.items[++table->count] = table->bytes.count += length;
    return TFIDF_OK;
}

tfidf_status tfidf_table_add_spans(tfidf_table *table, const uint8_t *text, const tfidf_span *spans,
                                   size_t count, uint32_t *restrict ids) {
    key keys[BATCH];
    for (size_t size; count; count -= size, spans += size, ids += size) {
        size = MINIMUM(count, BATCH);
        if (table->count + size > room_in(table->slot_count))
            TRY(rehash(table, table->count + size));
        prepare(table, text, spans, size, keys);
        tfidf_slot *slots = table->slots;
        size_t mask = table->slot_count - 1;
        for (size_t i = 0; i < size; i++) {
            tfidf_slot *slot = probe(table, slots, mask, keys[i], text, &spans[i]);
            if (UNLIKELY(!slot->number)) {
                TRY(store(table, text + spans[i].start, spans[i].end - spans[i].start));
                *slot = (tfidf_slot){keys[i].head, keys[i].tail, table->count};
            }
            ids[i] = slot->number - 1;
        }
    }
    return TFIDF_OK;
}

void tfidf_table_find_spans(const tfidf_table *table, const uint8_t *text, const tfidf_span *spans,
                            size_t count, uint32_t *restrict ids) {
    if (!table->count) {
        for (size_t i = 0; i < count; i++) ids[i] = ABSENT;
        return;
    }
    key keys[BATCH];
    tfidf_slot *slots = table->slots;
    size_t mask = table->slot_count - 1;
    for (size_t size; count; count -= size, spans += size, ids += size) {
        size = MINIMUM(count, BATCH);
        prepare(table, text, spans, size, keys);
        for (size_t i = 0; i < size; i++) {
            /* One branch for "settled here", since whether a string is there is hard to predict.
             * Any plainer test than a product compiles to two. */
            const tfidf_slot *slot = &slots[keys[i].place & mask];
            uint64_t differs = (slot->head ^ keys[i].head) | (slot->tail ^ keys[i].tail) |
                               (keys[i].tail == LONG_KEY);
            if (UNLIKELY((__uint128_t)differs * slot->number != 0))
                slot = probe(table, slots, mask, keys[i], text, &spans[i]);
            ids[i] = slot->number - 1;
        }
    }
}

/* Spans for a batch of the strings from `first` on, as many as 32-bit offsets reach. */
static size_t spans_of(const tfidf_strings *strings, size_t first, tfidf_span *spans) {
    const uint64_t *offsets = strings->offsets + first;
    size_t count = 0, most = MINIMUM(strings->count - first, BATCH);
    for (; count < most && offsets[count + 1] - offsets[0] <= UINT32_MAX; count++)
        spans[count] = (tfidf_span){(uint32_t)(offsets[count] - offsets[0]),
                                    (uint32_t)(offsets[count + 1] - offsets[0])};
    return count;
}

tfidf_status tfidf_table_add(tfidf_table *table, const tfidf_strings *strings, uint32_t *ids) {
    tfidf_span spans[BATCH];
    if (!table->count && strings->count) TRY(rehash(table, strings->count + BATCH));
    for (size_t at = 0, size; at < strings->count; at += size) {
        if (!(size = spans_of(strings, at, spans))) return TFIDF_TOO_LARGE;
        TRY(tfidf_table_add_spans(table, strings->bytes + strings->offsets[at], spans, size,
                                  ids + at));
    }
    return TFIDF_OK;
}

void tfidf_table_find(const tfidf_table *table, const tfidf_strings *strings, uint32_t *ids) {
    tfidf_span spans[BATCH];
    for (size_t at = 0, size; at < strings->count; at += MAXIMUM(size, 1)) {
        ids[at] = ABSENT; /* stands if the string is too long for any table */
        size = spans_of(strings, at, spans);
        tfidf_table_find_spans(table, strings->bytes + strings->offsets[at], spans, size, ids + at);
    }
}

tfidf_strings tfidf_table_strings(const tfidf_table *table) {
    static const uint64_t nothing[TFIDF_PADDING / 8];
    if (!table->count) return (tfidf_strings){(const uint8_t *)nothing, nothing, 0};
    return (tfidf_strings){table->bytes.items, table->offsets.items, table->count};
}

void tfidf_table_init(tfidf_table *table, uint64_t seed) {
    *table = (tfidf_table){0};
    spread_seed(seed, table->seeds);
}

void tfidf_table_drop_slots(tfidf_table *table) {
    tfidf_free(table->slots);
    table->slots = NULL;
    table->slot_count = 0;
}

void tfidf_table_release(tfidf_table *table) {
    tfidf_free(table->slots);
    tfidf_free(table->bytes.items);
    tfidf_free(table->offsets.items);
    *table = (tfidf_table){.seeds = {table->seeds[0], table->seeds[1]}};
}

void tfidf_table_clear(tfidf_table *table) {
    size_t worth_keeping = MAXIMUM(SMALL_TABLE, 16 * (size_t)table->count);
    if (table->slot_count > worth_keeping) tfidf_table_release(table);
    else if (table->count) memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    table->count = 0;
    table->bytes.count = 0;
}

tfidf_table *tfidf_table_new(uint64_t seed) {
    tfidf_table *table = tfidf_alloc(1, sizeof *table);
    if (table) tfidf_table_init(table, seed);
    return table;
}

void tfidf_table_free(tfidf_table *table) {
    if (table) tfidf_table_release(table);
    tfidf_free(table);
}
