/* Texts where they lie, in Python's strings or in Arrow's buffers, to one run of UTF-8. */

typedef enum {
    TFIDF_UTF8,  /* `length` counts bytes, which nobody may have checked */
    TFIDF_UTF32, /* `length` counts code points */
    TFIDF_MISSING
} tfidf_encoding;

typedef struct {
    const void *start;
    uint32_t length;   /* UINT32_MAX for any longer text */
    uint32_t encoding; /* a tfidf_encoding */
} tfidf_source;

/* Gathering takes two calls. The first gives the room that the second needs. The second copies
 * the texts as UTF-8, with `separator` after each, and returns where the last one ends. With
 * `check`, it returns UINT64_MAX if a text is not UTF-8. */
uint64_t tfidf_gather_room(const tfidf_source *sources, uint64_t count);
uint64_t tfidf_gather(const tfidf_source *sources, uint64_t count, uint8_t separator, bool check,
                      uint8_t *out);

/* memcpy, for a caller that must not hold the GIL while the system finds new pages. */
void tfidf_copy(void *to, const void *from, uint64_t size);

/* The structures of Arrow's C data and stream interfaces. */
typedef struct tfidf_arrow_schema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct tfidf_arrow_schema **children, *dictionary;
    void (*release)(struct tfidf_arrow_schema *);
    void *private_data;
} tfidf_arrow_schema;

typedef struct tfidf_arrow_array {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct tfidf_arrow_array **children, *dictionary;
    void (*release)(struct tfidf_arrow_array *);
    void *private_data;
} tfidf_arrow_array;

typedef struct tfidf_arrow_stream {
    int (*get_schema)(struct tfidf_arrow_stream *, tfidf_arrow_schema *);
    int (*get_next)(struct tfidf_arrow_stream *, tfidf_arrow_array *);
    const char *(*get_last_error)(struct tfidf_arrow_stream *);
    void (*release)(struct tfidf_arrow_stream *);
    void *private_data;
} tfidf_arrow_stream;

/* Whether the type is string, large string or string view, or a dictionary of one of those. */
bool tfidf_arrow_holds_text(const tfidf_arrow_schema *schema);

/* Finds `count` texts of such an array, from row `first` on. It returns how many it has found:
 * fewer if the next one's offsets, view or index lead outside the array. */
uint64_t tfidf_arrow_sources(const tfidf_arrow_schema *schema, const tfidf_arrow_array *array,
                             uint64_t first, uint64_t count, tfidf_source *sources);
