/* Source text to clean text, a character at a time by the alphabet, and by the block where it is
 * plain. Where folding depends on neighbours, the whole cluster is asked about. */
#include <string.h>

#include "text/blocks.h"

#define SLICE 65536  /* source bytes folded between checks of the room */
#define MOST_GROWTH 7 /* clean bytes for one letter: a separator and six of its own */
/* Starting on a page costs about as much as this many bytes by the letter. A script that spans
 * pages never earns that back, so after a few tries it is tried only now and then. */
#define PAGE_COST 16
#define PAGE_TRIES 3

typedef struct {
    tfidf_clean *clean;
    uint8_t *out;
    uint8_t state; /* the role that is being written */
    bool met_unknown;
} writer;

static tfidf_status make_room(tfidf_clean *clean, size_t extra) {
    if (clean->text.count > LONGEST_TEXT) return TFIDF_TOO_LARGE;
    size_t wanted = clean->text.count + extra + 2 * TFIDF_PADDING;
    TRY(RESERVE(clean->text, wanted));
    return clean->tracked ? RESERVE(clean->origins, wanted) : TFIDF_OK;
}

static inline void track(tfidf_clean *clean, const uint8_t *from, const uint8_t *to,
                         tfidf_span origin) {
    for (; from < to; from++) clean->origins.items[from - clean->text.items] = origin;
}

static inline bool inside_word(uint8_t state) {
    return state == TFIDF_WORD || state >= TFIDF_SEGMENTED;
}

ALWAYS_INLINE void copy(writer *to, tfidf_letter letter) {
    memcpy(to->out, &letter, sizeof letter);
    to->out += folded_length(letter);
}

/* Writes a letter, after a separator if it starts a new kind of word. False for a role that takes
 * a question. */
ALWAYS_INLINE bool put(writer *to, tfidf_letter letter) {
    uint8_t role = role_of(letter), state = to->state;
    if (LIKELY((uint8_t)((role - TFIDF_GAP) | (state - TFIDF_GAP)) <= TFIDF_WORD - TFIDF_GAP)) {
        /* between words and gaps, the gap is the separator */
    } else if (role >= TFIDF_SEGMENTED) {
        if (role != state) {
            *to->out++ = role == TFIDF_SEGMENTED ? BEFORE_SEGMENTED : BEFORE_RUN;
            *(role == TFIDF_SEGMENTED ? &to->clean->has_segmented : &to->clean->has_runs) = true;
        }
    } else if (role == TFIDF_MARK) {
        if (inside_word(state)) copy(to, letter);
        return true;
    } else if (role == TFIDF_WORD) {
        if (state != TFIDF_BLANK) *to->out++ = BEFORE_WORD;
    } else if (role == TFIDF_SYMBOL) {
        *to->out++ = BEFORE_KEPT;
    } else if (role == TFIDF_BLANK) {
        if (state == TFIDF_BLANK) {
            while ((*--to->out & 0xC0) == 0x80) {}
            letter = one_byte_letter(' ', TFIDF_BLANK);
        }
    } else if (role != TFIDF_GAP) {
        to->met_unknown = role == TFIDF_UNKNOWN;
        return role == TFIDF_VANISHES || (role == TFIDF_COMBINING_MARK && !inside_word(state));
    }
    copy(to, letter);
    to->state = role;
    return true;
}

static inline uint8_t role_at(const tfidf_alphabet *alphabet, const uint8_t *at) {
    return role_of(read_letter(alphabet, &at));
}

/* Whether a cluster ends before the character at `at`, for certain. */
static inline bool ends_cluster(const tfidf_alphabet *alphabet, const uint8_t *at) {
    uint8_t role = role_at(alphabet, at);
    return (uint8_t)(role - TFIDF_GAP) <= TFIDF_MARK - TFIDF_GAP || role >= TFIDF_SEGMENTED;
}

#if HAS_VECTOR_SCANNER
static inline bool ascii_ahead(const uint8_t *at) {
    uint32_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return !(bytes & 0x80808080u);
}

ALWAYS_INLINE void move_on(writer *to, const uint8_t **at, size_t plain) {
    *at += plain, to->out += plain;
    if (plain) to->state = to->out[-1] == GAP ? TFIDF_GAP : TFIDF_WORD;
}

