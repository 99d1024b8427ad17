/* A sink that turns each text's terms into its size, signature and postings. */
#include <string.h>

#include "base/hash.h"
#include "base/ranks.h"
#include "count/counter.h"
#include "join/screen.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define AT_ONCE 8
#define SHINGLE_ROUND 6 /* nearly every shingle is hashed in one round of this many words */
#define MIXER 0x9E3779B97F4A7C15u
#define RANKED_UP_TO 192 /* terms: ranking them all is quadratic */
#define LEAST_SLOTS 2048 /* for finding repeats: more spare a second round, and fill the cache */
#define REPEATED INT32_MAX /* the key of a term's further occurrences, which no other has */

struct tfidf_sketcher {
    tfidf_sink sink; /* first, so that a sink is its sketcher */
    tfidf_screen screen;
    uint32_t *tallies;
    double outer_share, inner_share;
    uint64_t seeds[2], row;
    const uint8_t *text;
    tfidf_spans terms;       /* of the text in hand */
    ARRAY(uint32_t) scratch; /* the arrays of an `occurrences` */
    ARRAY(uint64_t) parts[TFIDF_SCREEN_PARTS];
};

/* A text's terms, in arrays padded to whole vectors. Keys put them in order of rarity. */
typedef struct {
    uint32_t count, size; /* with repeats, and without */
    uint32_t *hashes, *doubtful;
    int32_t *keys, *ranks;
    uint32_t *slots, slot_mask;
    uint8_t *signature;
    uint32_t byte_mask;
} occurrences;

static inline uint32_t frequency_slot(uint32_t hash) {
    return hash / (UINT32_MAX / TFIDF_SCREEN_SLOTS + 1);
}

ALWAYS_INLINE void flip(const occurrences *all, uint32_t hash) {
    all->signature[hash / 8 & all->byte_mask] ^= (uint8_t)(1 << hash % 8);
}

/* A bit for each of the 64 numbers from `first` on, below `count`, that is at most `most`. */
ALWAYS_INLINE uint64_t at_most(const int32_t *numbers, uint32_t first, uint32_t count, int32_t most) {
    uint64_t bits = 0;
    uint32_t wanted = MINIMUM(count - first, 64);
    for (uint32_t at = 0; at < wanted; at += RANK_PADDING)
        for (uint32_t i = 0; i < RANK_PADDING; i += 4) {
            typedef int32_t four __attribute__((vector_size(16), aligned(4), may_alias));
            four truths = *(const four *)(numbers + first + at + i) <= most;
#if defined(__x86_64__)
            bits |= (uint64_t)_mm_movemask_ps((__m128)truths) << (at + i);
#else
            for (int lane = 0; lane < 4; lane++) bits |= (uint64_t)(truths[lane] & 1) << (at + i + lane);
#endif
        }
    return bits & UINT64_MAX >> (64 - wanted);
}

ALWAYS_INLINE bool are_same(const tfidf_sketcher *sketcher, uint32_t one, uint32_t other) {
    tfidf_span a = sketcher->terms.items[one], b = sketcher->terms.items[other];
    uint32_t length = a.end - a.start;
    if (length != b.end - b.start) return false;
    const uint8_t *text = sketcher->text;
    if (length > 8) return same_long(text + a.start, text + b.start, length);
    return !((load64(text + a.start) ^ load64(text + b.start)) & load64(prefix_masks + 16 - length));
}

ALWAYS_INLINE void hash_terms(const tfidf_sketcher *sketcher, const occurrences *all) {
    const uint64_t seeds[2] = {sketcher->seeds[0], sketcher->seeds[1]};
    const uint16_t *frequencies = sketcher->screen.frequencies;
    const tfidf_span *terms = sketcher->terms.items;
    const uint8_t *text = sketcher->text;
    uint32_t mask = sketcher->screen.hash_mask;
    for (size_t i = 0; i < all->count; i++) {
        key made = key_of(seeds, text + terms[i].start, terms[i].end - terms[i].start, SHINGLE_ROUND);
        uint32_t hash = all->hashes[i] = made.place & mask;
        all->keys[i] = frequencies[frequency_slot(hash)] << 15 | (int32_t)(hash & 0x7FFE);
    }
}

