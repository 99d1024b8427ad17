/* From a query's text, a prefix or a misspelt word to the terms that it stands for. */
#include <stdlib.h>

#include "query/trie.h"

/* There is room for it. */
static void append_key(tfidf_key_list *list, tfidf_spelling key) {
    memcpy(list->keys + list->size, key.bytes, key.length);
    list->size += key.length;
    list->keys[list->size++] = (char)TFIDF_KEY_END;
}

tfidf_key_list tfidf_list_keys(const tfidf_counter *counter) {
    tfidf_counted text = tfidf_counter_contents(counter);
    size_t count = text.row_starts[text.rows], size = count + TFIDF_PADDING;
    for (size_t i = 0; i < count; i++) size += spelling_of(&text.terms, text.occurrences[i]).length;
    tfidf_key_list list = {TFIDF_OK, tfidf_alloc(size, 1), 0,
                           count && text.positions && text.positions[count - 1] + 1 != count};
    if (!list.keys) list.status = TFIDF_NO_MEMORY;
    for (size_t i = 0; list.keys && i < count; i++)
        append_key(&list, spelling_of(&text.terms, text.occurrences[i]));
    return list;
}

static size_t words_before(const tfidf_strings *words, tfidf_spelling word) {
    size_t low = 0, high = words->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_spellings(spelling_of(words, middle), word) < 0) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* Appends the terms of the words that start with a word, or with `whole`, that are it. */
static tfidf_status list_starting(const tfidf_lexicon *lexicon, tfidf_spelling word, bool whole,
                                  tfidf_spellings *found) {
    for (size_t at = words_before(lexicon->words, word); at < lexicon->words->count; at++) {
        tfidf_spelling next = spelling_of(lexicon->words, at);
        if (whole ? next.length != word.length : next.length < word.length) break;
        if (memcmp(next.bytes, word.bytes, word.length)) break;
        TRY(append_term_of(lexicon, at, found));
    }
    return TFIDF_OK;
}

static int compare(const void *a, const void *b) {
    return compare_spellings(*(const tfidf_spelling *)a, *(const tfidf_spelling *)b);
}

static tfidf_status join_distinct(tfidf_spelling *terms, size_t count, tfidf_key_list *joined) {
    size_t size = 0;
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        size += terms[i].length + 1;
        sorted = sorted && (!i || compare(terms + i - 1, terms + i) <= 0);
    }
    if (!sorted) qsort(terms, count, sizeof *terms, compare);
    if (!(joined->keys = tfidf_alloc(size + 1, 1))) return TFIDF_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        if (i && !compare(terms + i - 1, terms + i)) continue;
        /* Only a damaged file's words are not UTF-8. */
        if (memchr(terms[i].bytes, TFIDF_KEY_END, terms[i].length)) return TFIDF_DAMAGED;
        append_key(joined, terms[i]);
    }
    return TFIDF_OK;
}

tfidf_key_list tfidf_expand(tfidf_lexicon *const *lexicons, uint64_t count, const char *word,
                            uint64_t size, int edits, bool as_words) {
    tfidf_key_list found = {0};
    tfidf_spelling spelling = spelling_at((const uint8_t *)word, size);
    tfidf_spellings terms = {0};
    for (size_t i = 0; i < count && found.status == TFIDF_OK; i++) {
        tfidf_lexicon lexicon = *lexicons[i];
        if (as_words) lexicon.terms = lexicon.words;
        found.status = edits > 0 ? tfidf_list_near(&lexicon, spelling, (size_t)edits, &terms)
                                 : list_starting(&lexicon, spelling, !edits, &terms);
    }
    if (found.status == TFIDF_OK) found.status = join_distinct(terms.items, terms.count, &found);
    tfidf_free(terms.items);
    return found;
}
