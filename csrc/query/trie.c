#include "query/trie.h"

#define LEAF_WORDS 4    /* more makes the trie smaller, and a search read more words */
#define DEEPEST_LEAF 32 /* bytes: this bounds a search's recursion */

typedef ARRAY(uint8_t) depths;

static tfidf_status append(tfidf_trie *trie, depths *depth, tfidf_branch node, size_t bytes) {
    if (trie->nodes.count == UINT32_MAX) return TFIDF_TOO_LARGE;
    TRY(RESERVE(trie->nodes, trie->nodes.count + 1));
    TRY(RESERVE(*depth, trie->nodes.count + 1));
    depth->items[trie->nodes.count] = (uint8_t)bytes;
    trie->nodes.items[trie->nodes.count++] = node;
    return TFIDF_OK;
}

/* Appends a node for each letter that some words have after `bytes`, and then the spare one. */
static tfidf_status branch(tfidf_trie *trie, depths *depth, uint32_t first, uint32_t end,
                           size_t bytes) {
    for (uint32_t word = first; word < end;) {
        uint32_t letter = letter_at(&trie->words, word, bytes);
        size_t below = letter == END_OF_WORD ? DEEPEST_LEAF : bytes + letter_size(letter);
        TRY(append(trie, depth, (tfidf_branch){.letter = letter, .first_word = word}, below));
        while (++word < end && letter_at(&trie->words, word, bytes) == letter) {}
    }
    return append(trie, depth, (tfidf_branch){.first_word = end}, DEEPEST_LEAF);
}

static uint32_t letters_of(const tfidf_strings *words, uint32_t word, size_t offset) {
    uint32_t bits = 0;
    for (uint32_t letter; (letter = letter_at(words, word, offset)); offset += letter_size(letter))
        bits |= letter_bit(letter);
    return bits;
}

static void gather_letters(tfidf_trie *trie, const uint8_t *depth) {
    tfidf_branch *nodes = trie->nodes.items;
    for (size_t at = trie->nodes.count; at--;) {
        tfidf_branch *node = nodes + at;
        if (at && node->letter == END_OF_WORD) continue;
        for (size_t child = node->first_child; child < node[1].first_child; child++)
            if (nodes[child].letter != END_OF_WORD)
                node->below |= letter_bit(nodes[child].letter) | nodes[child].below;
        if (node->first_child < node[1].first_child) continue;
        for (uint32_t word = node->first_word; word < node[1].first_word; word++)
            node->below |= letters_of(&trie->words, word, depth[at]);
    }
}

static tfidf_status build(tfidf_trie *trie, depths *depth) {
    TRY(append(trie, depth, (tfidf_branch){0}, 0));
    TRY(append(trie, depth, (tfidf_branch){.first_word = trie->words.count}, DEEPEST_LEAF));
    for (size_t at = 0; at < trie->nodes.count; at++) {
        tfidf_branch *node = &trie->nodes.items[at];
        node->first_child = (uint32_t)trie->nodes.count;
        if (depth->items[at] < DEEPEST_LEAF && node[1].first_word - node->first_word > LEAF_WORDS)
            TRY(branch(trie, depth, node->first_word, node[1].first_word, depth->items[at]));
    }
    gather_letters(trie, depth->items);
    return TFIDF_OK;
}

tfidf_trie *tfidf_trie_new(const tfidf_strings *words) {
    tfidf_trie *trie = tfidf_alloc_zeroed(1, sizeof *trie);
    if (!trie) return NULL;
    trie->words = *words;
    depths depth = {0};
    tfidf_status status = build(trie, &depth);
    tfidf_free(depth.items);
    if (status == TFIDF_OK) return trie;
    tfidf_trie_free(trie);
    return NULL;
}

void tfidf_trie_free(tfidf_trie *trie) {
    if (trie) tfidf_free(trie->nodes.items);
    tfidf_free(trie);
}
