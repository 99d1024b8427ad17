/* The kernel that prunes. It meets each pair at the rarest term that the two rows share, where two
 * bounds hold, and keeps no sums:
 *
 *   1. The dot product is at most the product of the two rests (Hoelder). A list falls in order
 *      of rest, so only its start is read.
 *   2. Each of the row's weights is at most its peak times the term's scale. So the product is at
 *      most the peak times the summed masses (weight x scale) of this term and of the query's later
 *      terms that are in the row's signature. This is tested on LANES rows at once.
 *
 * At a later shared term the bounds may fail wrongly, but the pair has been met by then. */
#include "join/joiner.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/* How many later terms are looked up in signatures; any more count as present. */
#define MOST_PROBES 48
/* Lists fetched ahead of the one being read. */
#define LISTS_AHEAD 2

/* In cycles, as in joiner.c. */
#define COST_OF_LIST 200
#define COST_OF_BLOCK 30
#define COST_OF_PROBE 2
#define COST_OF_HIT 8

/* The bounds for one list, with masses in units of `need`: a row passes if they add up to its
 * need. Bytes are repeated to fill a word, which is the quickest thing to broadcast. */
typedef struct {
    uint32_t least_rest, granted;
    size_t count;
    struct probe {
        uint32_t byte, mask, mass;
    } probes[MOST_PROBES];
} filter;

static inline uint32_t repeated(uint32_t byte) { return byte * 0x01010101; }

static inline uint32_t rounded_up(float mass) {
    return repeated((uint32_t)MINIMUM(mass + 1, UINT8_MAX));
}

/* masses[i] is the sum over the query's terms from i on. */
ALWAYS_INLINE void set_filter(filter *filter, const tfidf_joiner *joiner, size_t at, float least) {
    const ranked_term *terms = joiner->ranked.terms.items + at;
    const float *scales = joiner->join->plan.scales;
    float unit = NEED_ONE / least;
    filter->count = MINIMUM(joiner->ranked.terms.count - at - 1, MOST_PROBES);
    filter->least_rest = repeated((uint32_t)MINIMUM(least / terms->rest * REST_ONE, REST_ONE));
    float unprobed = joiner->masses.items[at + 1 + filter->count];
    filter->granted = rounded_up((terms->weight * scales[terms->rank] + unprobed) * unit);
    for (size_t i = 0; i < filter->count; i++) {
        ranked_term term = terms[i + 1];
        filter->probes[i] = (struct probe){
            .byte = signature_byte(term.rank),
            .mask = repeated(signature_mask(term.rank)),
            .mass = rounded_up(term.weight * scales[term.rank] * unit),
        };
    }
}

/* Returns a bit for each lane that passes. */
typedef uint32_t block_test(const prefix_block *block, const filter *filter);

static inline uint32_t test_portable(const prefix_block *block, const filter *filter) {
    uint8_t need[LANES], granted = (uint8_t)filter->granted;
    for (int lane = 0; lane < LANES; lane++) need[lane] = block->need[lane];
    for (const struct probe *probe = filter->probes; probe < filter->probes + filter->count;
         probe++) {
        const uint8_t *bytes = block->signature[probe->byte];
        uint8_t mask = (uint8_t)probe->mask, mass = (uint8_t)probe->mass;
        for (int lane = 0; lane < LANES; lane++) {
            uint8_t met = (bytes[lane] & mask) == mask ? mass : 0;
            need[lane] = (uint8_t)(MAXIMUM(need[lane], met) - met);
        }
    }
    union {
        uint8_t lanes[LANES];
        uint64_t words[LANES / 8];
    } passes;
    for (int lane = 0; lane < LANES; lane++)
        passes.lanes[lane] =
            (need[lane] <= granted) & (block->rest[lane] >= (uint8_t)filter->least_rest);
    uint32_t bits = 0;
    for (int word = 0; word < LANES / 8; word++)
        bits |= packed_truths(passes.words[word]) << 8 * word;
    return bits;
}

