/* A sink that turns each text's terms into its size, signature and postings. */
#include <string.h>

#include "base/hash.h"
#include "count/counter.h"
#include "join/screen.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define AT_ONCE 8
#define GROUP 32           /* terms that are ranked together, and have a bit each in a mask */
#define SHINGLE_ROUND 6    /* nearly every shingle is hashed in one round of this many words */
#define RANKED_UP_TO 192   /* terms: ranking them all is quadratic */
#define LEAST_SLOTS 2048   /* for finding repeats: more spare a second round, and fill the cache */
#define REPEATED INT16_MAX /* the key of padding, and of a term's further occurrences */
#define BLOCK 256          /* words */
#define MIXER 0x9E3779B97F4A7C15u

struct tfidf_sketcher {
    tfidf_sink sink; /* first, so that a sink is its sketcher */
    tfidf_screen screen;
    uint32_t *tallies;
    double outer_share, inner_share;
    uint64_t seeds[2], row;
    const uint8_t *text;
    tfidf_spans terms;       /* of the text in hand */
    ARRAY(uint32_t) scratch; /* the arrays of an `occurrences` */
    ARRAY(int16_t) keys;
    /* A part's postings fill blocks, each of which starts with where the part's last one ended. */
    ARRAY(uint64_t) blocks;
    uint64_t ends[TFIDF_SCREEN_PARTS];
};

/* A text's terms, in arrays padded to whole vectors. Keys put them in order of rarity. */
typedef struct {
    uint32_t count, size; /* with repeats, and without */
    uint32_t *hashes;
    uint32_t *doubtful; /* the terms that may yet be repeats */
    int16_t *keys;
    uint32_t *slots, slot_mask;
    uint8_t *signature;
    uint32_t byte_mask;
} occurrences;

static inline uint32_t frequency_slot(uint32_t hash) {
    return hash / (UINT32_MAX / TFIDF_SCREEN_SLOTS + 1);
}

/* The low byte of a hash is left out: it would crowd the prefixes into the first parts. */
ALWAYS_INLINE int16_t rarity_key(const uint8_t *frequencies, uint32_t hash) {
    return (int16_t)(frequencies[frequency_slot(hash)] << 8 | (uint8_t)(hash >> 8));
}

ALWAYS_INLINE void flip(const occurrences *all, uint32_t hash) {
    all->signature[hash / 8 & all->byte_mask] ^= (uint8_t)(1 << hash % 8);
}

typedef int16_t lanes __attribute__((vector_size(GROUP), aligned(2), may_alias)); /* half a group */

/* A bit for each of a group's numbers that is at most `most`. */
ALWAYS_INLINE uint32_t at_most(const lanes *numbers, int16_t most) {
    uint32_t mask = 0;
    for (int half = 0; half < 2; half++) {
#if defined(__x86_64__)
        union {
            lanes all;
            __m128i parts[2];
        } truths = {numbers[half] <= most};
        int bits = _mm_movemask_epi8(_mm_packs_epi16(truths.parts[0], truths.parts[1]));
        mask |= (uint32_t)bits << 16 * half;
#else
        for (int lane = 0; lane < 16; lane++)
            mask |= (uint32_t)(numbers[half][lane] <= most) << (16 * half + lane);
#endif
    }
    return mask;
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
    const tfidf_span *terms = sketcher->terms.items;
    const uint8_t *text = sketcher->text;
    uint32_t mask = sketcher->screen.hash_mask;
    for (size_t i = 0; i < all->count; i++) {
        size_t length = terms[i].end - terms[i].start;
        const uint8_t *term = text + terms[i].start;
        uint64_t hash = length > KEY_BYTES ? hash_long(seeds, term, length, SHINGLE_ROUND)
                                           : key_of(seeds, term, length).place;
        all->hashes[i] = (uint32_t)hash & mask;
    }
}

/* Each term gets its key, flips its bit and claims a slot. Slots need no clearing: the last to claim
 * one holds it. The padding claims first, and its flips are undone. See cpu.h for AT_ONCE. */
ALWAYS_INLINE void enter_terms(const occurrences *all, const uint8_t *frequencies) {
    memset(all->hashes + all->count, 0, AT_ONCE * sizeof *all->hashes);
    all->signature[0] ^= -all->count % 2;
    uint32_t padded = (all->count + AT_ONCE - 1) / AT_ONCE * AT_ONCE;
    for (size_t at = padded; at;) {
        at -= AT_ONCE;
        uint32_t hashes[AT_ONCE];
        for (int i = 0; i < AT_ONCE; i++) hashes[i] = all->hashes[at + i];
        for (int i = AT_ONCE; i--;) all->slots[hashes[i] & all->slot_mask] = (uint32_t)at + i;
        for (int i = 0; i < AT_ONCE; i++) flip(all, hashes[i]);
        for (int i = 0; i < AT_ONCE; i++) all->keys[at + i] = rarity_key(frequencies, hashes[i]);
    }
    for (size_t i = 0; i < GROUP; i++) all->keys[all->count + i] = REPEATED;
}

