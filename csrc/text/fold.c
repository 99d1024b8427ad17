/* Source text to clean text.
 *
 * The rule is simple: look each character up in the alphabet, and `put` its letter. One that `put`
 * refuses is unknown, or depends on its neighbours. Most of this file is three shortcuts, each of
 * which writes the words that the rule would, for as long as it safely can:
 *
 *     take_ascii      blocks of ASCII
 *     take_page       blocks of ASCII and one other alphabet, such as Cyrillic or Thai
 *     take_word_rest  the rest of a word or run, with one test a character */
#include "text/blocks.h"
#include "text/steps.h"
#include "text/writer.h"

#define SLICE 65536   /* source bytes folded between checks of the room */
#define MOST_GROWTH 7 /* clean bytes for one letter: a separator and six of its own */

/* Whether a cluster ends before the character at `at`, for certain. */
static inline bool ends_cluster(const tfidf_alphabet *alphabet, const uint8_t *at) {
    uint8_t role = role_at(alphabet, at);
    return (uint8_t)(role - TFIDF_GAP) <= TFIDF_MARK - TFIDF_GAP || role >= TFIDF_UNSPACED;
}

/* Takes the characters that go on with the word in hand and stay `width` bytes long. The width is
 * a constant, so where each is written does not wait for the letter before it. */
ALWAYS_INLINE const uint8_t *take_word_rest(writer *to, const uint8_t *at, const uint8_t *stop,
                                            unsigned width) {
    bool after_mark = false;
    unsigned lead = (2u << width) - 2; /* the top bits of a first byte: 110 or 1110 */
    for (; at < stop && (unsigned)*at >> (7 - width) == lead; at += width, to->out += width) {
        tfidf_letter letter = read_letter(to->alphabet, &(const uint8_t *){at});
        uint8_t role = role_of(letter);
        /* A combining mark has bytes if it is inert alone, so it may follow anything but another.
         * Marks come at random, so the three cases are summed and take no branch. */
        bool mark = role == TFIDF_COMBINING_MARK;
        unsigned goes_on = (role == to->state) + (role == TFIDF_MARK) + (mark > after_mark);
        if (UNLIKELY(goes_on * folded_length(letter) != width)) break;
        memcpy(to->out, &letter, sizeof letter);
        after_mark = mark;
    }
    bool may_not_be_alone = after_mark && !(at < stop && ends_cluster(to->alphabet, at));
    if (may_not_be_alone) at -= width, to->out -= width;
    return at;
}

#if HAS_VECTOR_SCANNER
/* Starting on a page costs about as much as this many bytes by the letter. A script that spans
 * pages never earns that back, so after a few tries it is tried only now and then. */
#define PAGE_COST 16
#define MOST_CREDIT (3 * PAGE_COST)

typedef struct {
    const uint8_t *stop; /* blocks start before here */
    ptrdiff_t credit;    /* bytes that pages have saved lately */
} block_state;

ALWAYS_INLINE block_state block_start(const uint8_t *at, const uint8_t *stop,
                                      const uint8_t *readable, bool tracked) {
    bool usable = tfidf_vectors && !tracked && readable - at > BLOCK_REACH;
    return (block_state){usable ? MINIMUM(stop, readable - BLOCK_REACH) : at, MOST_CREDIT};
}

/* Moves past bytes that blocks have folded. Outside ASCII, their letters have this role. */
ALWAYS_INLINE void move_on(writer *to, const uint8_t **at, size_t folded, uint8_t role) {
    *at += folded, to->out += folded;
    uint8_t last = to->out[-1];
    if (folded) to->state = last >= FIRST_SEPARATOR ? TFIDF_GAP : last < 0x80 ? TFIDF_WORD : role;
}

ALWAYS_INLINE void take_ascii(writer *to, const uint8_t **at, const block_state *blocks) {
    if (*at >= blocks->stop || to->state > TFIDF_WORD) return;
    uint32_t ahead;
    memcpy(&ahead, *at, sizeof ahead);
    if (ahead & 0x80808080u) return; /* a lone space is not worth a block */
    size_t folded = fold_ascii(to->alphabet, *at, (size_t)(blocks->stop - *at), to->out);
    move_on(to, at, folded, TFIDF_WORD);
}

/* How much of some bytes folded by the block is whole characters and whole clusters. */
static inline size_t settled(const tfidf_alphabet *alphabet, const uint8_t *at, size_t folded) {
    while (folded && is_continuation(at[folded])) folded--;
    if (!folded || ends_cluster(alphabet, at + folded)) return folded;
    const uint8_t *last = previous_character(at + folded);
    return role_at(alphabet, last) == TFIDF_COMBINING_MARK ? (size_t)(last - at) : folded;
}

/* Tries the page of the character that was just written. False if that is not worth it. */
ALWAYS_INLINE bool take_page(writer *to, const uint8_t **at, uint32_t code_point,
                             block_state *blocks) {
    uint32_t page = code_point / PAGE_LENGTH;
    if (!page || page >= PAGES || *at >= blocks->stop) return false;
    bool runs = to->state > TFIDF_WORD;
    const uint8_t *run_role = &to->alphabet->pages[page].run_role;
    if (runs && to->state != __atomic_load_n(run_role, __ATOMIC_RELAXED)) return false;
    if (++blocks->credit <= 0) return false;
    size_t most = (size_t)(blocks->stop - *at);
    bool in_word = to->state == TFIDF_WORD;
    size_t folded = runs ? fold_runs(to->alphabet, page, *at, most, to->out)
                         : fold_page(to->alphabet, page, *at, most, to->out, in_word);
    move_on(to, at, settled(to->alphabet, *at, folded), runs ? to->state : TFIDF_WORD);
    blocks->credit = MINIMUM(blocks->credit + (ptrdiff_t)folded - PAGE_COST, MOST_CREDIT);
    return true;
}
#else
typedef const void *block_state;
#define block_start(at, stop, readable, tracked) (readable)
#define take_ascii(to, at, blocks) (void)(blocks)
#define take_page(to, at, code_point, blocks) false
#endif

