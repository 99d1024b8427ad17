/* The foldings of short clusters, which all of an alphabet's threads share and all its calls keep.
 * A slot is written once, and read without a lock. */
#include <string.h>

#include "text/analyzer.h"

#define PROBES 8 /* a cluster that finds no room is only asked about more often */
#define BEING_WRITTEN UINT64_MAX

/* The code points, at 21 bits each, or 0 if there are too many. */
static uint64_t key_of(const uint8_t *at, const uint8_t *end) {
    uint64_t key = 0;
    for (int i = 0; i < SHORT_CLUSTER && at < end; i++)
        key = key << 21 | (read_code_point(&at) + 1);
    return at < end ? 0 : key;
}

static size_t slot_of(uint64_t key, size_t probe) {
    return ((key * 0x9E3779B97F4A7C15u >> 40) + probe) % CLUSTER_SLOTS;
}

const uint8_t *tfidf_recall_cluster(const tfidf_alphabet *alphabet, const uint8_t *start,
                                    const uint8_t *end, size_t *size) {
    uint64_t key = key_of(start, end);
    for (size_t probe = 0; key && probe < PROBES; probe++) {
        const tfidf_cluster *slot = &alphabet->clusters[slot_of(key, probe)];
        uint64_t held = __atomic_load_n(&slot->key, __ATOMIC_ACQUIRE);
        if (held == key) return *size = slot->size, (const uint8_t *)slot->letters;
        if (!held) break;
    }
    return NULL;
}

void tfidf_remember_cluster(tfidf_alphabet *alphabet, const uint8_t *start, const uint8_t *end,
                            const uint8_t *letters, size_t size) {
    uint64_t key = size <= SHORT_CLUSTER * sizeof(tfidf_letter) ? key_of(start, end) : 0;
    for (size_t probe = 0; key && probe < PROBES; probe++) {
        tfidf_cluster *slot = &alphabet->clusters[slot_of(key, probe)];
        if (__atomic_load_n(&slot->key, __ATOMIC_RELAXED) ||
            !__atomic_compare_exchange_n(&slot->key, &(uint64_t){0}, BEING_WRITTEN, false,
                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            continue;
        memcpy(slot->letters, letters, slot->size = size);
        __atomic_store_n(&slot->key, key, __ATOMIC_RELEASE);
        return;
    }
}
