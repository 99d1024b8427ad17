#include "base/topk.h"

#define INSERTION_SORT_UP_TO 12

static inline bool before(tfidf_scored a, tfidf_scored b) {
    return (a.score > b.score) | ((a.score == b.score) & (a.id < b.id));
}

static inline void swap(tfidf_scored *a, tfidf_scored *b) {
    tfidf_scored held = *a;
    *a = *b;
    *b = held;
}

static void insertion_sort(tfidf_scored *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        tfidf_scored item = items[i];
        size_t at = i;
        for (; at && before(item, items[at - 1]); at--) items[at] = items[at - 1];
        items[at] = item;
    }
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

tfidf_status tfidf_topk_start(tfidf_topk *top, size_t k, double floor) {
    TRY(RESERVE(top->best, 2 * k));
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
    tfidf_topk_tighten(top);
    sort(top->best.items, top->best.count);
}