ALWAYS_INLINE void track_letter(writer *to, tfidf_letter letter, const uint8_t *written,
                                tfidf_span origin) {
    track(to->clean, written, to->out, origin);
    if (role_of(letter) == TFIDF_VANISHES && folded_length(letter) && inside_word(to->state))
        to->clean->origins.items[to->out - 1 - to->clean->text.items].end = origin.end;
}

/* Folds from `at` until `stop` or a character that takes a question, and returns where that is.
 * Shortcuts record no origins, so `tracked` text takes none. */
ALWAYS_INLINE const uint8_t *fold_letters(writer *shared, const uint8_t *source, const uint8_t *at,
                                          const uint8_t *stop, const uint8_t *readable,
                                          bool tracked) {
    writer to = *shared; /* a copy can stay in registers */
    block_state blocks = block_start(at, stop, readable, tracked);
    uint8_t first_bytes = 0;
    while (at < stop) {
        take_ascii(&to, &at, &blocks);
        if (at == stop) break;

        const uint8_t *next = at, *written = to.out;
        first_bytes |= *at;
        uint32_t code_point = read_code_point(&next);
        tfidf_letter letter = letter_of(to.alphabet, code_point);
        if (UNLIKELY(!put(&to, letter))) break;
        tfidf_span origin = {(uint32_t)(at - source), (uint32_t)(next - source)};
        size_t width = (size_t)(next - at);
        at = next;

        if (tracked) track_letter(&to, letter, written, origin);
        else if (take_page(&to, &at, code_point, &blocks) || !inside_word(to.state)) continue;
        else if (width == 2) at = take_word_rest(&to, at, stop, 2);
        else if (width == 3) at = take_word_rest(&to, at, stop, 3);
    }
    *shared = to;
    to.clean->has_non_ascii |= first_bytes >= 0x80;
    return at;
}

/* Asks about the character at *at, and reads on to gather the text's other questions. */
static tfidf_status pass_unknown(writer *to, tfidf_memos *memos, const uint8_t **at) {
    const uint8_t *answer;
    size_t size, length = character_length(**at);
    TRY(tfidf_ask(memos, TFIDF_ASK_CHARACTER, *at, length, &answer, &size));
    memos->asking = true;
    to->state = TFIDF_GAP;
    *at += length;
    return TFIDF_OK;
}

/* Writes the one of a character's two forms that its neighbours call for. */
static const uint8_t *put_form(tfidf_work *work, writer *to, const uint8_t *start,
                               const uint8_t *at, const uint8_t *end) {
    const uint8_t *next = at;
    tfidf_letter forms = read_letter(to->alphabet, &next);
    const uint8_t *form = (const uint8_t *)&forms, *written = to->out;
    if (tfidf_is_final(work, start, at, end)) form += character_length(*form);
    put(to, read_letter(to->alphabet, &form));
    tfidf_span origin = {(uint32_t)(at - start), (uint32_t)(next - start)};
    if (to->clean->tracked) track(to->clean, written, to->out, origin);
    return next;
}

tfidf_status tfidf_fold(tfidf_work *work, tfidf_clean *clean, const uint8_t *source,
                        tfidf_span part, const uint8_t *readable) {
    bool for_keep = clean == &work->keep_clean;
    tfidf_topic topic = for_keep ? TFIDF_ASK_KEEP_CLUSTER : TFIDF_ASK_CLUSTER;
    writer to = {for_keep ? work->rules.keep_alphabet : work->rules.alphabet, clean,
                 clean->text.items + clean->text.count, TFIDF_GAP, false};
    const uint8_t *start = source + part.start, *end = source + part.end, *at = start, *hump = end;
    if (work->rules.identifiers && !for_keep) hump = tfidf_next_hump(work, start, at, end);
    while (at < end) {
        if (at >= hump) { /* folding loses the capital, so its place is noted */
            TRY(RESERVE(clean->humps, clean->humps.count + 1));
            clean->humps.items[clean->humps.count++] = (uint32_t)(to.out - clean->text.items);
            hump = tfidf_next_hump(work, start, at, end);
        }
        const uint8_t *stop = at + MINIMUM(hump - at, SLICE);
        TRY(writer_room(&to, (size_t)(stop - at) * MOST_GROWTH));
        at = clean->tracked ? fold_letters(&to, source, at, stop, readable, true)
                            : fold_letters(&to, source, at, stop, readable, false);
        if (at >= stop) continue;
        bool has_two_forms = role_at(to.alphabet, at) == TFIDF_TWO_FORMS;
        if (to.met_unknown) TRY(pass_unknown(&to, &work->memos, &at));
        else if (has_two_forms) at = put_form(work, &to, source, at, end);
        else TRY(tfidf_fold_cluster(&to, &work->memos, topic, source, &at, end));
    }
    return writer_room(&to, 0);
}
