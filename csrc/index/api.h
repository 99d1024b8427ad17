/* Segments of the inverted index: writing, merging and scanning them. docs/index-format.md gives
 * their bytes, which are untrusted: whatever breaks its rules is TFIDF_DAMAGED.
 *
 * A document is a row of a segment. A set of rows is a bitmap: row r is bit r % 32 of word r / 32,
 * and the spare bits of the last word are 0. */

/* Bytes in memory or in a file. `read` gives whole pages that have passed their checksums (the last
 * may be short). If it fails, the call that needed it returns TFIDF_DAMAGED. */
enum { TFIDF_PAGE = 8192 };
typedef struct {
    uint64_t size;
    const uint8_t *bytes; /* NULL: use `read` */
    bool (*read)(void *handle, uint64_t offset, uint64_t size, uint8_t *into);
    void *handle;
} tfidf_blob;

/* Unsigned numbers of 1, 2, 4 or 8 bytes each. With a width of 0 there are none. */
typedef struct {
    const void *items;
    uint32_t width;
} tfidf_numbers;

/* Where a block of a dictionary has its first key, its entries and their data. */
typedef struct {
    uint64_t key, entries, data;
} tfidf_block;

/* Sorted keys, in blocks. One more tfidf_block follows the last, and says where that ends. */
typedef struct {
    const tfidf_block *blocks;
    uint64_t count;
    const uint8_t *keys; /* padded like tfidf_strings */
} tfidf_dictionary;

typedef enum { TFIDF_TERMS, TFIDF_WORDS, TFIDF_IDS, TFIDF_DICTIONARIES } tfidf_dictionary_kind;

/* What an index keeps of each occurrence. A position is an offset in its field, shifted left by
 * `field_bits`, plus the field's number. */
typedef struct {
    bool positions;
    bool weighted; /* some field counts more than once, so a count is not a number of positions */
    uint32_t field_bits;
} tfidf_layout;

/* The length of a row, where its byte among a segment's lengths cannot hold it. */
typedef struct {
    uint32_t row, length;
} tfidf_long_row;

/* A segment, as one state of the index sees it. It borrows everything. */
typedef struct {
    tfidf_blob blob;
    tfidf_dictionary dictionaries[TFIDF_DICTIONARIES];
    tfidf_layout layout;
    uint64_t rows;
    tfidf_numbers lengths, largest_counts; /* by row; the second only if the weighting reads them */
    const tfidf_long_row *long_rows;       /* rising. Read all three through index/weights.h */
    uint64_t long_row_count;
    double own_mean_length;                /* of all its rows */
    const uint32_t *live;                  /* NULL: every row */

    /* The rest is for searching only. */
    uint32_t live_stamp;   /* above 0, and unique to this set of live rows */
    uint64_t stamp;        /* unique to the blob, with these norms and this mean length */
    double mean_length;    /* for impacts: without norms, it need only be near the index's */
    const double *norms;   /* by row; NULL unless the weighting has a norm */
    tfidf_numbers numbers; /* by row, to be reported with hits; none: the rows themselves */
    int64_t first_number;  /* is added to each */
} tfidf_segment;

/* The sections that a segment holds in memory: its dictionaries' first, and then these. */
enum { TFIDF_LENGTHS = 3, TFIDF_LONG_ROWS, TFIDF_LARGEST_COUNTS, TFIDF_HELD_SECTIONS };
/* Checks those sections, given the offset and size of each in `held`, and points the segment to
 * them. Its rows are set, and TFIDF_PADDING bytes must follow each section. */
tfidf_status tfidf_segment_hold(tfidf_segment *segment, const uint8_t *held, uint64_t held_size,
                                const uint64_t *sections);
/* Gives the size of each of some rows (NULL: the first `count`). */
void tfidf_segment_sizes(const tfidf_segment *segment, const uint32_t *rows, uint64_t count,
                         tfidf_document *sizes);

