/* The string table from inside C: open addressing, with short keys held in the slot. */
#ifndef TFIDF_TABLE_H
#define TFIDF_TABLE_H

#include "base/memory.h"

#define ABSENT ((uint32_t)TFIDF_ABSENT)
#define MOST_STRINGS ((uint32_t)INT32_MAX)

/* A stretch of some text. TFIDF_PADDING readable bytes follow that text. */
typedef struct {
    uint32_t start, end;
} tfidf_span;

typedef struct {
    uint64_t head; /* the key, see hash.h */
    uint32_t tail;
    uint32_t number; /* id + 1; 0 in an empty slot */
} tfidf_slot;

struct tfidf_table {
    tfidf_slot *slots;
    size_t slot_count; /* a power of two, or 0 */
    uint64_t seeds[2];
    uint32_t count;
    ARRAY(uint8_t) bytes;
    ARRAY(uint64_t) offsets; /* count + 1 of them, once there is a string */
};

void tfidf_table_init(tfidf_table *table, uint64_t seed);
/* Frees the contents, which leaves an empty table. */
void tfidf_table_release(tfidf_table *table);
/* Frees all but the strings. Nothing more can be added or found until it is released. */
void tfidf_table_drop_slots(tfidf_table *table);
/* Empties the table, and keeps its memory if it is small or was well used. */
void tfidf_table_clear(tfidf_table *table);

/* Many spans a call are faster than one: their slots are fetched together. A failed addition may
 * have added some of its spans. */
tfidf_status tfidf_table_add_spans(tfidf_table *table, const uint8_t *text, const tfidf_span *spans,
                                   size_t count, uint32_t *ids);
void tfidf_table_find_spans(const tfidf_table *table, const uint8_t *text, const tfidf_span *spans,
                            size_t count, uint32_t *ids);

static inline uint32_t tfidf_table_find_one(const tfidf_table *table, const uint8_t *bytes,
                                            uint32_t length) {
    uint32_t id;
    tfidf_table_find_spans(table, bytes, &(tfidf_span){0, length}, 1, &id);
    return id;
}

static inline const uint8_t *tfidf_table_bytes(const tfidf_table *table, uint32_t id) {
    return table->bytes.items + table->offsets.items[id];
}

static inline uint32_t tfidf_table_length(const tfidf_table *table, uint32_t id) {
    return (uint32_t)(table->offsets.items[id + 1] - table->offsets.items[id]);
}

#endif
