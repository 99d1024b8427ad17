/* Goes through the postings a term at a time, so that all comparing is within the nearest cache.
 * Each row looks for one partner of its own, so a crowd of like rows takes no longer than its size. */
#include <math.h>
#include <string.h>

#include "base/sorted.h"
#include "join/screen.h"

#define ROWS_AHEAD 32   /* fetched before they are needed */
#define WHOLE_UP_TO 32  /* postings: a shorter list is not worth cutting by size */
#define TESTS_IN_LOOK 8 /* what a closer look costs, beside a test for each word */
#define AT_ONCE 4

typedef struct {
    tfidf_screen screen;
    double least, differing;
    uint64_t most_tests;
    const uint64_t *list;    /* the postings of the term in hand */
    ARRAY(uint64_t) folded;  /* and their signatures, folded to a word */
    ARRAY(uint32_t) places;
} sifter;

typedef struct {
    size_t begin, end;
    int most_bits; /* in which a partner's signature may differ */
} window;

/* Threads may pass one row together. */
static inline bool has_passed(const sifter *sifter, uint64_t posting) {
    return __atomic_load_n(sifter->screen.passed + row_in(posting), __ATOMIC_RELAXED);
}

static inline void pass(const sifter *sifter, uint64_t posting) {
    if (!has_passed(sifter, posting))
        __atomic_store_n(sifter->screen.passed + row_in(posting), 1, __ATOMIC_RELAXED);
}

static inline const uint64_t *signature_of(const sifter *sifter, uint64_t posting) {
    return sifter->screen.signatures + (size_t)row_in(posting) * sifter->screen.signature_words;
}

static inline double size_of(const sifter *sifter, uint64_t posting) {
    uint32_t size = place_in(posting) % OUTER;
    return size < LARGE ? size : sifter->screen.sizes[row_in(posting)];
}

/* The closer look, at exact sizes and whole signatures. */
ALWAYS_INLINE bool may_pair(const sifter *sifter, uint64_t one, uint64_t other, uint64_t *tests) {
    double a = size_of(sifter, one), b = size_of(sifter, other);
    *tests += TESTS_IN_LOOK;
    if (MINIMUM(a, b) < sifter->least * MAXIMUM(a, b) || row_in(one) == row_in(other)) return false;
    const uint64_t *words = signature_of(sifter, one), *others = signature_of(sifter, other);
    int64_t room = (int64_t)(sifter->differing * (a + b));
    for (uint32_t i = 0; i < sifter->screen.signature_words && room >= 0; i++, ++*tests)
        room -= __builtin_popcountll(words[i] ^ others[i]);
    return room >= 0;
}

/* Whether a row has to pass, for one in the window or for the tests that it has taken. */
ALWAYS_INLINE bool finds_partner(const sifter *sifter, size_t own, window among) {
    const uint64_t *folded = sifter->folded.items, word = folded[own];
    size_t end = MINIMUM(among.end, among.begin + sifter->most_tests);
    uint64_t tests = 0;
    for (size_t at = among.begin; at < end; at += AT_ONCE)
        for (size_t i = at; i < at + AT_ONCE; i++) {
            if (LIKELY(__builtin_popcountll(word ^ folded[i]) > among.most_bits) || i >= end) continue;
            if (may_pair(sifter, sifter->list[own], sifter->list[i], &tests))
                return pass(sifter, sifter->list[i]), true;
            if (tests > sifter->most_tests) return true;
        }
    return end < among.end;
}

/* One term's postings. Of two rows, the smaller one's must be inner. */
ALWAYS_INLINE void sift_list(const sifter *sifter, size_t count) {
    const uint32_t *places = sifter->places.items;
    window inner = {0, count, 0}, outer = {0};
    for (size_t i = 0, last = PLACES; i < count; i++) {
        if (has_passed(sifter, sifter->list[i])) continue;
        if (places[i] != last || last == LARGE) {
            last = places[i];
            double size = size_of(sifter, sifter->list[i]);
            double largest = last < OUTER ? floor(size / sifter->least) : size;
            inner.most_bits = outer.most_bits = (int)MINIMUM(sifter->differing * (size + largest), 64);
            if (count > WHOLE_UP_TO) {
                uint32_t least = (uint32_t)MINIMUM(size * sifter->least + 1, LARGE);
                uint32_t most = (uint32_t)MINIMUM(largest, LARGE);
                inner.begin = count_below(places, count, least);
                inner.end = count_below(places, count, most + 1);
                outer.begin = last < OUTER ? count_below(places, count, OUTER + last) : 0;
                outer.end = last < OUTER ? count_below(places, count, OUTER + most + 1) : 0;
            }
        }
        if (finds_partner(sifter, i, inner) || finds_partner(sifter, i, outer))
            pass(sifter, sifter->list[i]);
    }
}

ALWAYS_INLINE tfidf_status sift(sifter *sifter, uint64_t *postings, size_t count) {
    size_t kept = 0; /* a term that one row has alone is of no use */
    for (uint64_t i = 0, before = UINT64_MAX; i < count; i++) {
        uint64_t term = term_in(postings[i]);
        bool is_shared = (term == before) | (i + 1 < count && term_in(postings[i + 1]) == term);
        postings[kept] = postings[i];
        kept += is_shared;
        before = term;
    }
    if (!kept) return TFIDF_OK;
    TRY(RESERVE(sifter->folded, kept + AT_ONCE));
    TRY(RESERVE(sifter->places, kept));
    memset(sifter->folded.items, 0, (kept + AT_ONCE) * sizeof(uint64_t));
    for (size_t begin = 0, end; begin < kept; begin = end) {
        sifter->list = postings + begin;
        for (end = begin; end < kept && term_in(postings[end]) == term_in(*sifter->list); end++) {
            uint64_t ahead = postings[MINIMUM(end + ROWS_AHEAD, kept - 1)], word = 0;
            __builtin_prefetch(signature_of(sifter, ahead));
            __builtin_prefetch(sifter->screen.passed + row_in(ahead));
            const uint64_t *words = signature_of(sifter, postings[end]);
            word = words[0] ^ words[1];
            for (uint32_t i = 2; i < sifter->screen.signature_words; i++) word ^= words[i];
            sifter->folded.items[end - begin] = word;
            sifter->places.items[end - begin] = place_in(postings[end]);
        }
        sift_list(sifter, end - begin);
    }
    return TFIDF_OK;
}

static tfidf_status sift_portable(sifter *sifter, uint64_t *postings, size_t count) {
    return sift(sifter, postings, count);
}

VECTOR_TARGET static tfidf_status sift_vector(sifter *sifter, uint64_t *postings, size_t count) {
    return sift(sifter, postings, count);
}

tfidf_status tfidf_screen_sift(const tfidf_screen *screen, uint64_t *postings, uint64_t count,
                               uint64_t most_tests) {
    sifter sifter = {.screen = *screen,
                     .least = least_share(screen),
                     .differing = differing_share(screen),
                     .most_tests = most_tests};
    tfidf_status status = (tfidf_vectors ? sift_vector : sift_portable)(&sifter, postings, count);
    tfidf_free(sifter.folded.items);
    tfidf_free(sifter.places.items);
    return status;
}
