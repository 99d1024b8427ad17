/* Similarity joins: for each left row, the right rows whose score with it is high enough.
 *
 * A score comes from a dot product and two squared lengths, each summed in order of column. So it
 * depends on the two rows alone. */

/* All but the cosine compare sets: every value is 1, so a squared length is a size. */
typedef enum {
    TFIDF_MEASURE_COSINE,
    TFIDF_MEASURE_JACCARD,
    TFIDF_MEASURE_CONTAINMENT,     /* the share of the smaller row that the other has */
    TFIDF_MEASURE_LEFT_CONTAINMENT /* the share of the left row */
} tfidf_measure;

/* A CSR matrix. Each row's columns rise. */
typedef struct {
    const int64_t *starts;
    const int32_t *columns;
    const double *values;
    const double *squares; /* each row's squared length, with any terms that were left out */
    uint64_t count;
} tfidf_rows;

/* ---- Preparing rows. Functions with `begin` and `end` work on those rows only. ---- */

enum {
    TFIDF_ROWS_UNSORTED = 1, /* a column is out of order, or repeated */
    TFIDF_ROWS_EXTREME = 2   /* a row is not finite, or too large or small to be squared */
};
/* Writes the squared lengths, and returns the faults found. */
uint32_t tfidf_rows_measure(const tfidf_rows *rows, uint64_t begin, uint64_t end, double *squares);
/* Adds 1 to df[column] for each entry. */
void tfidf_rows_frequencies(const tfidf_rows *rows, uint64_t begin, uint64_t end, uint32_t *df);
/* Gives each (key, column) a column of its own, so that rows of different keys share none.
 * `order` lists the rows, equal keys together. Updates *width. */
tfidf_status tfidf_rows_separate(const tfidf_rows *rows, const int64_t *keys, const int64_t *order,
                                 int32_t *columns, uint64_t *width);

/* Non-empty rows are equivalent if no other row can tell them apart: they have one length and the
 * same entries, leaving aside columns whose rank is TFIDF_ABSENT (none, if `ranks` is NULL).
 * A row that can have no equivalent hashes to 0. */
void tfidf_rows_hash(const tfidf_rows *rows, const uint32_t *ranks, uint64_t seed, uint64_t begin,
                     uint64_t end, uint64_t *hashes);
/* Chains equivalent rows through `next`, which ends in TFIDF_ABSENT, in rising order of row or else
 * falling. `heads` gets the start of each row's chain. */
tfidf_status tfidf_rows_chain(const tfidf_rows *rows, const uint32_t *ranks, const uint64_t *hashes,
                              bool rising, uint32_t *heads, uint32_t *next);
/* Keys that sort together the rows whose best matches are likely to be the same. */
tfidf_status tfidf_rows_locality(const tfidf_rows *rows, const uint32_t *ranks, uint64_t begin,
                                 uint64_t end, uint64_t *keys);
/* Scores given pairs: left row lefts[i] with right row rights[i]. If the two sides are one object,
 * a row and itself share all their terms. */
void tfidf_rows_score(const tfidf_rows *left, const tfidf_rows *right, tfidf_measure measure,
                      const uint32_t *lefts, const uint32_t *rights, uint64_t count,
                      double *scores);

/* ---- Screening texts: linking those that may reach a Jaccard threshold. See screen.h ---- */

enum { TFIDF_SCREEN_PARTS = 256, TFIDF_SCREEN_SLOTS = 131072 };

typedef struct {
    double threshold; /* above 0 */
    uint64_t seed;
    uint32_t hash_mask;       /* all ones, unless a test wants hashes to collide */
    uint32_t signature_words; /* a power of two, from 2 */
    const uint8_t *frequencies; /* by slot: a guess at how common its terms are, below 127 */
    uint32_t *sizes, *lengths;   /* by row, as are the rest: its distinct terms, and its bytes */
    uint64_t *signatures; /* the first word of each has the others folded into it */
    uint32_t *labels; /* as tfidf_group_components has them */
} tfidf_screen;

/* One thread's sketches. With `tallies` it only adds each row's distinct terms to those, by slot. */
typedef struct tfidf_sketcher tfidf_sketcher;
tfidf_sketcher *tfidf_sketcher_new(const tfidf_screen *screen, uint32_t *tallies);
void tfidf_sketcher_free(tfidf_sketcher *sketcher);
/* As tfidf_counter_add, for the rows from `first` on. The counter only lends its analyzer. */
tfidf_status tfidf_sketcher_add(tfidf_sketcher *sketcher, tfidf_counter *counter, uint64_t first,
                                const char *texts, uint64_t size, uint8_t separator, uint64_t count);
/* Counts one part's postings, and copies them unless `out` is NULL. */
uint64_t tfidf_sketcher_postings(const tfidf_sketcher *sketcher, uint32_t part, uint64_t *out);
/* Links the rows of one part's postings, of all sketchers and sorted. Threads may take a part each.
 * A posting that would take more than `most_tests` links its rows untested. */
tfidf_status tfidf_screen_sift(const tfidf_screen *screen, uint64_t *postings, uint64_t count,
                               uint64_t most_tests);

/* ---- The index of the right rows ---- */

/* What a side's values are divided by, so that a dot product is at most 1 and bounds the score. */
typedef enum { TFIDF_BY_LENGTH, TFIDF_BY_SIZE, TFIDF_BY_ONE } tfidf_divisor;

/* Sets that can reach a Jaccard threshold only with the rows from firsts[row] up to ends[row]. */
typedef struct {
    const uint32_t *firsts, *ends; /* NULL if rows are not kept apart so */
    const uint64_t *folded;        /* each row's signature from the screen, folded to a word */
    uint64_t indexed;              /* the rows from here on are not in the lists */
} tfidf_components;

