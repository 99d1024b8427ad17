#include "extract/words.h"

#include <string.h>

#define KEY_BYTES_PER_TERM 6 /* at most, at six bits a byte */

typedef struct {
    const uint32_t *characters;
    const uint8_t *classes;
    uint64_t length;
} classed_text;

/* Past either end, where `at` may have wrapped, there is no character. */
static uint8_t class_at(const classed_text *text, uint64_t at) {
    return at < text->length ? text->classes[text->characters[at]] : TFIDF_CHARACTER_OTHER;
}

#define IS(at, name) (class_at(text, at) == TFIDF_CHARACTER_##name)

/* Whether the one character between two tokens makes a compound of them. */
static bool glues(const classed_text *text, uint64_t at) {
    if (IS(at, HYPHEN)) return true;
    if (IS(at - 1, UNSPACED) || IS(at + 1, UNSPACED)) return false;
    if (IS(at, POINT)) return !(IS(at - 1, LOWER) && IS(at + 1, UPPER)); /* not "ran.The" */
    if (IS(at, COMMA)) return IS(at - 1, DIGIT) && IS(at + 1, DIGIT);
    if (IS(at, SLASH)) return IS(at - 1, UPPER) && IS(at + 1, UPPER); /* "TCP/IP", not "and/or" */
    return IS(at, JOINER) || IS(at, APOSTROPHE);
}

/* "Procter & Gamble" */
static bool are_partners(const classed_text *text, const text_word *word, uint32_t start) {
    return start == word->end + 3 && IS(start - 2, JOINER) && IS(start - 3, SPACE) &&
           IS(start - 1, SPACE) && IS(word->start, UPPER) && IS(start, UPPER);
}

/* "A股": a lone capital and a lone character are one word. */
static bool completes(const classed_text *text, const text_word *word, const uint32_t *place) {
    return word->end == place[0] && place[1] - word->start == 2 && IS(word->start, UPPER) &&
           IS(place[0], UNSPACED);
}

/* Sets `link` and `opens` by what lies between `from` and the word. */
static void link_across(const classed_text *text, uint32_t from, text_word *word) {
    word->link = from >= word->start ? LINK_TOUCHING : LINK_SPACE;
    for (uint32_t at = from; at < word->start; at++) {
        if (IS(at, SPACE) && !(IS(from - 1, UNSPACED) && IS(word->start, UNSPACED))) continue;
        word->link = LINK_BROKEN;
        word->opens |= IS(at, POINT) || IS(at, OPENER);
    }
}

/* Six bits a byte; the seventh says that more follow, so no key is the start of another. */
static uint32_t put_term(uint8_t *keys, uint32_t at, uint32_t term) {
    for (; term >= 64; term >>= 6) keys[at++] = 64 | (term & 63);
    keys[at] = (uint8_t)term;
    return at + 1;
}

/* A word said twice is not a phrase. */
static bool same_key(const uint8_t *keys, tfidf_span a, tfidf_span b) {
    uint32_t length = a.end - a.start;
    return length == b.end - b.start && !memcmp(keys + a.start, keys + b.start, length);
}

/* Reads what a whole word's characters show. Returns whether it took the point after it. */
static bool read_shape(const classed_text *text, text_word *word, bool after_capital) {
    uint32_t capitals = 0, length = word->end - word->start;
    for (uint32_t at = word->start; at < word->end; at++) {
        capitals += IS(at, UPPER);
        word->has_lower |= IS(at, LOWER);
    }
    word->capitals = MINIMUM(capitals, 2);
    word->unspaced = IS(word->end - 1, UNSPACED);
    if (word->kind == TFIDF_KIND_NUMBER && IS(word->end, PERCENT)) word->link = LINK_BROKEN;

    uint32_t tokens = word->end_token - word->first_token;
    bool is_capital = length == 1 && capitals;
    if (is_capital && (IS(word->start - 1, UNSPACED) || IS(word->end, UNSPACED)))
        word->kind = TFIDF_KIND_CONTENT; /* "维生素A" */
    if (length == 1 && word->has_lower) word->traits |= TFIDF_TRAIT_BOUND; /* a variable */
    bool dotted = tokens > 1 && length == 2 * tokens - 1 && IS(word->start + 1, POINT);
    if (dotted && word->has_lower) word->kind = TFIDF_KIND_STOP; /* "e.g." */
    bool is_short = after_capital ? is_capital /* "Ann F." */
                                  : capitals && word->traits & TFIDF_TRAIT_BOUND; /* "St." */
    bool initials = dotted ? capitals == tokens /* "U.S." */ : is_short && IS(word->end + 2, UPPER);
    if (!initials || !IS(word->end, POINT) || !(dotted || IS(word->end + 1, SPACE))) return false;
    word->kind = TFIDF_KIND_CONTENT;
    word->traits = dotted ? 0 : TFIDF_TRAIT_BOUND;
    word->end++;
    return true;
}

