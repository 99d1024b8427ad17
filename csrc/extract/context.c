/* What a word's capitals and neighbours say of it: whether it is a verb, a unit or in a name. */
#include "extract/words.h"

#define SHOUTED 3 /* words in a row: fewer in capitals are acronyms, as in "US GDP" */

#define HAS(word, trait) ((word)->traits & TFIDF_TRAIT_##trait)

static const text_word NOTHING = {.kind = TFIDF_KIND_STOP};

/* The neighbours with no punctuation between. A text's first word has LINK_BROKEN. */
static const text_word *before(const text_word *word) {
    return word->link == LINK_BROKEN ? &NOTHING : word - 1;
}
static const text_word *after(const text_word *word, const text_word *end) {
    return word + 1 == end || word[1].link == LINK_BROKEN ? &NOTHING : word + 1;
}

static bool in_capitals(const text_word *word) { return word->capitals && !word->has_lower; }

static bool may_be_name(const text_word *word) {
    return word->capitals && is_keyword_kind(word->kind);
}

static bool is_acronym(const text_word *word, const text_word *end) {
    if (!HAS(word, ACRONYM) || word->capitals < 2 || word->has_lower) return false;
    const text_word *first = word, *last = word;
    while (last - first < SHOUTED && in_capitals(before(first))) first--;
    while (last - first < SHOUTED && in_capitals(after(last, end))) last++;
    return last - first + 1 < SHOUTED;
}

static bool is_proper(const text_word *word, const text_word *end) {
    return HAS(word, PROPER) && !word->opens && word->capitals == 1 &&
           (may_be_name(before(word)) || may_be_name(after(word, end)));
}

/* Where nouns have capitals, a word without one is an adjective before a noun, or else a verb. */
static void read_uncapitalised(text_word *word, text_word *end) {
    const text_word *next = after(word, end);
    if (word->kind == TFIDF_KIND_MODIFIER && !may_be_name(before(word)) &&
        (may_be_name(next) || next->kind == TFIDF_KIND_MODIFIER))
        return;
    word->kind = word->kind == TFIDF_KIND_CONTENT ? TFIDF_KIND_WEAK : TFIDF_KIND_VERB;
}

/* Not the "The" that starts a title, but German's "Sie". */
static bool follows_verb(const text_word *word) {
    return HAS(word, AFTER_VERB) && (!is_capitalised(word) || HAS(word, CAPITAL_IF_NOUN));
}

/* All that a clause has after its verb: "签了合同". A dictionary's adjective is then a noun. */
static bool is_object(const text_word *word, const text_word *previous, const text_word *next) {
    return word->unspaced && word->kind == TFIDF_KIND_MODIFIER && HAS(previous, AFTER_VERB) &&
           next == &NOTHING;
}

static void read_kind(text_word *word, text_word *end, bool uses_capitals) {
    const text_word *previous = before(word), *next = after(word, end);
    if (HAS(word, KEPT)) return;
    if (is_acronym(word, end) || is_proper(word, end)) {
        word->kind = TFIDF_KIND_CONTENT, word->traits = 0;
    } else if (HAS(word, UNIT) && previous->kind == TFIDF_KIND_NUMBER) {
        word->kind = TFIDF_KIND_STOP;
    } else if (!is_keyword_kind(word->kind)) {
        return;
    } else if (is_capitalised(word) || HAS(next, AFTER_NOUN) || is_object(word, previous, next)) {
        word->kind = TFIDF_KIND_CONTENT;
    } else if (HAS(previous, BEFORE_VERB) || follows_verb(next)) {
        word->kind = TFIDF_KIND_VERB;
    } else if (HAS(word, CAPITAL_IF_NOUN)) {
        if (word->capitals || !uses_capitals) word->kind = TFIDF_KIND_CONTENT;
        else read_uncapitalised(word, end);
    }
}

/* "the Boeing", but neither "told Reuters" nor "In Paris", which a count may well follow. */
static bool starts_phrase(const text_word *name) {
    const text_word *previous = before(name);
    if (!is_capitalised(name) || previous->kind != TFIDF_KIND_STOP) return name->link == LINK_NAME;
    return !previous->opens || HAS(previous, AFTER_VERB);
}

/* "Windows 11", but not "told Reuters 20 people", where the number counts what follows. */
static bool ends_name(const text_word *number, const text_word *end) {
    if (number[-1].kind != TFIDF_KIND_CONTENT || number->link != LINK_SPACE) return false;
    const text_word *next = after(number, end);
    bool counts = HAS(next, UNIT) || (next->kind == TFIDF_KIND_CONTENT && next->capitals < 2 &&
                                      !starts_phrase(number - 1));
    return number->recurs || !(counts || HAS(number - 1, CAPITAL_IF_NOUN));
}

/* Returns the last word that goes on the name which `word` is in, or `word` if none does. A term
 * such as "cost of living" or "type 2 diabetes" is a name if it recurs. */
static const text_word *name_goes_on(const text_word *word, const text_word *end) {
    const text_word *next = after(word, end);
    bool numbered = next->kind == TFIDF_KIND_NUMBER && word->has_lower && !word->capitals &&
                    word->kind == TFIDF_KIND_CONTENT;
    const text_word *second = HAS(next, CONNECTOR) || numbered ? after(next, end) : &NOTHING;
    if (second->kind == TFIDF_KIND_CONTENT && next->recurs && second->recurs) return second;
    if (!word->capitals) return word;
    if (next->kind == TFIDF_KIND_NUMBER) {
        if (!ends_name(next, end)) return word;
        bool goes_on = may_be_name(after(next, end)) && !HAS(word, CAPITAL_IF_NOUN);
        return next + goes_on; /* "iPhone 15 Pro" */
    }
    bool sure = HAS(next, CONNECTOR), recurs = true;
    for (int connectors = 0; connectors <= 2; connectors++, next = after(next, end)) {
        recurs &= next->recurs;
        if (may_be_name(next)) return !connectors || sure || recurs ? next : word;
        if (next->capitals || !(HAS(next, CONNECTOR) || HAS(next, LOOSE_CONNECTOR))) break;
    }
    return word;
}

void tfidf_read_context(text_word *words, size_t count) {
    text_word *end = words + count;
    bool uses_capitals = false;
    for (text_word *word = words; word < end; word++) uses_capitals |= is_capitalised(word);
    for (text_word *word = words; word < end; word++) read_kind(word, end, uses_capitals);
    for (text_word *word = words; word < end; word++) {
        if (!is_keyword_kind(word->kind)) continue;
        const text_word *last = name_goes_on(word, end);
        if (last > word) word->kind = TFIDF_KIND_CONTENT;
        for (text_word *inside = word + 1; inside <= last; inside++) inside->link = LINK_NAME;
    }
}