/* Each term claims a slot, which needs no clearing, and the last to claim one holds it. The terms
 * go a few at a time: see cpu.h. The padding claims first, and flips one bit. */
ALWAYS_INLINE void claim_slots(const occurrences *all) {
    memset(all->hashes + all->count, 0, AT_ONCE * sizeof *all->hashes);
    all->signature[0] ^= -all->count % 2;
    uint32_t padded = (all->count + AT_ONCE - 1) / AT_ONCE * AT_ONCE;
    for (size_t at = padded; at;) {
        at -= AT_ONCE;
        uint32_t hashes[AT_ONCE];
        for (int i = 0; i < AT_ONCE; i++) hashes[i] = all->hashes[at + i];
        for (int i = AT_ONCE; i--;) all->slots[hashes[i] & all->slot_mask] = (uint32_t)at + i;
        for (int i = 0; i < AT_ONCE; i++) flip(all, hashes[i]);
    }
    for (size_t at = 0; at < padded; at += AT_ONCE)
        for (size_t i = at; i < at + AT_ONCE; i++)
            all->ranks[i] = (int32_t)(all->slots[all->hashes[i] & all->slot_mask] - i);
}

ALWAYS_INLINE bool drop_if_same(const tfidf_sketcher *sketcher, occurrences *all, uint32_t term,
                                uint32_t holder) {
    if (all->hashes[term] != all->hashes[holder] || !are_same(sketcher, term, holder)) return false;
    all->keys[term] = REPEATED;
    all->size--;
    flip(all, all->hashes[term]);
    return true;
}

/* A term that does not hold its slot repeats the one that does, or claims another. */
ALWAYS_INLINE void drop_repeats(const tfidf_sketcher *sketcher, occurrences *all) {
    uint32_t left = 0;
    for (uint32_t first = 0; first < all->count; first += 64)
        FOR_EACH_BIT(i, at_most(all->ranks, first, all->count, -1), {
            uint32_t term = first + (uint32_t)i;
            if (!drop_if_same(sketcher, all, term, term + (uint32_t)all->ranks[term]))
                all->doubtful[left++] = term;
        });
    for (uint64_t mixer = MIXER, count; (count = left) > 1; mixer *= MIXER) {
#define SLOT(term) all->slots[all->hashes[term] * mixer >> 32 & all->slot_mask]
        for (size_t i = 0; i < count; i++) SLOT(all->doubtful[i]) = all->doubtful[i];
        left = 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t term = all->doubtful[i], holder = SLOT(term);
            if (holder != term && !drop_if_same(sketcher, all, term, holder))
                all->doubtful[left++] = term;
        }
#undef SLOT
    }
}

/* The largest key that has at most `rank` keys below it. */
ALWAYS_INLINE int32_t key_at_rank(const occurrences *all, int32_t rank) {
    int32_t key = 0;
    for (int32_t bit = 1 << 30; bit; bit /= 2) {
        int32_t below = 0;
        for (size_t i = 0; i < all->count; i++) below += all->keys[i] < key + bit;
        if (below <= rank) key += bit;
    }
    return key;
}

