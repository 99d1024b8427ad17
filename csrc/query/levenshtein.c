/* The words within one or two edits of a given one, where a swap of neighbours is an edit too.
 *
 * The trie is walked with the automaton of Wu and Manber (1992), kept to the band around its
 * diagonal: after `depth` letters of a word, bit j stands for depth + j - BAND letters of the
 * given one. So a state is a few bits, whatever the word's length. */
#include "query/trie.h"

#define BAND 2 /* the most edits */
#define NO_LETTER UINT32_MAX

typedef struct {
    uint8_t reached[BAND + 1];  /* with at most so many edits */
    uint8_t swapping[BAND + 1]; /* the same, if the next letter is the one that was skipped */
    uint32_t depth;
} state;

typedef struct {
    const tfidf_trie *trie;
    const uint32_t *letters; /* with BAND of NO_LETTER before, and enough after for any band */
    const uint32_t *rests;   /* like letters: the letter_bit of each from there on */
    size_t length, most;
    const tfidf_lexicon *lexicon;
    tfidf_spellings *found;
    tfidf_status status;
} walk;

ALWAYS_INLINE state step(const walk *self, state now, uint32_t letter) {
    unsigned equal = 0;
    for (size_t j = 0; j <= 2 * BAND; j++) equal |= (self->letters[now.depth + j] == letter) << j;
    state next = {.reached = {now.reached[0] & equal}, .depth = now.depth + 1};
    for (size_t edits = 1; edits <= BAND; edits++) {
        unsigned fewer = now.reached[edits - 1];
        unsigned matched = (now.reached[edits] & equal) | (now.swapping[edits] & equal << 1);
        next.reached[edits] = matched | fewer | fewer >> 1 | next.reached[edits - 1] << 1;
        next.swapping[edits] = fewer & equal >> 1;
    }
    return next;
}

static inline bool is_alive(const walk *self, state now) {
    return now.reached[self->most] && now.depth <= self->length + self->most;
}

/* Each letter that is still to come, and is nowhere below a node, takes an edit. */
ALWAYS_INLINE bool may_lead_on(const walk *self, state now, uint32_t below) {
    bool hope = false;
    for (size_t edits = 0; edits <= BAND; edits++) {
        unsigned states = now.reached[edits] | now.swapping[edits] << 1;
        uint32_t lacking = self->rests[now.depth + 31 - __builtin_clz(states | 1)] & ~below;
        uint32_t but_one = lacking & (lacking - 1), but_two = but_one & (but_one - 1);
        size_t needed = edits + (lacking != 0) + (but_one != 0) + (but_two != 0);
        hope |= (states != 0) & (needed <= self->most);
    }
    return hope;
}

static void read_word(walk *self, state now, uint32_t word, size_t offset) {
    for (uint32_t letter; (letter = letter_at(&self->trie->words, word, offset)) != END_OF_WORD;) {
        if (!is_alive(self, now = step(self, now, letter))) return;
        offset += letter_size(letter);
    }
    size_t bit = self->length + BAND - now.depth;
    if (bit > 2 * BAND || !(now.reached[self->most] >> bit & 1)) return;
    if (self->status == TFIDF_OK) self->status = append_term_of(self->lexicon, word, self->found);
}

static void visit(walk *self, const tfidf_branch *node, state now, size_t offset);

ALWAYS_INLINE void enter(walk *self, const tfidf_branch *child, state now, size_t offset) {
    state next = step(self, now, child->letter);
    if (is_alive(self, next) && may_lead_on(self, next, child->below))
        visit(self, child, next, offset + letter_size(child->letter));
}

static void visit(walk *self, const tfidf_branch *node, state now, size_t offset) {
    size_t children = node[1].first_child - node->first_child;
    if (!children--) { /* the last is the spare */
        for (uint32_t word = node->first_word; word < node[1].first_word; word++)
            read_word(self, now, word, offset);
        return;
    }
    const tfidf_branch *child = self->trie->nodes.items + node->first_child;
    if (child->letter == END_OF_WORD && now.depth + self->most >= self->length)
        read_word(self, now, child->first_word, offset);
    if (now.reached[self->most - 1]) { /* an edit is left, so any letter may come next */
        state other = step(self, now, END_OF_WORD); /* as after any letter that the band lacks */
        uint32_t in_band = 0;
        for (size_t j = 0; j <= 2 * BAND; j++) in_band |= letter_bit(self->letters[now.depth + j]);
        for (size_t i = child->letter == END_OF_WORD; i < children; i++) {
            if (in_band & letter_bit(child[i].letter)) enter(self, child + i, now, offset);
            else if (may_lead_on(self, other, child[i].below) && is_alive(self, other))
                visit(self, child + i, other, offset + letter_size(child[i].letter));
        }
        return;
    }
    const uint32_t *letters = self->letters + now.depth;
    unsigned wanted = now.reached[self->most] | now.swapping[self->most] >> 1;
    while (wanted) {
        uint32_t letter = letters[__builtin_ctz(wanted)];
        for (size_t j = 0; j <= 2 * BAND; j++) wanted &= ~((unsigned)(letters[j] == letter) << j);
        const tfidf_branch *at = child;
        for (size_t size = children, half; (half = size / 2); size -= half)
            at += at[half].letter <= letter ? half : 0;
        if (at->letter == letter) enter(self, at, now, offset);
    }
}

tfidf_status tfidf_list_near(const tfidf_lexicon *lexicon, tfidf_spelling word, size_t most,
                             tfidf_spellings *found) {
    size_t padded = word.length + 4 * BAND + 2, length = 0;
    uint32_t *letters = tfidf_alloc_zeroed(2 * padded, sizeof *letters);
    if (!letters) return TFIDF_NO_MEMORY;
    for (size_t i = 0; i < padded; i++) letters[i] = NO_LETTER;
    tfidf_strings given = {word.bytes, (uint64_t[]){0, word.length}, 1};
    for (size_t offset = 0; offset < word.length; length++)
        offset += letter_size(letters[BAND + length] = letter_at(&given, 0, offset));
    uint32_t *rests = letters + padded;
    for (size_t i = BAND + length; i--;)
        rests[i] = rests[i + 1] | (i < BAND ? 0 : letter_bit(letters[i]));

    walk self = {lexicon->trie, letters, rests, length, most, lexicon, found, TFIDF_OK};
    state start = {.reached = {1 << BAND, 3 << BAND, 7 << BAND}};
    visit(&self, lexicon->trie->nodes.items, start, 0);
    tfidf_free(letters);
    return self.status;
}
