/* Terms to counts: each thread's counter, the rows that it gives, and sorted vocabularies. */

typedef struct tfidf_counter tfidf_counter;

typedef enum {
    TFIDF_KEEP_ROWS = 1,
    TFIDF_KEEP_DF = 2,
    TFIDF_KEEP_TOTALS = 4,
    TFIDF_LIST = 8,       /* instead of counting, list every occurrence in order */
    TFIDF_LIST_PLACES = 16, /* and where it stands in its text, in characters */
    /* and its position. Stop words are then listed too, as weightless terms: after U+10FFFF */
    TFIDF_LIST_POSITIONS = 32,
    TFIDF_KEEP_STEMS = 64 /* the memos hold just the words that were stemmed since the start */
} tfidf_counter_option;

tfidf_counter *tfidf_counter_new(const tfidf_rules *rules, uint64_t seed);
void tfidf_counter_free(tfidf_counter *counter);
tfidf_memos *tfidf_counter_memos(tfidf_counter *counter);

/* Forgets all texts. With a `known` table, which is borrowed until the next start, terms have its
 * ids and the others leave only their mark on the document's length and largest count. Without,
 * the counter numbers terms as they come. */
tfidf_status tfidf_counter_start(tfidf_counter *counter, const tfidf_table *known, int options);

/* Adds a row for each of `count` UTF-8 texts, which have `separator` between them. The call is to
 * be repeated after TFIDF_ASKING, and did nothing after TFIDF_STRAY_SEPARATOR. After any other
 * failure the counter can only be freed. */
tfidf_status tfidf_counter_add(tfidf_counter *counter, const char *texts, uint64_t size,
                               uint8_t separator, uint64_t count);

/* The first frees what only adding needs, and the second all but the rows. */
void tfidf_counter_stop_adding(tfidf_counter *counter);
void tfidf_counter_finish(tfidf_counter *counter);

typedef struct {
    uint32_t term, count;
} tfidf_entry;

/* A counter's contents, valid until it changes. */
typedef struct {
    tfidf_strings terms; /* its own: not the known ones */
    uint64_t rows, total_length;
    const uint64_t *row_starts; /* rows + 1 */
    const tfidf_document *documents;
    const tfidf_entry *entries;  /* when counting: each row's, in no order */
    const uint32_t *occurrences; /* when listing: term ids */
    const uint32_t *places;      /* and a start and an end for each */
    const uint32_t *positions;   /* NULL if each occurrence's is its number in its row */
} tfidf_counted;

tfidf_counted tfidf_counter_contents(const tfidf_counter *counter);

/* Gives df, and totals if kept, of the terms with these ids (NULL: the first `count`). */
void tfidf_counter_statistics(const tfidf_counter *counter, const uint32_t *ids, uint64_t count,
                              uint64_t *df, uint64_t *totals);

typedef enum { TFIDF_FLOAT64, TFIDF_FLOAT32, TFIDF_UINT32, TFIDF_INT64 } tfidf_value_type;

/* How rows are written. Without a weighting, values are counts. */
typedef struct {
    const tfidf_weighting *weighting;
    const double *idf; /* by column, or NULL for 1 */
    double mean_length;
    tfidf_value_type type;
} tfidf_row_format;

/* `column_of` maps term ids to columns, or is NULL for the ids themselves. -1 leaves a term out,
 * and -2 - column negates its count. Terms that share a column stay separate entries. These
 * two only read the counter, so threads may share it. */
uint64_t tfidf_counter_row_entries(const tfidf_counter *counter, uint64_t first, uint64_t rows,
                                   const int32_t *column_of);

/* Writes rows into a CSR matrix, in column order, from its row `out_row` and entry `out_entry`. */
tfidf_status tfidf_counter_write_rows(const tfidf_counter *counter, uint64_t first, uint64_t rows,
                                      const int32_t *column_of, const tfidf_row_format *format,
                                      uint64_t out_row, uint64_t out_entry, int64_t *row_starts,
                                      int32_t *columns, void *values);

