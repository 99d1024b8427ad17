/* The inverted index: immutable segments of counts, and exact top-k search over them.
 *
 * A document is a row of a segment. A set of rows is a bitmap: row r is bit r % 32 of word r / 32,
 * and the spare bits of the last word are 0. */

/* Postings by term. The caller owns every array; docs/index-format.md gives their rules. */
enum { TFIDF_LARGE_COUNT = 255 };
typedef struct {
    tfidf_strings terms; /* in byte order */
    uint64_t *starts;    /* term t has the postings from starts[t] to starts[t + 1] */
    uint32_t *rows;      /* by posting; they rise within a term */
    uint8_t *counts;     /* by posting; TFIDF_LARGE_COUNT stands for that or more */
    uint64_t large;      /* how many postings hold TFIDF_LARGE_COUNT */
    uint64_t *large_postings; /* which, rising */
    uint32_t *large_counts;   /* and their real counts */
    uint64_t documents;
    const tfidf_document *sizes; /* by row */
} tfidf_segment;

/* Fills the postings of the terms from `first` to `end`, given the segment's other fields and its
 * documents as CSR of exact counts, with rising columns. Threads may each fill a range. */
tfidf_status tfidf_segment_invert(tfidf_segment *segment, const int64_t *row_starts,
                                  const int32_t *columns, const uint32_t *exact, uint32_t first,
                                  uint32_t end);
/* After that, fills the list of large counts, if there are any. */
void tfidf_segment_list_large(tfidf_segment *segment, const int64_t *row_starts,
                              const int32_t *columns, const uint32_t *exact);
/* Gives each row's terms, rising. `row_starts` has documents + 1 items. */
void tfidf_segment_terms_by_row(const tfidf_segment *segment, int64_t *row_starts,
                                int32_t *columns);
/* Gives a number for each term, with which the terms are searched. */
void tfidf_segment_prefixes(const tfidf_segment *segment, uint64_t *prefixes);
/* Gives the term that each string is, or -1. */
void tfidf_segment_find(const tfidf_segment *segment, const uint64_t *prefixes,
                        const tfidf_strings *strings, int32_t *terms);
/* The count of each of some terms in one row; 0 where the row lacks it or the term is -1. */
void tfidf_segment_counts(const tfidf_segment *segment, uint32_t row, const int32_t *terms,
                          uint64_t count, uint32_t *counts);
/* How many `live` rows (NULL: all) hold each of some terms; 0 where the term is -1. */
void tfidf_segment_df(const tfidf_segment *segment, const uint32_t *live, const int32_t *terms,
                      uint64_t count, uint64_t *df);
/* Each row's sum of squared weights (l2) or of their magnitudes (l1). `idf` is by term. */
void tfidf_segment_norms(const tfidf_segment *segment, const tfidf_weighting *weighting,
                         const double *idf, double mean_length, double *norms);
/* Checks stored arrays of the stated lengths, with `postings` rows and counts and well-formed
 * `terms`. Every other function is safe on a segment that passes. */
tfidf_status tfidf_segment_check(const tfidf_segment *segment, uint64_t postings);

/* What searches have worked out about a segment's terms, at one mean length and one set of norms.
 * Threads share it, and fill it in as they need it. */
typedef struct tfidf_profiles tfidf_profiles;
tfidf_profiles *tfidf_profiles_new(uint64_t terms, double mean_length);
void tfidf_profiles_free(tfidf_profiles *profiles);

/* A segment as one state of the index sees it. */
typedef struct {
    const tfidf_segment *segment;
    const uint32_t *live; /* NULL: every row */
    /* The rest is for searching only. */
    uint32_t stamp;           /* above 0, and unique among the segment's sets of live rows */
    const uint64_t *prefixes; /* of the segment's terms */
    const int64_t *numbers;   /* by row, to be reported with hits; NULL: they count up */
    int64_t first_number;     /* from this */
    const double *norms;      /* by row; NULL unless the weighting has a norm */
    tfidf_profiles *profiles; /* without norms, they may be of a nearby mean length */
} tfidf_part;

/* Joins the live rows of some parts, in order, and drops the terms that none of them has.
 * `merged` has room for all their terms, `term_bytes` too, and for exactly the live postings;
 * its terms and `large` are set here. */
tfidf_status tfidf_segment_merge(const tfidf_part *parts, uint64_t count, tfidf_segment *merged,
                                 uint8_t *term_bytes, uint64_t *term_offsets);

/* One state of the index, with the statistics that it scores by. */
typedef struct {
    tfidf_weighting weighting;
    const tfidf_part *parts; /* oldest first */
    uint64_t part_count;
    uint64_t documents;
    double mean_length;
    const tfidf_table *corpus_terms; /* with corpus_df; NULL: count the live rows of the parts */
    const uint64_t *corpus_df;
} tfidf_snapshot;

/* Hits, best first within each query. */
typedef struct {
    uint64_t count;
    const double *scores;
    const uint32_t *parts, *rows;
    const int64_t *numbers;
    const uint64_t *per_query;
} tfidf_hits;

/* One thread's working memory, good for any index. */
typedef struct tfidf_searcher tfidf_searcher;
tfidf_searcher *tfidf_searcher_new(void);
void tfidf_searcher_free(tfidf_searcher *searcher);
/* Where each search leaves its hits, which last until the next. */
const tfidf_hits *tfidf_searcher_hits(const tfidf_searcher *searcher);

/* Finds the best k > 0 for each row of `queries`, of which it reads `terms`, `rows`, `row_starts`
 * and `entries`. If `required` has rows, a hit has every term of the query's row there. `allowed`
 * is NULL, or has for each part the live rows that may be hits. */
tfidf_status tfidf_search(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                          tfidf_counted queries, tfidf_counted required, uint64_t k,
                          double min_score, uint32_t *const *allowed);

/* What one term of a query adds to one document's score. */
typedef struct {
    uint64_t count, df;
    double tf, idf, share;
} tfidf_share;

/* Gives the score of one row for the first query, and a share for each term, in byte order. */
tfidf_status tfidf_explain(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                           tfidf_counted queries, uint64_t part, uint32_t row, tfidf_share *shares,
                           double *score);