/* How much of some bytes folded by the block is whole characters and whole clusters. */
static inline size_t settled(const tfidf_alphabet *alphabet, const uint8_t *at, size_t plain) {
    while (plain && (at[plain] & 0xC0) == 0x80) plain--;
    if (!plain || ends_cluster(alphabet, at + plain)) return plain;
    size_t last = plain - 1;
    while ((at[last] & 0xC0) == 0x80) last--;
    return role_at(alphabet, at + last) == TFIDF_COMBINING_MARK ? last : plain;
}
#endif

/* Folds the characters that go on with the word in hand and stay `width` bytes long. With a constant
 * width, where each is written does not wait for the letter before it. A mark that is inert alone
 * goes through without a branch, and is taken back if something may join its cluster. */
ALWAYS_INLINE const uint8_t *fold_word_rest(const tfidf_alphabet *alphabet, writer *to,
                                            const uint8_t *at, const uint8_t *stop, int width) {
    bool after_mark = false;
    for (; at < stop && *at >> (7 - width) == (2 << width) - 2; at += width, to->out += width) {
        tfidf_letter letter = read_letter(alphabet, &(const uint8_t *){at});
        uint8_t role = role_of(letter);
        bool mark = role == TFIDF_COMBINING_MARK;
        unsigned goes_on = (role == to->state) + (role == TFIDF_MARK) + (mark > after_mark);
        if (UNLIKELY(goes_on * folded_length(letter) != (unsigned)width)) break;
        memcpy(to->out, &letter, sizeof letter);
        after_mark = mark;
    }
    if (after_mark && !(at < stop && ends_cluster(alphabet, at))) at -= width, to->out -= width;
    return at;
}

/* Folds from `at` until `stop` or a character that takes a question, and returns where that is. */
ALWAYS_INLINE const uint8_t *fold_letters(const tfidf_alphabet *alphabet, writer *shared,
                                          const uint8_t *source, const uint8_t *at,
                                          const uint8_t *stop, const uint8_t *readable,
                                          bool tracked) {
    writer to = *shared;
    uint8_t seen = 0;
#if HAS_VECTOR_SCANNER
    const uint8_t *vector_stop = at;
    ptrdiff_t saved = PAGE_TRIES * PAGE_COST;
    if (tfidf_vectors && !tracked && readable - at > BLOCK_REACH)
        vector_stop = MINIMUM(stop, readable - BLOCK_REACH);
#else
    (void)readable;
#endif
    while (at < stop) {
#if HAS_VECTOR_SCANNER
        if (at < vector_stop && ascii_ahead(at) && to.state <= TFIDF_WORD) {
            move_on(&to, &at, fold_ascii(alphabet, at, (size_t)(vector_stop - at), to.out));
            if (at == stop) break;
        }
#endif
        const uint8_t *next = at, *written = to.out;
        seen |= *at;
        uint32_t code_point = read_code_point(&next);
        if (UNLIKELY(!put(&to, letter_of(alphabet, code_point)))) break;
        if (tracked)
            track(to.clean, written, to.out,
                  (tfidf_span){(uint32_t)(at - source), (uint32_t)(next - source)});
        size_t width = (size_t)(next - at);
        at = next;
#if HAS_VECTOR_SCANNER
        uint32_t page = code_point / PAGE_LENGTH;
        if (page && page < PAGES && at < vector_stop && to.state <= TFIDF_WORD && ++saved > 0) {
            size_t plain = fold_page(alphabet, page, at, (size_t)(vector_stop - at), to.out,
                                     to.state == TFIDF_WORD);
            move_on(&to, &at, settled(alphabet, at, plain));
            saved = MINIMUM(saved + (ptrdiff_t)plain - PAGE_COST, PAGE_TRIES * PAGE_COST);
            continue;
        }
#endif
        if (tracked || !inside_word(to.state)) continue;
        if (width == 2) at = fold_word_rest(alphabet, &to, at, stop, 2);
        else if (width == 3) at = fold_word_rest(alphabet, &to, at, stop, 3);
    }
    *shared = to;
    to.clean->has_non_ascii |= seen >= 0x80;
    return at;
}

/* The cluster around the character at `at`. What was written for its first letter is taken back. */
static tfidf_span find_cluster(const tfidf_alphabet *alphabet, writer *to, const uint8_t *source,
                               const uint8_t *at, const uint8_t *end) {
    const uint8_t *first = at;
    if (role_at(alphabet, at) != TFIDF_EXPANDS && inside_word(to->state)) {
        do {
            while ((*--first & 0xC0) == 0x80) {}
        } while (role_at(alphabet, first) == TFIDF_VANISHES);
        to->out -= folded_length(read_letter(alphabet, &(const uint8_t *){first}));
    }
    const uint8_t *last = at + character_length(*at);
    for (at = last; at < end;) {
        uint8_t role = role_of(read_letter(alphabet, &at));
        if (role == TFIDF_COMBINING_LETTER || role == TFIDF_COMBINING_MARK) last = at;
        else if (role != TFIDF_VANISHES) at = end, to->met_unknown = role == TFIDF_UNKNOWN;
    }
    return (tfidf_span){(uint32_t)(first - source), (uint32_t)(last - source)};
}

