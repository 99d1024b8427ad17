/* Sorting lists of strings, and picking from them. */
#include <string.h>

#include "base/cpu.h"
#include "base/ranks.h"
#include "count/keys.h"

#define INDEX_BITS 7
#define SMALL_BUCKET (1 << INDEX_BITS) /* up to here, ranking beats another radix step */
#define FETCH_AHEAD 16

typedef struct {
    uint64_t key;
    uint32_t id;
} __attribute__((packed, aligned(4))) item;

/* Items that agree in their first `depth` bytes. */
typedef struct {
    size_t start, count, depth;
} bucket;

static void insertion_sort(const tfidf_strings *strings, item *items, size_t count, size_t depth) {
    for (size_t i = 1; i < count; i++) {
        item moving = items[i];
        size_t at = i;
        for (; at && items[at - 1].key > moving.key; at--) items[at] = items[at - 1];
        for (; at && items[at - 1].key == moving.key &&
               compare_from(strings, items[at - 1].id, strings, moving.id, depth) > 0;
             at--)
            items[at] = items[at - 1];
        items[at] = moving;
    }
}

/* Ranks a few items by the first bits in which keys differ. That leaves little to the insertion
 * sort, whose every step is a branch that cannot be predicted. */
ALWAYS_INLINE void sort_small(const tfidf_strings *strings, const item *from, item *to,
                              size_t count, size_t depth) {
    uint64_t differences = 1;
    for (size_t i = 1; i < count; i++) differences |= from[i].key ^ from[0].key;
    int32_t keys[SMALL_BUCKET + RANK_PADDING], ranks[SMALL_BUCKET + RANK_PADDING];
    for (size_t i = 0, shared = (size_t)__builtin_clzll(differences); i < count; i++)
        keys[i] = (int32_t)(from[i].key << shared >> (33 + INDEX_BITS) << INDEX_BITS | i);
    memset(keys + count, 0, RANK_PADDING * sizeof *keys);
    rank_keys(keys, count, ranks);
    for (size_t i = 0; i < count; i++) {
        to[ranks[i]] = from[i];
        __builtin_prefetch(strings->bytes + strings->offsets[from[i].id] + depth); /* for ties */
    }
    insertion_sort(strings, to, count, depth);
}

typedef ARRAY(bucket) buckets;

/* One step of a most-significant-digit radix sort: splits on the first byte where keys differ. */
ALWAYS_INLINE tfidf_status split(const tfidf_strings *strings, item *all, item *spare, bucket whole,
                                 buckets *pending) {
    item *items = all + whole.start;
    uint64_t differences = 0;
    for (;; whole.depth += KEY_BYTES) {
        for (size_t i = 1; i < whole.count; i++) differences |= items[i].key ^ items[0].key;
        if (differences) break;
        if (!goes_on(items[0].key)) return TFIDF_OK;
        for (size_t i = 0; i < whole.count; i++)
            items[i].key = key_at(strings, items[i].id, whole.depth + KEY_BYTES);
    }
    int shift = (63 - __builtin_clzll(differences)) & ~7;
    uint32_t ends[256] = {0};
    uint64_t present[4] = {0}; /* text uses few of the digits, so only those are visited */
    for (size_t i = 0; i < whole.count; i++) {
        uint8_t digit = (uint8_t)(items[i].key >> shift);
        ends[digit]++;
        present[digit / 64] |= (uint64_t)1 << digit % 64;
    }
    uint8_t digits[256];
    size_t used = 0;
    for (uint32_t word = 0, sum = 0; word < 4; word++) {
        for (uint64_t bits = present[word]; bits; bits &= bits - 1) {
            uint8_t digit = digits[used++] = (uint8_t)(64 * word + (uint32_t)__builtin_ctzll(bits));
            uint32_t here = ends[digit];
            ends[digit] = sum;
            sum += here;
        }
    }
    for (size_t i = 0; i < whole.count; i++)
        spare[ends[(uint8_t)(items[i].key >> shift)]++] = items[i];

    TRY(RESERVE(*pending, pending->count + used));
    for (size_t i = 0, start = 0; i < used; start = ends[digits[i++]]) {
        size_t count = ends[digits[i]] - start;
        if (count <= SMALL_BUCKET) {
            sort_small(strings, spare + start, items + start, count, whole.depth);
        } else {
            memcpy(items + start, spare + start, count * sizeof *items);
            pending->items[pending->count++] = (bucket){whole.start + start, count, whole.depth};
        }
    }
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status sort(const tfidf_strings *strings, item *items, size_t count) {
    buckets pending = {0};
    tfidf_status status = RESERVE(pending, 1);
    if (status == TFIDF_OK && count) pending.items[pending.count++] = (bucket){0, count, 0};
    while (status == TFIDF_OK && pending.count)
        status = split(strings, items, items + count, pending.items[--pending.count], &pending);
    tfidf_free(pending.items);
    return status;
}

VECTOR_TARGET static tfidf_status sort_vector(const tfidf_strings *strings, item *items,
                                              size_t count) {
    return sort(strings, items, count);
}

tfidf_status tfidf_strings_sort(const tfidf_strings *strings, uint32_t *order) {
    size_t count = strings->count;
    item *items = tfidf_alloc(2 * count + 1, sizeof *items);
    if (!items) return TFIDF_NO_MEMORY;
    for (size_t id = 0; id < count; id++) items[id] = (item){key_at(strings, id, 0), (uint32_t)id};
    tfidf_status status =
        tfidf_vectors ? sort_vector(strings, items, count) : sort(strings, items, count);
    for (size_t i = 0; i < count; i++) order[i] = items[i].id;
    tfidf_free(items);
    return status;
}

bool tfidf_strings_ascend(const tfidf_strings *strings) {
    for (size_t id = 1; id < strings->count; id++)
        if (compare_from(strings, id - 1, strings, id, 0) >= 0) return false;
    return true;
}

void tfidf_strings_take_offsets(const tfidf_strings *strings, const uint32_t *chosen,
                                uint64_t count, uint64_t *offsets) {
    uint64_t size = offsets[0] = 0;
    for (uint64_t i = 0; i < count; i++) offsets[i + 1] = size += length_of(strings, chosen[i]);
}

void tfidf_strings_take_bytes(const tfidf_strings *strings, const uint32_t *chosen, uint64_t count,
                              uint8_t *bytes) {
    for (uint64_t i = 0; i < count; i++) {
        if (i + 2 * FETCH_AHEAD < count) {
            __builtin_prefetch(strings->offsets + chosen[i + 2 * FETCH_AHEAD]);
            __builtin_prefetch(strings->bytes + strings->offsets[chosen[i + FETCH_AHEAD]]);
        }
        bytes += copy_string(strings, chosen[i], bytes);
    }
    memset(bytes, 0, TFIDF_PADDING);
}

uint64_t tfidf_strings_end_with_nul(const tfidf_strings *strings, uint8_t *bytes) {
    uint64_t size = 0;
    for (uint64_t id = 0; id < strings->count; id++) {
        size += copy_string(strings, id, bytes + size);
        bytes[size++] = 0;
    }
    return size;
}

void tfidf_columns_by_id(const uint32_t *ids, const int32_t *places, const int32_t *columns,
                         uint64_t count, int32_t *column_of) {
    for (uint64_t i = 0; i < count; i++) {
        int32_t place = places ? places[i] : (int32_t)i;
        column_of[ids[i]] = columns ? columns[place] : place;
    }
}
