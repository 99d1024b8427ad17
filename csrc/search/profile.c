#include "search/profile.h"

#include "base/cpu.h"
#include "search/weights.h"

/* Just under 2^16, so that the top impact fits 16 bits. Pruning's margins allow for the gap. */
#define IMPACT_SCALE 65535.99

tfidf_profiles *tfidf_profiles_new(uint64_t terms, double mean_length) {
    tfidf_profiles *profiles =
        tfidf_alloc_zeroed(1, sizeof *profiles + terms * sizeof *profiles->by_term);
    if (profiles) profiles->mean_length = mean_length;
    return profiles;
}

void tfidf_profiles_free(tfidf_profiles *profiles) {
    if (profiles) tfidf_arena_release(&profiles->arena);
    tfidf_free(profiles);
}

/* Puts the unrounded impacts of `size` postings in batch->tf. */
static void weigh(tfidf_batch *batch, const tfidf_part *part, const tfidf_weighting *weighting,
                  uint64_t first, size_t size) {
    const tfidf_segment *segment = part->segment;
    tfidf_batch_weigh_postings(batch, segment, first, size, weighting, part->profiles->mean_length);
    if (!part->norms) return;
    for (size_t i = 0; i < size; i++) {
        double norm = part->norms[segment->rows[first + i]];
        if (weighting->norm == TFIDF_NORM_L2) norm = sqrt(norm);
        batch->tf[i] = norm > 0 ? batch->tf[i] / norm : 0;
    }
}

static tfidf_profile *allocate(tfidf_arena *arena, size_t df, size_t documents) {
    if (df * DENSE_ONE_IN <= documents)
        return tfidf_arena_take(arena, sizeof(tfidf_profile) + df * sizeof(uint16_t));
    size_t blocks = blocks_for(documents), peaks = blocks_for(blocks) * BLOCK;
    size_t head = sizeof(tfidf_profile) + -sizeof(tfidf_profile) % CACHE_LINE;
    tfidf_profile *profile =
        tfidf_arena_take(arena, head + blocks * (BLOCK + sizeof(tfidf_presence)) + peaks);
    if (!profile) return NULL;
    profile->column = (uint8_t *)profile + head;
    profile->peaks = profile->column + blocks * BLOCK;
    profile->presence = (tfidf_presence *)(profile->peaks + peaks);
    return profile;
}

static void summarise_blocks(tfidf_profile *profile, size_t blocks) {
    uint32_t before = 0;
    for (size_t block = 0; block < blocks; block++) {
        uint8_t peak = 0;
        for (size_t i = 0; i < BLOCK; i++) peak = MAXIMUM(peak, profile->column[block * BLOCK + i]);
        profile->peaks[block] = peak;
        profile->presence[block].before = before;
        before += __builtin_popcount(profile->presence[block].rows);
    }
}

static void rank(tfidf_profile *profile, const uint32_t *histogram) {
    size_t next = 0, seen = 0;
    for (size_t level = 255; level && seen < profile->df; level--) {
        seen += histogram[level];
        while (next < RANKS && seen >> next) profile->ranked[next++] = (uint8_t)level;
    }
}

static void fill(tfidf_profile *profile, const tfidf_part *part, const tfidf_weighting *weighting) {
    tfidf_batch batch;
    size_t df = profile->df;
    double top = 0;
    for (size_t at = 0; at < df; at += BATCH) {
        size_t size = MINIMUM(df - at, BATCH);
        weigh(&batch, part, weighting, profile->first + at, size);
        for (size_t i = 0; i < size; i++) top = MAXIMUM(top, batch.tf[i]);
    }
    profile->top = top;

    double scale = top > 0 ? IMPACT_SCALE / top : 0;
    uint32_t histogram[256] = {0};
    for (size_t at = 0; at < df; at += BATCH) {
        size_t size = MINIMUM(df - at, BATCH);
        if (df > BATCH) weigh(&batch, part, weighting, profile->first + at, size);
        for (size_t i = 0; i < size; i++) {
            uint32_t impact = (uint32_t)(batch.tf[i] * scale), row = profile->rows[at + i];
            histogram[impact >> 8]++;
            if (profile->column) {
                profile->column[row] = (uint8_t)(impact >> 8);
                profile->presence[row / BLOCK].rows |= 1u << row % BLOCK;
            } else {
                profile->impacts[at + i] = (uint16_t)impact;
            }
        }
    }
    rank(profile, histogram);
    if (profile->column) summarise_blocks(profile, blocks_for(part->segment->documents));
}

const tfidf_profile *tfidf_profile_make(const tfidf_part *part, const tfidf_weighting *weighting,
                                        uint32_t term) {
    const tfidf_segment *segment = part->segment;
    uint64_t first = segment->starts[term], df = segment->starts[term + 1] - first;
    tfidf_profile *profile = allocate(&part->profiles->arena, df, segment->documents);
    if (!profile) return NULL;
    profile->rows = segment->rows + first;
    profile->first = first;
    profile->df = (uint32_t)df;
    fill(profile, part, weighting);
    /* Two threads may both have made it. Theirs are equal, and each lasts as long as the arena. */
    atomic_store_explicit(&part->profiles->by_term[term], profile, memory_order_release);
    return profile;
}

ALWAYS_INLINE size_t count_live(const tfidf_profile *profile, const tfidf_part *part) {
    if (!profile->presence) return count_rows_in(part->live, profile->rows, profile->df);
    size_t df = 0;
    for (size_t block = 0; block < blocks_for(part->segment->documents); block++)
        df += __builtin_popcount(profile->presence[block].rows & part->live[block]);
    return df;
}

VECTOR_TARGET static size_t count_live_vector(const tfidf_profile *profile,
                                              const tfidf_part *part) {
    return count_live(profile, part);
}

size_t tfidf_profile_count_live(const tfidf_profile *profile, const tfidf_part *part) {
    size_t df = tfidf_vectors ? count_live_vector(profile, part) : count_live(profile, part);
    uint64_t known = (uint64_t)part->stamp << 32 | df;
    atomic_store_explicit(&((tfidf_profile *)profile)->live, known, memory_order_relaxed);
    return df;
}
