/* Goes through the postings a term at a time, so that all comparing is within the nearest cache. */
#include "join/screen.h"

#define ROWS_AHEAD 32 /* fetched before they are needed */
#define AT_ONCE 4
#define LINKS_AT_ONCE 32 /* they wait for their labels to be fetched */
/* In tests of two folded signatures: a closer look, beside its words; and meeting a row needlessly,
 * which is dear so that a crowd of like rows is soon linked whole. */
#define COST_OF_LOOK 8
#define COST_OF_CROWD 8

typedef struct {
    tfidf_screen screen;
    double least, differing;
    uint64_t most_tests;
    uint64_t *inner;  /* the inner postings so far */
    uint64_t *folded; /* and their signatures, folded to a word */
    uint32_t *roots;  /* and a row that each is linked with, the earlier the better */
    size_t waiting;
    uint32_t links[2][LINKS_AT_ONCE];
} sifter;

static void make_links(sifter *sifter) {
    uint32_t *labels = sifter->screen.labels;
    tfidf_group_components(labels, sifter->links[0], sifter->links[1], sifter->waiting);
    sifter->waiting = 0;
}

/* Links two of the inner rows, of which the one at the end may be outer. */
static inline void link_rows(sifter *sifter, size_t one, size_t other) {
    uint32_t *roots = sifter->roots;
    if (roots[one] == roots[other]) return;
    if (sifter->waiting == LINKS_AT_ONCE) make_links(sifter);
    __builtin_prefetch(sifter->screen.labels + (sifter->links[0][sifter->waiting] = roots[one]));
    __builtin_prefetch(sifter->screen.labels + (sifter->links[1][sifter->waiting++] = roots[other]));
    roots[one] = roots[other] = MINIMUM(roots[one], roots[other]);
}

static inline const uint64_t *signature_of(sifter *sifter, uint64_t posting) {
    return sifter->screen.signatures + (size_t)row_in(posting) * sifter->screen.signature_words;
}

static inline double size_of(sifter *sifter, uint64_t posting) {
    return size_in(posting) < LARGE ? size_in(posting) : sifter->screen.sizes[row_in(posting)];
}

/* The closer look, at exact sizes and whole signatures. */
ALWAYS_INLINE bool may_pair(sifter *sifter, uint64_t one, uint64_t other, uint64_t *tests) {
    double a = size_of(sifter, one), b = size_of(sifter, other);
    *tests += COST_OF_LOOK;
    if (MINIMUM(a, b) < sifter->least * MAXIMUM(a, b)) return false;
    const uint64_t *words = signature_of(sifter, one), *others = signature_of(sifter, other);
    int64_t room = (int64_t)(sifter->differing * (a + b));
    uint64_t first = words[0] ^ others[0]; /* which is unfolded on the way */
    for (uint32_t i = 1; i < sifter->screen.signature_words && room >= 0; i++, ++*tests) {
        room -= __builtin_popcountll(words[i] ^ others[i]);
        first ^= words[i] ^ others[i];
    }
    return room >= __builtin_popcountll(first);
}

/* Compares a row with some of the inner ones. False if that takes too many tests. */
ALWAYS_INLINE bool compare(sifter *sifter, uint64_t own, uint64_t word, size_t begin, size_t end) {
    const uint64_t *folded = sifter->folded;
    double size = size_of(sifter, own), largest = size < LARGE ? size : size / sifter->least;
    int most_bits = (int)MINIMUM(sifter->differing * (size + largest), 64);
    uint64_t tests = end - begin;
    const uint32_t *roots = sifter->roots;
    for (size_t at = begin; at < end && tests <= sifter->most_tests; at += AT_ONCE)
        for (size_t i = at; i < at + AT_ONCE; i++) {
            if (LIKELY(__builtin_popcountll(word ^ folded[i]) > most_bits) || i >= end) continue;
            uint64_t other = sifter->inner[i];
            if (roots[i] == roots[end]) tests += COST_OF_CROWD;
            else if (may_pair(sifter, own, other, &tests)) link_rows(sifter, i, end);
        }
    return tests <= sifter->most_tests;
}

/* A term's postings rise in size. Each is compared with the inner ones before it that are large
 * enough: those from `fitting` on. Any of these before `crowd` are all linked, and it joins them. */
ALWAYS_INLINE void sift(sifter *sifter, const uint64_t *postings, size_t count) {
    uint64_t *inner = sifter->inner, term = UINT64_MAX;
    for (size_t i = 0, fitting = 0, crowd = 0, end = 0; i < count; i++) {
        __builtin_prefetch(signature_of(sifter, postings[MINIMUM(i + ROWS_AHEAD, count - 1)]));
        uint64_t own = postings[i], word = *signature_of(sifter, own);
        fitting = term_in(own) == term ? fitting : end;
        term = term_in(own);
        inner[end] = own; /* which ends the loop */
        sifter->roots[end] = row_in(own);
        uint32_t too_small = (uint32_t)(size_in(own) * sifter->least);
        while (size_in(inner[fitting]) <= too_small) fitting++;

        size_t begin = MAXIMUM(fitting, crowd);
        if (crowd > fitting) link_rows(sifter, crowd - 1, end);
        if (begin < end && !compare(sifter, own, word, begin, end))
            for (crowd = begin; crowd < end; crowd++) link_rows(sifter, crowd, end);
        /* A crowd takes in only its own size, or it would go on to take in the whole list. */
        if (crowd > fitting && crowd == end && size_in(inner[end - 1]) == size_in(own))
            crowd += is_inner(own);
        sifter->folded[end] = word;
        end += is_inner(own);
    }
}

static void sift_portable(sifter *sifter, const uint64_t *postings, size_t count) {
    sift(sifter, postings, count);
}

VECTOR_TARGET static void sift_vector(sifter *sifter, const uint64_t *postings, size_t count) {
    sift(sifter, postings, count);
}

/* Keeps the postings that follow an inner one of their term, or are inner and precede any. */
static size_t keep_shared(uint64_t *postings, size_t count) {
    size_t kept = 0;
    for (uint64_t first = 0, last_inner = UINT64_MAX; first < count; first += 64) {
        uint64_t wanted = 0;
        for (size_t i = first; i < MINIMUM(first + 64, count); i++) {
            uint64_t term = term_in(postings[i]);
            bool inner = is_inner(postings[i]);
            bool precedes = i + 1 < count && term_in(postings[i + 1]) == term;
            wanted |= (uint64_t)((term == last_inner) | (inner & precedes)) << i % 64;
            last_inner ^= (last_inner ^ term) & -(uint64_t)inner;
        }
        FOR_EACH_BIT(i, wanted, postings[kept++] = postings[first + i]);
    }
    return kept;
}

tfidf_status tfidf_screen_sift(const tfidf_screen *screen, uint64_t *postings, uint64_t count,
                               uint64_t most_tests) {
    if (!(count = keep_shared(postings, count))) return TFIDF_OK;
    uint64_t *room = tfidf_alloc_zeroed(3 * count + AT_ONCE, sizeof *room);
    if (!room) return TFIDF_NO_MEMORY;
    sifter sifter = {
        .screen = *screen,
        .least = least_share(screen->threshold),
        .differing = differing_share(screen->threshold),
        .most_tests = most_tests,
        .inner = room,
        .folded = room + count,
        .roots = (uint32_t *)(room + 2 * count + AT_ONCE),
    };
    (tfidf_vectors ? sift_vector : sift_portable)(&sifter, postings, count);
    make_links(&sifter);
    tfidf_free(room);
    return TFIDF_OK;
}
