/* A cluster is a character with those that may combine with it, such as e and U+0301. Its folding
 * is asked for as a whole. Short ones are then kept in the alphabet, for all threads and calls: a
 * slot there is written once, and read without a lock. */
#include "text/writer.h"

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

static const uint8_t *recall(const tfidf_alphabet *alphabet, const uint8_t *start,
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

static void remember(tfidf_alphabet *alphabet, const uint8_t *start, const uint8_t *end,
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

/* The cluster around the character at `at`. What was written for its first letter is taken back. */
static tfidf_span find_cluster(writer *to, const uint8_t *source, const uint8_t *at,
                               const uint8_t *end) {
    const uint8_t *first = at;
    tfidf_letter letter = read_letter(to->alphabet, &at);
    if (role_of(letter) == TFIDF_EXPANDS) {
        if (folded_length(letter)) end = at;
    } else if (inside_word(to->state)) {
        do first = previous_character(first);
        while (role_at(to->alphabet, first) == TFIDF_VANISHES);
        to->out -= folded_length(read_letter(to->alphabet, &(const uint8_t *){first}));
    }
    const uint8_t *last = at;
    while (at < end) {
        uint8_t role = role_of(read_letter(to->alphabet, &at));
        if (role == TFIDF_COMBINING_LETTER || role == TFIDF_COMBINING_MARK) last = at;
        else if (role != TFIDF_VANISHES) at = end, to->met_unknown = role == TFIDF_UNKNOWN;
    }
    return (tfidf_span){(uint32_t)(first - source), (uint32_t)(last - source)};
}

tfidf_status tfidf_fold_cluster(writer *to, tfidf_memos *memos, tfidf_topic topic,
                                const uint8_t *source, const uint8_t **at, const uint8_t *end) {
    tfidf_span cluster = find_cluster(to, source, *at, end);
    const uint8_t *start = source + cluster.start;
    *at = source + cluster.end;
    size_t size = 0;
    const uint8_t *letters = recall(to->alphabet, start, *at, &size);
    if (!letters) {
        TRY(tfidf_ask(memos, topic, start, cluster.end - cluster.start, &letters, &size));
        if (letters) remember(to->alphabet, start, *at, letters, size);
    }
    if (!letters || to->met_unknown) { /* what is unknown may belong to it */
        memos->asking = true;
        to->state = TFIDF_GAP;
        return TFIDF_OK;
    }
    TRY(writer_room(to, size));
    const uint8_t *written = to->out;
    for (tfidf_letter letter; size >= sizeof letter; size -= sizeof letter) {
        memcpy(&letter, letters, sizeof letter);
        letters += sizeof letter;
        put(to, letter);
    }
    if (to->clean->tracked) track(to->clean, written, to->out, cluster);
    return TFIDF_OK;
}