ALWAYS_INLINE uint32_t holder_of(const occurrences *all, size_t term) {
    return all->slots[all->hashes[term] & all->slot_mask];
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
    for (uint32_t first = 0; first < all->count; first += 64) {
        uint32_t count = MINIMUM(all->count - first, 64);
        uint64_t lost = 0;
        for (uint32_t at = (count + AT_ONCE - 1) / AT_ONCE * AT_ONCE; at;)
            for (int i = 0; i < AT_ONCE; i++)
                at--, lost = 2 * lost + (holder_of(all, first + at) < first + at);
        FOR_EACH_BIT(i, lost & UINT64_MAX >> (64 - count), {
            uint32_t term = first + (uint32_t)i;
            if (!drop_if_same(sketcher, all, term, holder_of(all, term)))
                all->doubtful[left++] = term;
        });
    }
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
ALWAYS_INLINE int16_t key_at_rank(const occurrences *all, uint32_t rank) {
    int16_t found = 0;
    for (int bit = 1 << 14; bit; bit /= 2) {
        int16_t tried = (int16_t)(found + bit);
        uint32_t below = 0;
        for (size_t i = 0; i < all->count; i++) below += all->keys[i] < tried;
        if (below <= rank) found = tried;
    }
    return found;
}

static tfidf_status start_block(tfidf_sketcher *sketcher, uint64_t *end) {
    size_t start = sketcher->blocks.count;
    TRY(RESERVE(sketcher->blocks, start + BLOCK));
    sketcher->blocks.count += BLOCK;
    sketcher->blocks.items[start] = *end;
    *end = start + 1;
    return TFIDF_OK;
}

/* Terms of equal keys share a rank, so a prefix has them all or none. A short text's are ranked by
 * counting. For a long one, it is quicker to find the last key of each prefix. */
ALWAYS_INLINE tfidf_status post_prefix(tfidf_sketcher *sketcher, const occurrences *all) {
    uint32_t outer_rank = (uint32_t)(sketcher->outer_share * all->size);
    uint32_t inner_rank = (uint32_t)(sketcher->inner_share * all->size);
    bool is_short = all->count <= RANKED_UP_TO;
    int16_t outer = is_short ? (int16_t)outer_rank : key_at_rank(all, outer_rank);
    int16_t inner = is_short ? (int16_t)inner_rank : key_at_rank(all, inner_rank);
    uint64_t row = sketcher->row;
    for (size_t first = 0; first < all->count; first += GROUP) {
        const lanes *keys = (const lanes *)(all->keys + first);
        lanes ranks[2] = {{0}, {0}};
        for (size_t i = 0; is_short && i < all->count; i++) {
            ranks[0] -= keys[0] > all->keys[i];
            ranks[1] -= keys[1] > all->keys[i];
        }
        if (!is_short) ranks[0] = keys[0], ranks[1] = keys[1];
        uint32_t inners = at_most(ranks, inner);
        FOR_EACH_BIT(i, at_most(ranks, outer), {
            uint32_t hash = all->hashes[first + i];
            uint64_t *end = sketcher->ends + hash % TFIDF_SCREEN_PARTS;
            if (UNLIKELY(*end % BLOCK == 0)) TRY(start_block(sketcher, end));
            sketcher->blocks.items[(*end)++] = posting_of(hash, all->size, inners >> i & 1, row);
        });
    }
    return TFIDF_OK;
}

ALWAYS_INLINE tfidf_status sketch(tfidf_sketcher *sketcher) {
    const tfidf_screen *screen = &sketcher->screen;
    size_t count = sketcher->terms.count, room = count + GROUP;
    if (count > LONGEST_TEXT) return TFIDF_TOO_LARGE;
    uint32_t slot_mask = UINT32_MAX >> __builtin_clz((uint32_t)(2 * count) | (LEAST_SLOTS - 1));
    TRY(RESERVE(sketcher->scratch, 2 * room + slot_mask + 1));
    TRY(RESERVE(sketcher->keys, room));
    uint32_t *scratch = sketcher->scratch.items;
    uint64_t *words = screen->signatures + sketcher->row * screen->signature_words;
    occurrences all = {
        .count = (uint32_t)count,
        .size = (uint32_t)count,
        .hashes = scratch,
        .doubtful = scratch + room,
        .keys = sketcher->keys.items,
        .slots = scratch + 2 * room,
        .slot_mask = slot_mask,
        .signature = (uint8_t *)words,
        .byte_mask = 8 * screen->signature_words - 1,
    };
    memset(words, 0, screen->signature_words * sizeof *words);
    hash_terms(sketcher, &all);
    enter_terms(&all, screen->frequencies);
    drop_repeats(sketcher, &all);
    screen->sizes[sketcher->row] = all.size;
    if (!sketcher->tallies) TRY(post_prefix(sketcher, &all));
    for (size_t i = 0; sketcher->tallies && i < count; i++)
        sketcher->tallies[frequency_slot(all.hashes[i])] += all.keys[i] != REPEATED;
    for (size_t i = 1; i < screen->signature_words; i++) words[0] ^= words[i];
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

uint64_t tfidf_sketcher_postings(const tfidf_sketcher *sketcher, uint32_t part, uint64_t *out) {
    uint64_t count = 0;
    for (uint64_t end = sketcher->ends[part]; end;) {
        const uint64_t *block = sketcher->blocks.items + (end - 1) / BLOCK * BLOCK;
        uint64_t size = (end - 1) % BLOCK;
        if (out) memcpy(out + count, block + 1, size * sizeof *out);
        count += size;
        end = block[0];
    }
    return count;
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
    tfidf_free(sketcher->blocks.items);
    tfidf_free(sketcher->terms.items);
    tfidf_free(sketcher->scratch.items);
    tfidf_free(sketcher->keys.items);
    tfidf_free(sketcher);
}
