#include "base/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#endif

/* Precedes every block. 16 bytes keep malloc's alignment. */
typedef struct {
    size_t size;   /* asked for, with this header */
    size_t mapped; /* length of the mapping, or 0 if from malloc */
} header;

static _Atomic int64_t allocations_until_failure, live_allocations;

int64_t tfidf_fail_allocation(int64_t n) { return atomic_exchange(&allocations_until_failure, n); }
int64_t tfidf_live_allocations(void) { return live_allocations; }

#if defined(__linux__) && !defined(SANITIZED)
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define LARGEST_PAGE ((size_t)64 << 10) /* of the ordinary kind, on any CPU */
/* From here on a block fills half a huge page, which takes as long to fault in as 30 small ones. */
#define MAP_FROM ((size_t)TFIDF_LARGE_BLOCK)

/* A few freed mappings wait for the next call. The system would keep their pages for the CPU that
 * freed them, and in a virtual machine a cold huge page can take as long as a small job does. */
#define LARGE_JOB (4 * HUGE_PAGE) /* has a block larger than this */
static const uint8_t pages_of_spare[] = {1, 1, 1, 1, 1, 1, 2};
static _Atomic(header *) spares[sizeof pages_of_spare];

static size_t pages_for(size_t size) { return (size + HUGE_PAGE - 1) / HUGE_PAGE; }

static header *take_spare(size_t size, bool zeroed) {
    for (size_t i = 0; i < sizeof pages_of_spare; i++) {
        if (pages_of_spare[i] != pages_for(size)) continue;
        header *spare = atomic_exchange(&spares[i], NULL);
        if (spare && zeroed) memset(spare + 1, 0, size - sizeof *spare);
        if (spare) return spare;
    }
    return NULL;
}

/* For a large job, whose peak they would add to. */
static void drop_spares(void) {
    for (size_t i = 0; i < sizeof pages_of_spare; i++) {
        header *spare = atomic_exchange(&spares[i], NULL);
        if (spare) munmap(spare, spare->mapped);
    }
}

/* Maps zeroed memory at a huge-page boundary, and moves the old mapping's pages, if any, there. */
static header *map(header *old, size_t size, bool huge) {
    size_t length = pages_for(size) * HUGE_PAGE;
    if (old && length <= old->mapped) return old;
    if (huge && length > LARGE_JOB) drop_spares();
    char *wide = mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wide == MAP_FAILED) return NULL;
    size_t lead = -(uintptr_t)wide & (HUGE_PAGE - 1);
    char *start = wide + lead;
    if (lead) munmap(wide, lead);
    munmap(start + length, HUGE_PAGE - lead);
    if (old && mremap(old, old->mapped, length, MREMAP_MAYMOVE | MREMAP_FIXED, start) != start) {
        munmap(start, length);
        return NULL;
    }
    madvise(start, length, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    ((header *)start)->mapped = length;
    return (header *)start;
}

static void unmap(header *head) {
    for (size_t i = 0, pages = pages_for(head->mapped); i < sizeof pages_of_spare; i++)
        if (pages_of_spare[i] == pages &&
            atomic_compare_exchange_strong(&spares[i], &(header *){NULL}, head))
            return;
    munmap(head, head->mapped);
}

/* A small job keeps its huge pages whole, for the next. */
void tfidf_discard(void *block, size_t from, size_t to) {
    header *head = block ? (header *)block - 1 : NULL;
    if (!head || head->mapped <= LARGE_JOB) return;
    size_t start = (sizeof *head + from + LARGEST_PAGE - 1) & ~(LARGEST_PAGE - 1);
    size_t end = MINIMUM(to, head->mapped) & ~(LARGEST_PAGE - 1);
    if (start < end) madvise((char *)head + start, end - start, MADV_DONTNEED);
    drop_spares();
}
#else
#define MAP_FROM SIZE_MAX
static header *map(header *old, size_t size, bool huge) {
    return (void)old, (void)size, (void)huge, NULL;
}
static header *take_spare(size_t size, bool zeroed) { return (void)size, (void)zeroed, NULL; }
static void unmap(header *head) { (void)head; }
void tfidf_discard(void *block, size_t from, size_t to) { (void)block, (void)from, (void)to; }
#endif

typedef enum { ANY_BYTES, ZEROED, SPARSE } contents;

static void *allocate(void *block, size_t count, size_t item_size, contents wanted) {
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2) return NULL;
    if (allocations_until_failure > 0 && --allocations_until_failure == 0) return NULL;
    size += sizeof(header);

    header *old = block ? (header *)block - 1 : NULL, *head;
    if (old && old->mapped) {
        head = map(old, size, true);
    } else if (size >= MAP_FROM) {
        head = take_spare(size, wanted != ANY_BYTES);
        if (!head) head = map(NULL, size, wanted != SPARSE);
        if (head && old) {
            memcpy(head + 1, block, old->size - sizeof(header));
            free(old);
        }
    } else {
        head = wanted == ANY_BYTES ? realloc(old, size) : calloc(1, size);
        if (head) head->mapped = 0;
    }
    if (!head) return NULL;
    head->size = size;
    if (!block) live_allocations++;
    return head + 1;
}

void *tfidf_alloc(size_t count, size_t item_size) {
    return allocate(NULL, count, item_size, ANY_BYTES);
}

void *tfidf_alloc_zeroed(size_t count, size_t item_size) {
    return allocate(NULL, count, item_size, ZEROED);
}

void *tfidf_alloc_sparse(size_t size) { return allocate(NULL, 1, size, SPARSE); }

void *tfidf_resize(void *block, size_t count, size_t item_size) {
    return allocate(block, count, item_size, ANY_BYTES);
}

void tfidf_free(void *block) {
    if (!block) return;
    header *head = (header *)block - 1;
    live_allocations--;
    if (head->mapped) unmap(head);
    else free(head);
}

tfidf_status tfidf_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size) {
#ifdef TFIDF_EXACT_GROWTH /* for fuzzing: spare room would hide an overrun */
    size_t grown = wanted;
#else
    size_t grown = MAXIMUM(wanted, *capacity * 2);
#endif
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    if (!(items = tfidf_resize(items, grown, item_size))) return TFIDF_NO_MEMORY;
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return TFIDF_OK;
}