/* Writes a dictionary, or a range of one. After a failure it can only be freed. */
typedef struct tfidf_writer tfidf_writer;
tfidf_writer *tfidf_writer_new(tfidf_layout layout);
void tfidf_writer_free(tfidf_writer *writer);

/* What has been written. The blocks count from the start of each array, and have no last one. */
typedef struct {
    const tfidf_block *blocks;
    uint64_t count;
    const uint8_t *keys, *entries, *data;
    tfidf_block sizes;
    tfidf_strings dropped; /* the terms that a merge found no live row for */
} tfidf_written;
tfidf_written tfidf_writer_contents(const tfidf_writer *writer);

/* Writes the postings of a listing that has `fields` rows for each document, and gives each
 * document's size, added to `sizes`. `weights` says how many times each field counts. */
tfidf_status tfidf_write_postings(tfidf_writer *writer, tfidf_counted listing,
                                  const uint32_t *weights, uint32_t fields, tfidf_document *sizes);
/* Writes distinct words with their stems. */
tfidf_status tfidf_write_words(tfidf_writer *writer, const tfidf_strings *words,
                               const tfidf_strings *stems);

/* Lets the writer choose tight bounds for its blocks. It borrows the new segment's lengths. */
void tfidf_writer_rank_by(tfidf_writer *writer, const tfidf_weighting *weighting,
                          tfidf_numbers lengths, double mean_length);

/* Fills `new_rows` (one for each row of each segment, end to end) for tfidf_merge_postings. */
void tfidf_renumber(const tfidf_segment *segments, uint64_t count, uint32_t *new_rows);
/* These write one range of the merged dictionary: from bounds[range] up to the next, if any. The
 * first leaves out deleted rows (`new_rows` is NULL if there are none), and the second the words
 * whose stem is `dropped` (NULL: none). */
tfidf_status tfidf_merge_postings(tfidf_writer *writer, const tfidf_segment *segments,
                                  uint64_t count, const tfidf_strings *bounds, uint64_t range,
                                  const uint32_t *new_rows);
tfidf_status tfidf_merge_words(tfidf_writer *writer, const tfidf_segment *segments, uint64_t count,
                               const tfidf_strings *bounds, uint64_t range,
                               const tfidf_table *dropped);

/* Serves one of the scans below, each of which says what it fills. They pass over weightless terms. */
typedef struct tfidf_scan tfidf_scan;
tfidf_scan *tfidf_scan_new(void);
void tfidf_scan_free(tfidf_scan *scan);

typedef struct {
    tfidf_strings keys, stems;
    const uint64_t *numbers;
    const tfidf_entry *entries;
} tfidf_scanned;
tfidf_scanned tfidf_scan_contents(const tfidf_scan *scan);

/* `keys`: the terms that a live row has, and `numbers`: how many do. */
tfidf_status tfidf_scan_terms(tfidf_scan *scan, const tfidf_segment *segments, uint64_t count);
/* `keys`: all those of a dictionary, with `stems` if they are words. */
tfidf_status tfidf_scan_keys(tfidf_scan *scan, const tfidf_segment *segment,
                             tfidf_dictionary_kind kind);
/* `entries`: the terms, numbered as tfidf_scan_keys lists them, of the `count` rows from `first` on,
 * deleted or not; and `numbers`: where each row's start, and where the last one's end. */
tfidf_status tfidf_scan_rows(tfidf_scan *scan, const tfidf_segment *segment, uint32_t first,
                             uint32_t count);
/* `stems`: the saved stem of each word, or an empty one. Sorted words are found sooner. */
tfidf_status tfidf_scan_stems(tfidf_scan *scan, const tfidf_segment *segment,
                              const tfidf_strings *words);

/* For each key, adds how many live rows have it to `df`, and puts the last of them in `rows`,
 * unless that is NULL. */
tfidf_status tfidf_find_keys(const tfidf_segment *segment, tfidf_dictionary_kind kind,
                             const tfidf_strings *keys, uint64_t *df, uint32_t *rows);