/* Terms of equal keys share a rank, so a prefix has them all or none. */
ALWAYS_INLINE tfidf_status post_prefix(tfidf_sketcher *sketcher, const occurrences *all) {
    int32_t outer = (int32_t)(sketcher->outer_share * all->size);
    int32_t inner = (int32_t)(sketcher->inner_share * all->size);
    const int32_t *order = all->ranks;
    if (all->count <= RANKED_UP_TO) {
        rank_keys(all->keys, all->count, all->ranks);
    } else {
        order = all->keys, outer = key_at_rank(all, outer);
        inner = all->size < LARGE ? key_at_rank(all, inner) : outer;
    }
    uint64_t row = sketcher->row;
    for (uint32_t first = 0; first < all->count; first += 64)
        FOR_EACH_BIT(i, at_most(order, first, all->count, outer), {
            uint32_t hash = all->hashes[first + i];
            __auto_type part = &sketcher->parts[hash % TFIDF_SCREEN_PARTS];
            TRY(RESERVE(*part, part->count + 1));
            part->items[part->count++] = posting_of(hash, all->size, order[first + i] <= inner, row);
        });
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status sketch(tfidf_sketcher *sketcher) {
    const tfidf_screen *screen = &sketcher->screen;
    size_t count = sketcher->terms.count, room = count + RANK_PADDING;
    if (count > LONGEST_TEXT) return TFIDF_TOO_LARGE;
    uint32_t slot_mask = UINT32_MAX >> __builtin_clz((uint32_t)(2 * count) | (LEAST_SLOTS - 1));
    TRY(RESERVE(sketcher->scratch, 4 * room + slot_mask + 1));
    uint32_t *scratch = sketcher->scratch.items;
    occurrences all = {
        .count = (uint32_t)count,
        .size = (uint32_t)count,
        .hashes = scratch,
        .doubtful = scratch + room,
        .keys = (int32_t *)scratch + 2 * room,
        .ranks = (int32_t *)scratch + 3 * room,
        .slots = scratch + 4 * room,
        .slot_mask = slot_mask,
        .signature = (uint8_t *)(screen->signatures + sketcher->row * screen->signature_words),
        .byte_mask = 8 * screen->signature_words - 1,
    };
    memset(all.signature, 0, 8 * (size_t)screen->signature_words);
    hash_terms(sketcher, &all);
    claim_slots(&all);
    drop_repeats(sketcher, &all);
    screen->sizes[sketcher->row] = all.size;
    if (!sketcher->tallies) return post_prefix(sketcher, &all);
    for (size_t i = 0; i < count; i++)
        sketcher->tallies[frequency_slot(all.hashes[i])] += all.keys[i] != REPEATED;
    return TFIDF_OK;
}

static tfidf_status sketch_portable(tfidf_sketcher *sketcher) { return sketch(sketcher); }
VECTOR_TARGET static tfidf_status sketch_vector(tfidf_sketcher *sketcher) { return sketch(sketcher); }

static tfidf_status take_terms(tfidf_sink *sink, const uint8_t *text, const tfidf_span *terms,
                               size_t count) {
    tfidf_sketcher *sketcher = (tfidf_sketcher *)sink;
    TRY(RESERVE(sketcher->terms, sketcher->terms.count + count + 1));
    memcpy(sketcher->terms.items + sketcher->terms.count, terms, count * sizeof *terms);
    sketcher->terms.count += count;
    sketcher->text = text;
    return TFIDF_OK;
}

static tfidf_status take_end(tfidf_sink *sink, const uint8_t *source, size_t size) {
    (void)source;
    tfidf_sketcher *sketcher = (tfidf_sketcher *)sink;
    sketcher->screen.lengths[sketcher->row] = (uint32_t)size;
    TRY((tfidf_vectors ? sketch_vector : sketch_portable)(sketcher));
    sketcher->terms.count = 0;
    sketcher->row++;
    return TFIDF_OK;
}

tfidf_status tfidf_sketcher_add(tfidf_sketcher *sketcher, tfidf_counter *counter, uint64_t first,
                                const char *texts, uint64_t size, uint8_t separator, uint64_t count) {
    sketcher->row = first + counter->analyzer.next_text;
    return tfidf_analyze(&counter->analyzer, (const uint8_t *)texts, size, separator, count,
                         &sketcher->sink);
}

const uint64_t *tfidf_sketcher_postings(const tfidf_sketcher *sketcher, uint32_t part,
                                        uint64_t *count) {
    *count = sketcher->parts[part].count;
    return sketcher->parts[part].items;
}

tfidf_sketcher *tfidf_sketcher_new(const tfidf_screen *screen, uint32_t *tallies) {
    tfidf_sketcher *sketcher = tfidf_alloc_zeroed(1, sizeof *sketcher);
    if (!sketcher) return NULL;
    sketcher->sink = (tfidf_sink){.take_short = take_terms, .end = take_end};
    sketcher->screen = *screen;
    sketcher->tallies = tallies;
    spread_seed(screen->seed, sketcher->seeds);
    sketcher->outer_share = 1 - least_share(screen->threshold);
    sketcher->inner_share = differing_share(screen->threshold);
    return sketcher;
}

void tfidf_sketcher_free(tfidf_sketcher *sketcher) {
    if (!sketcher) return;
    for (int part = 0; part < TFIDF_SCREEN_PARTS; part++) tfidf_free(sketcher->parts[part].items);
    tfidf_free(sketcher->terms.items);
    tfidf_free(sketcher->scratch.items);
    tfidf_free(sketcher);
}