typedef struct tfidf_join tfidf_join;

/* A join borrows all this until it is freed. */
typedef struct {
    tfidf_rows left, right;
    tfidf_measure measure;
    tfidf_divisor left_divisor, right_divisor;
    const tfidf_join *also; /* NULL, or the same rows by other divisors: a pair is in either */
    uint64_t width;
    const uint32_t *ranks; /* by column: 0 for the rarest term; TFIDF_ABSENT if no pair shares it */
    uint64_t terms;        /* how many columns have a rank */
    const float *scales;   /* by rank: a positive guess at the term's usual weight; see NEED_ONE */
    const uint32_t *heads, *next; /* chains of right rows; only their heads are indexed */
    tfidf_components components;
    double threshold;
    /* The most that a query spends on prefix lists, as a share of what its full lists would cost.
     * With 0, only full lists are built, and with infinity only prefix lists. */
    double prefix_budget;
    const int64_t *bounds; /* range p is the right rows from bounds[p] up to bounds[p + 1] */
    uint64_t ranges;
} tfidf_join_plan;

tfidf_join *tfidf_join_new(const tfidf_join_plan *plan);
void tfidf_join_free(tfidf_join *join);
/* The steps of building, in order. Those that take a range run once for each, on any threads. */
tfidf_status tfidf_join_count(tfidf_join *join, uint64_t range);
tfidf_status tfidf_join_allocate(tfidf_join *join);
tfidf_status tfidf_join_fill(tfidf_join *join, uint64_t range);
tfidf_status tfidf_join_sort(tfidf_join *join, uint64_t range);
tfidf_status tfidf_join_pack(tfidf_join *join, uint64_t range);

/* ---- Searching ---- */

/* Which right rows a query may find. */
typedef enum {
    TFIDF_SCOPE_ALL,             /* needs rising chains, as do the others unless they say so */
    TFIDF_SCOPE_LATER,           /* rows after the query; needs falling chains */
    TFIDF_SCOPE_REPRESENTATIVES, /* earlier heads that may be centers; see tfidf_standing */
    TFIDF_SCOPE_UNLINKED,        /* later heads whose labels lead to another root */
    TFIDF_SCOPE_WILLING          /* rows that prefer the query to the one they hold */
} tfidf_scope_kind;

/* Whether a row is the center of its group. A search notes what it can already tell, so that those
 * beside it pass over most of a crowd. */
typedef enum { TFIDF_UNPLACED, TFIDF_CENTER, TFIDF_MEMBER } tfidf_standing;

/* By right row, the best left row to have proposed to it and its score (0 for none). */
typedef struct {
    uint32_t *rows;
    double *scores;
} tfidf_suitors;

typedef struct {
    tfidf_scope_kind kind;
    const uint32_t *labels;
    uint8_t *standings;
    tfidf_suitors suitors;
    uint64_t most_work, most_found; /* a search ends with the query that passes either */
} tfidf_join_scope;

/* Valid until the searcher's next search. */
typedef struct {
    const uint32_t *rows; /* query by query, best first */
    const double *scores;
    uint64_t found, queries_done;
    uint64_t work; /* roughly, in CPU cycles */
} tfidf_join_result;

/* One thread's scratch space. The join must outlive it. */
typedef struct tfidf_joiner tfidf_joiner;
tfidf_joiner *tfidf_joiner_new(const tfidf_join *join);
void tfidf_joiner_free(tfidf_joiner *joiner);
/* Finds the best limits[i] > 0 right rows of the left row queries[i], and counts them. */
tfidf_status tfidf_joiner_search(tfidf_joiner *joiner, const tfidf_join_scope *scope,
                                 const uint32_t *queries, const uint32_t *limits, uint64_t count,
                                 uint32_t *counts, tfidf_join_result *result);

/* ---- Using pairs ---- */

/* Merges the components of each pair. Labels lead, through ever earlier rows, to a root. Threads
 * may share them. */
void tfidf_group_components(uint32_t *labels, const uint32_t *left, const uint32_t *right,
                            uint64_t count);
/* Labels each row with its root. */
void tfidf_group_flatten(uint32_t *labels, uint64_t rows);
/* Labels each left row with the first of its right rows that is still its own label. */
void tfidf_group_centers(uint32_t *labels, const uint32_t *left, const uint32_t *right,
                         uint64_t count);
/* Takes proposals, best first: a left row that is not `engaged` displaces a worse suitor. */
void tfidf_suitors_propose(const tfidf_suitors *suitors, bool *engaged, const uint32_t *left,
                           const uint32_t *right, const double *scores, uint64_t count);

/* Pair i is of the rows sides[0][i] and sides[1][i], both below `rows`. What is given "by side" has
 * `count` values for the first side, then as many for the second. */
typedef struct {
    const uint32_t *sides[2];
    uint64_t count, rows;
} tfidf_contest;

/* Gives, by side, how far each pair's score is above 0 and that of its row's best other pair. */
tfidf_status tfidf_contest_leads(const tfidf_contest *pairs, const double *scores, double *leads);
/* One round of belief propagation for a matching in which a pair weighs `prior` times its odds.
 * A row's further partners weigh repeats[side] times that, from 0 to 1. `room` starts at 1, and
 * carries, by side, how free each pair's row is of its other pairs. Gives each pair's chance, and
 * each row's sum of those. */
void tfidf_contest_play(const tfidf_contest *pairs, const double *odds, double prior,
                         const double *repeats, double *room, double *chances, double *totals);
