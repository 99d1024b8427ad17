/* Merging segments: their sorted vocabularies in step, and each term's postings end to end. */
#include "search/lookup.h"

#define DELETED UINT32_MAX

typedef struct {
    const tfidf_segment *segment;
    uint32_t *new_rows; /* by row; DELETED for those that go */
    size_t term;        /* the next to merge */
    bool has_least;
} source;

static uint32_t renumber(const tfidf_part *part, uint32_t *new_rows, uint32_t next) {
    for (uint32_t row = 0; row < part->segment->documents; row++)
        new_rows[row] = !part->live || has_row(part->live, row) ? next++ : DELETED;
    return next;
}

/* Marks the sources whose next term comes first, and returns one of them; NULL if all are spent. */
static source *mark_least(source *sources, size_t count) {
    source *least = NULL;
    for (source *each = sources; each < sources + count; each++) {
        each->has_least = false;
        if (each->term == each->segment->terms.count) continue;
        int order = !least ? -1
                           : compare_terms(&each->segment->terms, each->term,
                                           &least->segment->terms, least->term);
        if (order < 0) least = each;
        each->has_least = order <= 0;
    }
    return least; /* marks before it are stale */
}

static uint64_t append_postings(tfidf_segment *merged, uint64_t at, const source *from) {
    const tfidf_segment segment = *from->segment;
    const uint32_t *new_rows = from->new_rows;
    uint32_t *restrict rows = merged->rows;
    uint8_t *restrict counts = merged->counts;
    for (uint64_t i = segment.starts[from->term], end = segment.starts[from->term + 1]; i < end;
         i++) {
        uint32_t row = new_rows[segment.rows[i]];
        if (row == DELETED) continue;
        if (UNLIKELY(segment.counts[i] == TFIDF_LARGE_COUNT)) {
            merged->large_postings[merged->large] = at;
            merged->large_counts[merged->large++] = tfidf_large_count(from->segment, i);
        }
        rows[at] = row;
        counts[at++] = segment.counts[i];
    }
    return at;
}

static void merge(source *sources, size_t count, tfidf_segment *merged, uint8_t *term_bytes,
                  uint64_t *term_offsets) {
    size_t terms = 0;
    uint64_t postings = 0;
    merged->large = merged->starts[0] = term_offsets[0] = 0;
    for (source *least; (least = mark_least(sources, count));) {
        const tfidf_strings *spellings = &least->segment->terms;
        const uint64_t *offsets = spellings->offsets + least->term;
        for (source *each = least; each < sources + count; each++) {
            if (!each->has_least) continue;
            postings = append_postings(merged, postings, each);
            each->term++;
        }
        if (postings == merged->starts[terms]) continue;
        size_t length = offsets[1] - offsets[0];
        memcpy(term_bytes + term_offsets[terms], spellings->bytes + offsets[0], length);
        term_offsets[terms + 1] = term_offsets[terms] + length;
        merged->starts[++terms] = postings;
    }
    merged->terms = (tfidf_strings){term_bytes, term_offsets, terms};
}

tfidf_status tfidf_segment_merge(const tfidf_part *parts, uint64_t count, tfidf_segment *merged,
                                 uint8_t *term_bytes, uint64_t *term_offsets) {
    size_t rows = 0;
    for (size_t i = 0; i < count; i++) rows += parts[i].segment->documents;
    source *sources = tfidf_alloc(count, sizeof *sources);
    uint32_t *new_rows = tfidf_alloc(rows, sizeof *new_rows);
    tfidf_status status = sources && new_rows ? TFIDF_OK : TFIDF_NO_MEMORY;
    if (status == TFIDF_OK) {
        uint32_t *unused = new_rows, next = 0;
        for (size_t i = 0; i < count; i++) {
            sources[i] = (source){.segment = parts[i].segment, .new_rows = unused};
            next = renumber(&parts[i], unused, next);
            unused += parts[i].segment->documents;
        }
        merge(sources, count, merged, term_bytes, term_offsets);
        if (merged->terms.count > INT32_MAX) status = TFIDF_TOO_LARGE;
    }
    tfidf_free(sources);
    tfidf_free(new_rows);
    return status;
}
