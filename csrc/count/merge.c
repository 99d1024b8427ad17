/* Merging sorted vocabularies. They are cut into ranges of terms, which threads merge apart. */
#include "count/keys.h"

#define EXHAUSTED UINT64_MAX /* no key: UTF-8 never holds 0xFF */

/* The first term that is not before term `id` of `other`. */
static uint64_t lower_bound(const tfidf_strings *terms, const tfidf_strings *other, uint64_t id) {
    uint64_t low = 0, high = terms->count;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (compare_from(terms, middle, other, id, 0) < 0) low = middle + 1;
        else high = middle;
    }
    return low;
}

void tfidf_merge_cut(const tfidf_vocabulary *lists, uint64_t count, uint64_t ranges,
                     uint64_t *cuts) {
    const tfidf_strings *largest = &lists[0].terms;
    for (size_t list = 1; list < count; list++)
        if (lists[list].terms.count > largest->count) largest = &lists[list].terms;
    for (size_t list = 0; list < count; list++) {
        const tfidf_strings *terms = &lists[list].terms;
        cuts[list] = 0;
        for (size_t range = 1; range < ranges; range++)
            cuts[range * count + list] =
                lower_bound(terms, largest, largest->count * range / ranges);
        cuts[ranges * count + list] = terms->count;
    }
}

/* Of lists whose next terms start with one long key, keeps those whose term comes first. */
static size_t settle_ties(const tfidf_vocabulary *lists, const uint64_t *next, uint64_t *tied,
                          size_t ties) {
    size_t kept = 1;
    for (size_t i = 1; i < ties; i++) {
        int order = compare_from(&lists[tied[i]].terms, next[tied[i]], &lists[tied[0]].terms,
                                 next[tied[0]], KEY_BYTES);
        if (order < 0) kept = 0;
        if (order <= 0) tied[kept++] = tied[i];
    }
    return kept;
}

/* Most terms are in several lists, so a look at every list costs less than a heap. */
tfidf_status tfidf_merge_rank(const tfidf_vocabulary *lists, uint64_t count, const uint64_t *cuts,
                              tfidf_origin *origins, tfidf_extent *extent) {
    uint64_t *keys = tfidf_alloc(3 * count, sizeof *keys);
    if (!keys) return TFIDF_NO_MEMORY;
    uint64_t *next = keys + count, *tied = next + count, terms = 0, bytes = 0;
    const uint64_t *ends = cuts + count;
    for (size_t list = 0; list < count; list++) next[list] = cuts[tied[list] = list];
    for (size_t ties = count;; terms++) {
        for (size_t i = 0; i < ties; i++) {
            size_t list = tied[i];
            bool is_left = next[list] < ends[list];
            keys[list] = is_left ? key_at(&lists[list].terms, next[list], 0) : EXHAUSTED;
        }
        uint64_t least = EXHAUSTED;
        for (size_t list = 0; list < count; list++) least = MINIMUM(least, keys[list]);
        if (least == EXHAUSTED) break;
        ties = 0;
        for (size_t list = 0; list < count; list++) {
            tied[ties] = list;
            ties += keys[list] == least;
        }
        if (ties > 1 && goes_on(least)) ties = settle_ties(lists, next, tied, ties);
        origins[terms] = (tfidf_origin){(uint32_t)tied[0], (uint32_t)next[tied[0]]};
        bytes += length_of(&lists[tied[0]].terms, next[tied[0]]);
        for (size_t i = 0; i < ties; i++) lists[tied[i]].places[next[tied[i]]++] = (int32_t)terms;
    }
    *extent = (tfidf_extent){terms, bytes};
    tfidf_free(keys);
    return TFIDF_OK;
}

void tfidf_merge_write(const tfidf_vocabulary *lists, uint64_t count, const uint64_t *cuts,
                       const tfidf_origin *origins, const tfidf_extent *bounds, uint8_t *bytes,
                       uint64_t *offsets, uint64_t *df, uint64_t *totals) {
    uint64_t first = bounds[0].terms, terms = bounds[1].terms - first, at = bounds[0].bytes;
    for (size_t i = 0; i < terms; i++) {
        const tfidf_strings *from = &lists[origins[i].list].terms;
        size_t length = length_of(from, origins[i].id);
        if (at + 32 <= bounds[1].bytes) copy_string(from, origins[i].id, bytes + at);
        else memcpy(bytes + at, from->bytes + from->offsets[origins[i].id], length);
        offsets[first + i + 1] = at += length;
    }
    memset(df + first, 0, terms * sizeof *df);
    if (totals) memset(totals + first, 0, terms * sizeof *totals);
    for (size_t list = 0; list < count; list++) {
        tfidf_vocabulary from = lists[list];
        for (size_t i = cuts[list]; i < cuts[count + list]; i++) {
            int32_t place = from.places[i] += (int32_t)first;
            df[place] += from.df[i];
            if (totals) totals[place] += from.totals[i];
        }
    }
}
