/* Exact top-k search over the segments of an index. */

/* What searches have decoded, shared by threads. It is full past `limit` bytes. */
typedef struct tfidf_cache tfidf_cache;
tfidf_cache *tfidf_cache_new(uint64_t limit, uint64_t seed);
void tfidf_cache_free(tfidf_cache *cache);
/* Where it keeps the number of bytes that it holds. */
const uint64_t *tfidf_cache_size(const tfidf_cache *cache);

/* One state of the index, with the statistics that it scores by. */
typedef struct {
    tfidf_weighting weighting;
    const tfidf_segment *segments; /* oldest first */
    uint64_t segment_count;
    uint64_t documents;
    double mean_length;
    const tfidf_table *corpus_terms; /* with corpus_df; NULL: count the segments' live rows */
    const uint64_t *corpus_df;
    tfidf_cache *cache;
    uint64_t stamp; /* unique to this state, and unlike any segment's */
} tfidf_snapshot;

/* Adds to `norms`, by segment and row, each row's squared weights (l2) or their magnitudes (l1). */
tfidf_status tfidf_norms(const tfidf_snapshot *snapshot, double *const *norms);

/* Hits, best first within each query. */
typedef struct {
    uint64_t count;
    const double *scores;
    const uint32_t *segments, *rows;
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
 * is NULL, or has for each segment the live rows that may be hits. TFIDF_ASKING says that the cache
 * is full: call `again` with a new one, and it goes on with the next query. */
tfidf_status tfidf_search(tfidf_searcher *searcher, const tfidf_snapshot *snapshot,
                          tfidf_counted queries, tfidf_counted required, uint64_t k,
                          double min_score, uint32_t *const *allowed, bool again);

/* What one term of a query adds to one document's score. */
typedef struct {
    uint64_t count, df;
    double tf, idf, share;
} tfidf_share;