static tfidf_status fold_cluster(tfidf_analyzer *analyzer, tfidf_alphabet *alphabet,
                                 tfidf_topic topic, writer *to, const uint8_t *source,
                                 tfidf_span cluster) {
    tfidf_clean *clean = to->clean;
    const uint8_t *start = source + cluster.start, *end = source + cluster.end;
    size_t size = 0;
    const uint8_t *letters = tfidf_recall_cluster(alphabet, start, end, &size);
    if (!letters) {
        uint32_t id;
        TRY(tfidf_ask(analyzer, topic, start, (size_t)(end - start), &id));
        if (id < analyzer->memos[topic].ends.count) {
            letters = answer_to(&analyzer->memos[topic], id, &size);
            tfidf_remember_cluster(alphabet, start, end, letters, size);
        }
    }
    if (!letters || to->met_unknown) { /* what is unknown may belong to it */
        analyzer->asking = true;
        to->state = TFIDF_GAP;
        return TFIDF_OK;
    }
    clean->text.count = (size_t)(to->out - clean->text.items);
    TRY(make_room(clean, size));
    const uint8_t *written = to->out = clean->text.items + clean->text.count;
    for (tfidf_letter letter; size >= sizeof letter; size -= sizeof letter) {
        memcpy(&letter, letters, sizeof letter);
        letters += sizeof letter;
        put(to, letter);
    }
    if (clean->tracked) track(clean, written, to->out, cluster);
    return TFIDF_OK;
}

tfidf_status tfidf_fold(tfidf_analyzer *analyzer, tfidf_clean *clean, const uint8_t *source,
                        tfidf_span part, const uint8_t *readable) {
    bool for_keep = clean == &analyzer->keep_clean;
    tfidf_topic topic = for_keep ? TFIDF_ASK_KEEP_CLUSTER : TFIDF_ASK_CLUSTER;
    tfidf_alphabet *alphabet = for_keep ? analyzer->rules.keep_alphabet : analyzer->rules.alphabet;
    const uint8_t *at = source + part.start, *end = source + part.end;
    writer to = {clean, NULL, TFIDF_GAP, false};
    while (at < end) {
        const uint8_t *stop = at + MINIMUM(end - at, SLICE);
        TRY(make_room(clean, (size_t)(stop - at) * MOST_GROWTH));
        to.out = clean->text.items + clean->text.count;
        at = clean->tracked ? fold_letters(alphabet, &to, source, at, stop, readable, true)
                            : fold_letters(alphabet, &to, source, at, stop, readable, false);
        if (at < stop && to.met_unknown) {
            uint32_t id, length = character_length(*at);
            TRY(tfidf_ask(analyzer, TFIDF_ASK_CHARACTER, at, length, &id));
            analyzer->asking = true;
            to.state = TFIDF_GAP;
            at += length;
        } else if (at < stop) {
            tfidf_span cluster = find_cluster(alphabet, &to, source, at, end);
            TRY(fold_cluster(analyzer, alphabet, topic, &to, source, cluster));
            at = source + cluster.end;
        }
        clean->text.count = (size_t)(to.out - clean->text.items);
    }
    return make_room(clean, 0);
}

tfidf_status tfidf_clean_start(tfidf_clean *clean) {
    clean->text.count = 0;
    clean->has_runs = clean->has_segmented = clean->has_kept = clean->has_non_ascii = false;
    TRY(make_room(clean, 1));
    clean->text.items[clean->text.count++] = GAP;
    return TFIDF_OK;
}

tfidf_status tfidf_clean_append(tfidf_clean *clean, const uint8_t *kept, size_t length,
                                tfidf_span origin) {
    TRY(make_room(clean, length + 2));
    uint8_t *out = clean->text.items + clean->text.count;
    out[0] = BEFORE_KEPT;
    memcpy(out + 1, kept, length);
    out[length + 1] = GAP;
    if (clean->tracked) track(clean, out, out + length + 2, origin);
    clean->text.count += length + 2;
    clean->has_kept = true;
    return TFIDF_OK;
}
