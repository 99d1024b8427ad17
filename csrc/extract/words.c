#include "extract/words.h"

#include <string.h>

#define KEY_BYTES_PER_TERM 6 /* at most, at six bits a byte */
#define LONGEST_CLITIC 2     /* 's, 'd, 'll */

static bool is_lower(uint32_t c) { return c - 'a' < 26; }
static bool is_upper(uint32_t c) { return c - 'A' < 26; }
static bool is_digit(uint32_t c) { return c - '0' < 10; }
static bool is_hyphen(uint32_t c) { return c == '-' || c == 0x2010 || c == 0x2011; }
static bool is_apostrophe(uint32_t c) { return c == '\'' || c == 0x2019; }

static bool is_space(uint32_t c) {
    return c == ' ' || c == '\n' || c == '\r' || c == 0xA0 || c == 0x2009 || c == 0x202F;
}

/* Han and kana: written without spaces, so a space or a full stop beside them always parts. */
static bool is_wide(uint32_t c) { return (c > 0x3000 && c < 0xA000) || c >> 17 == 1; }

/* Whether the one character between two tokens makes a compound of them. */
static bool glues(const uint32_t *mark) {
    uint32_t left = mark[-1], right = mark[1];
    if (is_hyphen(*mark)) return true;
    if (is_wide(left) || is_wide(right)) return false;
    if (*mark == '.') return !(is_lower(left) && is_upper(right)); /* "Node.js", not "ran.The" */
    if (*mark == ',') return is_digit(left) && is_digit(right);
    return *mark == '&' || is_apostrophe(*mark);
}

static word_link link_across(const uint32_t *text, uint32_t from, uint32_t to) {
    if (from >= to) return LINK_TOUCHING;
    if (is_wide(text[from - 1]) || is_wide(text[to])) return LINK_BROKEN;
    for (uint32_t at = from; at < to; at++)
        if (!is_space(text[at])) return LINK_BROKEN;
    return LINK_SPACE;
}

/* Six bits a byte; the seventh says that more follow, so no key is the start of another. */
static uint32_t put_term(uint8_t *keys, uint32_t at, uint32_t term) {
    for (; term >= 64; term >>= 6) keys[at++] = 64 | (term & 63);
    keys[at] = (uint8_t)term;
    return at + 1;
}

/* "e.g" and "U.S". */
static bool is_dotted_letters(const uint32_t *text, const text_word *word) {
    uint32_t parts = word->end_token - word->first_token;
    return parts > 1 && word->end - word->start == 2 * parts - 1 && text[word->start + 1] == '.';
}

/* A word said twice is not a phrase. */
static bool same_key(const uint8_t *keys, tfidf_span a, tfidf_span b) {
    uint32_t length = a.end - a.start;
    return length == b.end - b.start && !memcmp(keys + a.start, keys + b.start, length);
}

tfidf_status tfidf_read_words(const tfidf_passages *passages, uint64_t row, word_list *list) {
    uint64_t first = passages->token_starts[row], count = passages->token_starts[row + 1] - first;
    if (count > UINT32_MAX / KEY_BYTES_PER_TERM) return TFIDF_TOO_LARGE;
    TRY(RESERVE(list->words, count));
    TRY(RESERVE(list->keys, count * KEY_BYTES_PER_TERM + TFIDF_PADDING));

    uint64_t origin = passages->text_starts[row];
    const uint32_t *text = passages->characters + origin;
    uint64_t next_break = list->next_break;
    uint32_t reached = 0, key_end = 0, sentence = 0;
    text_word *word = NULL;
    list->words.count = 0;
    for (uint32_t token = 0; token < count; token++) {
        const uint32_t *place = passages->places + 2 * (first + token);
        uint32_t start = place[0], end = place[1];
        uint32_t spelling = passages->spellings[first + token];
        uint8_t kind = passages->kinds[spelling];
        bool parted = !word;
        for (; next_break < passages->break_count && passages->breaks[next_break] <= origin + start;
             next_break++)
            parted = true;
        sentence += parted && word;

        bool glued = !parted && start == reached + 1 && glues(text + reached);
        if (glued && is_apostrophe(text[reached]) && end - start <= LONGEST_CLITIC) {
            reached = end;
            continue;
        }
        /* Scripts with no dictionary give overlapping characters and pairs: a run is a word. */
        bool overlaps = !parted && start < reached;
        if (glued || (overlaps && is_keyword_kind(kind) && is_keyword_kind(word->kind))) {
            if (is_keyword_kind(kind)) word->kind = kind;
            word->end = MAXIMUM(word->end, end);
        } else {
            word = &list->words.items[list->words.count++];
            *word = (text_word){start, end, token, token, {key_end, 0}, sentence, kind,
                                parted ? LINK_BROKEN : link_across(text, reached, start)};
        }
        for (; word->end_token <= token; word->end_token++) { /* also a clitic that is now inside */
            uint32_t term = passages->terms[passages->spellings[first + word->end_token]];
            word->key.end = key_end = put_term(list->keys.items, key_end, term);
        }
        reached = MAXIMUM(reached, end);
    }
    list->next_break = next_break;
    memset(list->keys.items + key_end, 0, TFIDF_PADDING);
    for (size_t i = 0; i < list->words.count; i++) {
        word = &list->words.items[i];
        if (is_dotted_letters(text, word)) word->kind = TFIDF_KIND_STOP;
        if (i && same_key(list->keys.items, word[-1].key, word->key)) word->link = LINK_BROKEN;
    }
    return TFIDF_OK;
}