#if defined(__x86_64__)
VECTOR_TARGET static inline uint32_t test_vector(const prefix_block *block, const filter *filter) {
#define LOAD(bytes) _mm256_load_si256((const __m256i *)(bytes))
#define SPREAD(word) _mm256_set1_epi32((int)(word))
    __m256i need = _mm256_subs_epu8(LOAD(block->need), SPREAD(filter->granted));
    for (const struct probe *probe = filter->probes; probe < filter->probes + filter->count;
         probe++) {
        __m256i mask = SPREAD(probe->mask);
        __m256i bits = _mm256_and_si256(LOAD(block->signature[probe->byte]), mask);
        __m256i met = _mm256_and_si256(_mm256_cmpeq_epi8(bits, mask), SPREAD(probe->mass));
        need = _mm256_subs_epu8(need, met);
    }
    need = _mm256_or_si256(need, _mm256_subs_epu8(SPREAD(filter->least_rest), LOAD(block->rest)));
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(need, _mm256_setzero_si256()));
}
#else
#define test_vector test_portable /* the compiler turns its loops into NEON */
#endif

ALWAYS_INLINE void fetch_block(const prefix_block *block) {
    for (size_t at = 0; at < sizeof *block; at += CACHE_LINE)
        __builtin_prefetch((const char *)block + at);
}

ALWAYS_INLINE void fetch_list(const tfidf_join *join, ranked_term term, float least) {
    if (term.rest >= least) fetch_block(join->blocks + join->prefix_starts[term.rank] / LANES);
}

/* Reads the list of the query's term `at`. Returns false if the work runs out. */
ALWAYS_INLINE bool search_list(tfidf_joiner *joiner, size_t at, uint64_t most_work,
                               block_test *test) {
    const tfidf_join *join = joiner->join;
    const uint64_t *starts = join->prefix_starts + joiner->ranked.terms.items[at].rank;
    filter filter;
    double floor = 0;
    joiner->work += COST_OF_LIST;
    for (uint64_t next = starts[0], end = starts[1]; next < end;) {
        if (floor != joiner->top.floor) {
            floor = joiner->top.floor;
            set_filter(&filter, joiner, at, (float)least_for_best(joiner));
        }
        const prefix_block *block = join->blocks + next / LANES;
        uint32_t first = next % LANES, last = (uint32_t)MINIMUM(first + end - next, LANES) - 1;
        if (end - next > LANES - first) fetch_block(block + 1);
        uint32_t hits = test(block, &filter) & UINT32_MAX << first & UINT32_MAX >> (31 - last);
        joiner->work += COST_OF_BLOCK + COST_OF_PROBE * filter.count;
        for (; hits; hits &= hits - 1, joiner->work += COST_OF_HIT)
            nominate(joiner, block->rows[__builtin_ctz(hits)]);
        if (joiner->nominated >= NOMINEES) tfidf_score_nominees(joiner);
        if (joiner->work > most_work) return false;
        if (block->rest[last] < (uint8_t)filter.least_rest) break;
        next += LANES - first;
    }
    return true;
}

ALWAYS_INLINE bool search(tfidf_joiner *joiner, uint64_t most_work, block_test *test) {
    const tfidf_join *join = joiner->join;
    const ranked_term *terms = joiner->ranked.terms.items;
    size_t count = joiner->ranked.terms.count;
    for (size_t at = 0; at < MINIMUM(count, LISTS_AHEAD); at++)
        fetch_list(join, terms[at], (float)joiner->top.floor);

    double mass = joiner->masses.items[count] = 0;
    for (size_t at = count; at--;) {
        mass += terms[at].weight * join->plan.scales[terms[at].rank];
        joiner->masses.items[at] = (float)mass;
    }
    for (size_t at = 0; at < count && terms[at].rest >= least_for_best(joiner); at++) {
        if (at + LISTS_AHEAD < count)
            fetch_list(join, terms[at + LISTS_AHEAD], (float)joiner->top.floor);
        if (!search_list(joiner, at, most_work, test)) return false;
    }
    return true;
}

static bool search_portable(tfidf_joiner *joiner, uint64_t most_work) {
    return search(joiner, most_work, test_portable);
}

VECTOR_TARGET static bool search_vector(tfidf_joiner *joiner, uint64_t most_work) {
    return search(joiner, most_work, test_vector);
}

bool tfidf_search_prefixes(tfidf_joiner *joiner, uint64_t most_work) {
    return (tfidf_vectors ? search_vector : search_portable)(joiner, most_work);
}
