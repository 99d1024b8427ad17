#include "base/topk.h"

#include <math.h>
#include <string.h>

#include "base/sorted.h"

#define INSERTION_SORT_UP_TO 12
/* From this many items, dealing them into buckets by score beats partitioning them. */
#define DEAL_FROM 48
#define MOST_BUCKETS 2048 /* their sizes lie on the stack */
#define MOST_SPARE 16384  /* items of extra room, with which dealing also does the selecting */
#define MOST_DEALS 4      /* of one item; scores that are still bunched are partitioned */

static inline bool before(tfidf_scored a, tfidf_scored b) {
    return (a.score > b.score) | ((a.score == b.score) & (a.id < b.id));
}

static inline void swap(tfidf_scored *a, tfidf_scored *b) {
    tfidf_scored held = *a;
    *a = *b;
    *b = held;
}

static void insertion_sort(tfidf_scored *items, size_t count) {
    INSERTION_SORT(items, count, before);
}

/* Partitions around a median of three, without branches, and returns the pivot's place. */
static size_t partition(tfidf_scored *items, size_t count) {
    tfidf_scored *a = items + count / 4, *b = items + count / 2, *c = items + count * 3 / 4;
    if (before(*b, *a)) swap(a, b);
    if (before(*c, *b)) swap(b, c);
    if (before(*b, *a)) swap(a, b);
    swap(b, items + count - 1);
    tfidf_scored pivot = items[count - 1];
    size_t ahead = 0;
    for (size_t i = 0; i < count - 1; i++) {
        bool goes_ahead = before(items[i], pivot);
        swap(items + i, items + ahead);
        ahead += goes_ahead;
    }
    swap(items + ahead, items + count - 1);
    return ahead;
}

/* Puts the item of the given rank in its place, with the better ones before it. */
static void select_rank(tfidf_scored *items, size_t count, size_t rank) {
    while (count > INSERTION_SORT_UP_TO) {
        size_t pivot = partition(items, count);
        if (pivot == rank) return;
        if (pivot > rank) count = pivot;
        else items += pivot + 1, count -= pivot + 1, rank -= pivot + 1;
    }
    insertion_sort(items, count);
}

static void sort(tfidf_scored *items, size_t count) {
    while (count > INSERTION_SORT_UP_TO) { /* recursing into the smaller side bounds the stack */
        size_t pivot = partition(items, count), after = count - pivot - 1;
        if (pivot < after) sort(items, pivot), items += pivot + 1, count = after;
        else sort(items + pivot + 1, after), count = pivot;
    }
    insertion_sort(items, count);
}

/* What items are dealt by, rising with their rank: the score, or the id if all scores are equal. */
ALWAYS_INLINE double key_of(tfidf_scored item, bool by_id) {
    return by_id ? (double)(int64_t)(item.id >> 1) : -item.score;
}

/* Deals the items into buckets of equal width, in rank order, and sets where each bucket ends.
 * Returns false, with nothing moved, if their keys do not spread. */
ALWAYS_INLINE bool deal(tfidf_scored *items, size_t count, bool by_id, tfidf_scored *spare,
                        uint32_t *ends, size_t buckets) {
    double low = key_of(items[0], by_id), high = low;
    for (size_t i = 1; i < count; i++) {
        low = MINIMUM(low, key_of(items[i], by_id));
        high = MAXIMUM(high, key_of(items[i], by_id));
    }
    double scale = (buckets - 0.5) / (high - low);
    if (!(scale > 0 && scale < INFINITY)) return false;
    memset(ends, 0, buckets * sizeof *ends);
    for (size_t i = 0; i < count; i++) ends[(uint32_t)((key_of(items[i], by_id) - low) * scale)]++;
    for (uint32_t bucket = 0, start = 0; bucket < buckets; bucket++) {
        uint32_t size = ends[bucket];
        ends[bucket] = start;
        start += size;
    }
    memcpy(spare, items, count * sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[ends[(uint32_t)((key_of(spare[i], by_id) - low) * scale)]++] = spare[i];
    return true;
}

static bool is_sorted(const tfidf_scored *items, size_t count) {
    size_t sorted = 1;
    while (sorted < count && before(items[sorted - 1], items[sorted])) sorted++;
    return sorted >= count;
}

/* Sorts the best `wanted` of some items to the front. `spare` has room for all. Dealing keeps the
 * order of equal scores, which were mostly offered by id and so need no more work. */
static void sort_best(tfidf_scored *items, size_t count, size_t wanted, tfidf_scored *spare,
                      int deals) {
    uint32_t ends[MOST_BUCKETS];
    size_t buckets = MINIMUM(2 * count, MOST_BUCKETS), equal = 1;
    while (equal < count && items[equal].score == items[0].score) equal++;
    bool dealt = deals < MOST_DEALS &&
                 (equal == count ? deal(items, count, true, spare, ends, buckets)
                                 : deal(items, count, false, spare, ends, buckets));
    if (!dealt) {
        sort(items, count);
        return;
    }
    size_t start = 0;
    for (size_t bucket = 0; start < MINIMUM(wanted, count); start = ends[bucket++]) {
        size_t size = ends[bucket] - start;
        if (size > INSERTION_SORT_UP_TO && !is_sorted(items + start, size))
            sort_best(items + start, size, size, spare, deals + 1);
    }
    insertion_sort(items, start); /* nothing is out of its small bucket */
}

tfidf_status tfidf_topk_start(tfidf_topk *top, size_t k, double floor) {
    TRY(RESERVE(top->best, 2 * k + MINIMUM(2 * k, MOST_SPARE)));
    top->best.count = 0;
    top->k = k;
    top->limit = 2 * k;
    top->floor = floor;
    return TFIDF_OK;
}

void tfidf_topk_tighten(tfidf_topk *top) {
    if (top->best.count < top->k) return;
    select_rank(top->best.items, top->best.count, top->k - 1);
    top->best.count = top->k;
    top->floor = MAXIMUM(top->floor, top->best.items[top->k - 1].score);
}

void tfidf_topk_finish(tfidf_topk *top) {
    size_t k = top->k;
    if (k < DEAL_FROM || 2 * top->best.count > top->best.capacity) tfidf_topk_tighten(top);
    tfidf_scored *items = top->best.items;
    size_t count = top->best.count;
    if (count < DEAL_FROM || count > UINT32_MAX) sort(items, count);
    else sort_best(items, count, k, items + count, 0);
    if (count < k) return;
    top->best.count = k;
    top->floor = MAXIMUM(top->floor, items[k - 1].score);
}