/* A counter, started with `known` and TFIDF_KEEP_ROWS, and room for one row. */
typedef struct {
    tfidf_counter *counter;
    const tfidf_table *known;
    const tfidf_row_format *format;
    uint64_t room; /* in entries */
    int32_t *row_starts, *columns;
    void *values;
} tfidf_lone_row;

/* Starts, adds and writes in one call. Returns the number of entries, and writes none if they do
 * not fit, or else minus a status. After TFIDF_ASKING, the same call is to be repeated. */
int64_t tfidf_lone_row_write(const tfidf_lone_row *row, const char *text, uint64_t size);

/* Says that the entries of some rows will not be read again. Threads may write others meanwhile. */
void tfidf_counter_discard_rows(tfidf_counter *counter, uint64_t first, uint64_t rows);

/* Fills `order` with the strings' numbers in code-point order. */
tfidf_status tfidf_strings_sort(const tfidf_strings *strings, uint32_t *order);
bool tfidf_strings_ascend(const tfidf_strings *strings);

/* Copying the chosen strings takes two calls: one for the offsets, which end in the size, then one
 * for the bytes, with room for TFIDF_PADDING more. */
void tfidf_strings_take_offsets(const tfidf_strings *strings, const uint32_t *chosen,
                                uint64_t count, uint64_t *offsets);
void tfidf_strings_take_bytes(const tfidf_strings *strings, const uint32_t *chosen, uint64_t count,
                              uint8_t *bytes);

/* Copies the strings, each followed by NUL, with room for TFIDF_PADDING more. Returns the size. */
uint64_t tfidf_strings_end_with_nul(const tfidf_strings *strings, uint8_t *bytes);

/* column_of[ids[i]] = columns[places[i]], where a NULL map leaves a number as it is. */
void tfidf_columns_by_id(const uint32_t *ids, const int32_t *places, const int32_t *columns,
                         uint64_t count, int32_t *column_of);

/* Sorted, distinct terms to be merged with others. `places` receives each one's in the union. */
typedef struct {
    tfidf_strings terms;
    const uint64_t *df, *totals;
    int32_t *places;
} tfidf_vocabulary;

typedef struct {
    uint32_t list, id;
} tfidf_origin;

typedef struct {
    uint64_t terms, bytes;
} tfidf_extent;

/* Merging `count` lists takes three steps. The first cuts them into ranges, no more than the
 * largest has terms. It fills ranges + 1 rows of `cuts` with where each list's share starts. */
void tfidf_merge_cut(const tfidf_vocabulary *lists, uint64_t count, uint64_t ranges, uint64_t *cuts);
/* The others take a range, by its row of `cuts`, and threads may take one each. The second finds
 * where each distinct term comes from, and how much room they need. */
tfidf_status tfidf_merge_rank(const tfidf_vocabulary *lists, uint64_t count, const uint64_t *cuts,
                              tfidf_origin *origins, tfidf_extent *extent);
/* The third writes them into the union, from bounds[0] to bounds[1]. `totals` may be NULL. */
void tfidf_merge_write(const tfidf_vocabulary *lists, uint64_t count, const uint64_t *cuts,
                       const tfidf_origin *origins, const tfidf_extent *bounds, uint8_t *bytes,
                       uint64_t *offsets, uint64_t *df, uint64_t *totals);

/* MurmurHash3 (x86, 32 bits, seed 0) of each string: the hash of scikit-learn's hashing trick. */
void tfidf_strings_murmur3(const tfidf_strings *strings, int32_t *hashes);

/* Each string's column by that trick, as `column_of` takes it. False if some may hold a surrogate. */
bool tfidf_hashed_columns(const tfidf_strings *strings, uint32_t width, bool alternate_sign,
                          int32_t *columns);
