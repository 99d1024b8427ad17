/* What every folder shares: statuses, memory, the CPU path and the string table. */

typedef enum {
    TFIDF_OK = 0,
    TFIDF_NO_MEMORY,
    TFIDF_TOO_LARGE, /* past a stated limit */
    TFIDF_DAMAGED,   /* stored data that breaks its format's rules */
    TFIDF_ASKING,    /* the analyzer has questions: answer them and repeat the call */
    TFIDF_STRAY_SEPARATOR, /* a text holds the byte that was chosen to separate the texts */
    TFIDF_TOO_DEEP,        /* a query is past one of its limits */
    TFIDF_TOO_MANY_CLAUSES
} tfidf_status;

enum { TFIDF_LARGE_BLOCK = 1048576 }; /* bytes: from here on, a block lies on huge pages */

/* Room for count items, or NULL; the product is checked. */
void *tfidf_alloc(size_t count, size_t item_size);
/* Frees any block that the core handed out. */
void tfidf_free(void *block);

/* For tests: makes the n-th allocation from now fail (0: none), and returns how many were still to
 * go of the previous setting. */
int64_t tfidf_fail_allocation(int64_t n);
int64_t tfidf_live_allocations(void);

/* Chooses the vector kernels, if wanted and the CPU has them. Returns whether they are in use. */
bool tfidf_use_vectors(bool wanted);

/* Strings end to end: string i is bytes[offsets[i]] to bytes[offsets[i + 1]]. They are UTF-8, so
 * never hold a byte above 0xF7, and TFIDF_PADDING readable bytes follow the last. */
enum { TFIDF_PADDING = 64 };
typedef struct {
    const uint8_t *bytes;
    const uint64_t *offsets;
    uint64_t count;
} tfidf_strings;

/* A hash table that numbers distinct strings from 0, in order of arrival. Any number of threads
 * may look strings up while none adds. The seed should be unpredictable. */
typedef struct tfidf_table tfidf_table;
enum { TFIDF_ABSENT = -1 }; /* as a uint32_t id */

tfidf_table *tfidf_table_new(uint64_t seed);
void tfidf_table_free(tfidf_table *table);
/* Adds the strings that are new, and gives the id of each. */
tfidf_status tfidf_table_add(tfidf_table *table, const tfidf_strings *strings, uint32_t *ids);
/* Gives the id of each string, or TFIDF_ABSENT. */
void tfidf_table_find(const tfidf_table *table, const tfidf_strings *strings, uint32_t *ids);
/* The strings in id order, valid until the next addition. */
tfidf_strings tfidf_table_strings(const tfidf_table *table);