static void read_shapes(const classed_text *text, word_list *list) {
    text_word *words = list->words.items;
    for (size_t i = 0; i < list->words.count; i++) {
        text_word *word = &words[i];
        bool after_capital = word->link == LINK_SPACE && word[-1].capitals;
        if (read_shape(text, word, after_capital) && i + 1 < list->words.count &&
            word[1].sentence == word->sentence) {
            word[1].opens = false;
            link_across(text, word->end, &word[1]);
        }
        if (i && same_key(list->keys.items, word[-1].key, word->key)) word->link = LINK_BROKEN;
    }
}

tfidf_status tfidf_read_words(const tfidf_tagged_texts *texts, uint64_t row, word_list *list) {
    uint64_t first = texts->token_starts[row], count = texts->token_starts[row + 1] - first;
    if (count > UINT32_MAX / KEY_BYTES_PER_TERM) return TFIDF_TOO_LARGE;
    TRY(RESERVE(list->words, count));
    TRY(RESERVE(list->keys, count * KEY_BYTES_PER_TERM + TFIDF_PADDING));

    uint64_t origin = texts->text_starts[row], next_break = list->next_break;
    const classed_text *text = &(classed_text){texts->characters + origin, texts->classes,
                                               texts->text_starts[row + 1] - origin};
    uint32_t reached = 0, key_end = 0, sentence = 0;
    text_word *word = NULL;
    list->words.count = 0;
    for (uint32_t token = 0; token < count; token++) {
        if (is_abandoned(texts)) return ABANDONED;
        const uint32_t *place = texts->places + 2 * (first + token);
        uint32_t start = place[0], end = place[1];
        uint16_t grammar = texts->grammar[texts->spellings[first + token]];
        uint8_t kind = grammar & TFIDF_KIND_BITS;
        bool parted = !word;
        for (; next_break < texts->break_count && texts->breaks[next_break] <= origin + start;
             next_break++)
            parted = true;
        sentence += parted && word;

        bool glued = !parted && start == reached + 1 && glues(text, reached);
        bool elided = glued && IS(reached, APOSTROPHE) && word->traits & TFIDF_TRAIT_ELIDED;
        if (glued && !elided && IS(reached, APOSTROPHE) && grammar & TFIDF_TRAIT_CLITIC) {
            reached = end;
            continue;
        }
        if (!parted && kind < TFIDF_KIND_NUMBER && completes(text, word, place))
            glued = true, kind = TFIDF_KIND_CONTENT;
        glued |= !parted && is_keyword_kind(kind) && are_partners(text, word, start);
        if ((glued && !elided) || (!parted && start < reached)) {
            if (is_keyword_kind(kind) || kind < word->kind) word->kind = kind;
            word->traits = (word->traits | grammar) & TFIDF_TRAIT_KEPT;
            word->traits |= grammar & TFIDF_TRAIT_CAPITAL_IF_NOUN;
            word->end = MAXIMUM(word->end, end);
        } else {
            word = &list->words.items[list->words.count++];
            *word = (text_word){start,    end,     token, token,          {key_end, 0},
                                sentence, grammar, kind,  .opens = parted};
            if (elided) word->link = LINK_SPACE;
            else if (!parted) link_across(text, reached, word);
        }
        for (; word->end_token <= token; word->end_token++) { /* also a clitic that is now inside */
            uint32_t term = texts->terms[texts->spellings[first + word->end_token]];
            word->key.end = key_end = put_term(list->keys.items, key_end, term);
        }
        reached = MAXIMUM(reached, end);
    }
    list->next_break = next_break;
    memset(list->keys.items + key_end, 0, TFIDF_PADDING);
    read_shapes(text, list);
    return TFIDF_OK;
}
