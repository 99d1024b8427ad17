/* How much one occurrence of a phrase looks like a whole noun phrase. */
#include "extract/words.h"

/* Each multiplies the worth. For a side of the phrase that cuts: */
#define CUT_NAME 0.0625 /* a name */
#define CUT_RUN 0.125   /* a run of spaced content words */
#define CUT_LIGHTLY 0.5 /* a name from such a run, or any other two words that recur; counts once */
/* For the phrase itself: */
#define LOOSE_END 0.25  /* it ends in a modifier */
#define CLAUSE 0.25     /* two of its words seem to meet by chance */
#define LONE_WEAK 0.125 /* it is one weak word */

/* The worth of cutting between a word and the one before, of which `outside` is left out. */
static double edge_worth(const text_word *word, const text_word *outside) {
    if (word->link == LINK_NAME) return CUT_NAME;
    if (word->link == LINK_BROKEN || !is_keyword_kind(outside->kind)) return 1;
    if (word->unspaced != word[-1].unspaced || word[-1].kind == TFIDF_KIND_NUMBER) return 1;
    /* Unspaced text does not show where its phrases end, and nor does a modifier. */
    if (word->unspaced || outside->kind != TFIDF_KIND_CONTENT)
        return word->recurs ? CUT_LIGHTLY : 1;
    const text_word *inside = outside == word ? word - 1 : word;
    bool is_name = is_capitalised(inside) || inside->link == LINK_NAME;
    return is_name && !word->recurs ? CUT_LIGHTLY : CUT_RUN;
}

/* The worth of having a word and the one before in a phrase that ends with `last`. */
static double joint_worth(const text_word *word, const text_word *last) {
    if (word[-1].kind == TFIDF_KIND_NUMBER && word->link != LINK_NAME) return 0;
    if (word->recurs) return 1;
    if (word->kind == TFIDF_KIND_WEAK || word[-1].kind == TFIDF_KIND_WEAK) return 0;
    if (word == last && word->kind == TFIDF_KIND_MODIFIER) return 0;
    if (word->link != LINK_SPACE) return 1;
    /* "doctors described Lee"; "beat Ann Lee"; "Ann Lee meets" */
    bool is_verb = word < last && word->kind == TFIDF_KIND_MODIFIER &&
                   word[-1].kind == TFIDF_KIND_CONTENT;
    if (is_verb && word[-1].capitals) return 0;
    bool starts_name = word < last && word[1].link == LINK_NAME;
    return is_verb || starts_name || word[-1].link == LINK_NAME ? CLAUSE : 1;
}

double tfidf_phrase_worth(const text_word *first, const text_word *last, const text_word *end,
                          uint32_t max_words) {
    if (!is_keyword_kind(first->kind) || last->kind == TFIDF_KIND_STOP) return 0;
    if (first == last && (first->traits & TFIDF_TRAIT_BOUND || first->kind == TFIDF_KIND_MODIFIER))
        return 0;
    double worth = last->kind == TFIDF_KIND_MODIFIER ? LOOSE_END : 1;
    if (first == last && first->kind == TFIDF_KIND_WEAK) worth = LONE_WEAK;
    bool is_name = true;
    for (const text_word *word = first + 1; word <= last; word++) {
        worth *= joint_worth(word, last);
        is_name &= word->link == LINK_NAME;
    }
    double left = first->link == LINK_BROKEN ? 1 : edge_worth(first, first - 1);
    double right = last + 1 == end ? 1 : edge_worth(last + 1, last + 1);
    worth *= left == CUT_LIGHTLY && right == CUT_LIGHTLY ? CUT_LIGHTLY : left * right;

    /* A piece of a name takes no other word. A long name counts only whole, as if it were short. */
    uint32_t length = last - first + 1;
    bool cuts_name = first->link == LINK_NAME || (last + 1 < end && last[1].link == LINK_NAME);
    if (cuts_name && (!is_name || length > max_words)) return 0;
    return length > max_words ? worth * max_words / length : worth;
}
