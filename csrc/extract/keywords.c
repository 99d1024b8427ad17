/* A phrase is up to max_words words with no stop word or punctuation between them. Its score is
 *
 *     occurrences * sqrt(characters * the sum of its terms' weights / (1 + first place / OPENING))
 *
 * where an occurrence counts for less if it does not look like a whole noun phrase. */
#include <string.h>

#include "base/topk.h"
#include "extract/words.h"
#include "weight/formulas.h"

#define CUT_EDGE 0.125  /* an occurrence's worth for each side that cuts a longer phrase */
#define WEAK_WORD 0.625 /* and for each weak word in it */
#define LOOSE_END 0.25  /* and if it ends in a modifier */
#define OPENING 50.0    /* words: fewer favour the title more, and later topics less */
#define USES_PER_WORD 3 /* keywords that may share a word: more give less varied lists */

typedef struct {
    uint32_t count, sentences, last_sentence;
} term_tally;

typedef struct {
    double occurrences, best_worth;
    uint32_t count, first_word;
    uint32_t word, length; /* its best occurrence, which is the one shown */
    uint32_t uses;         /* as one word: how many keywords hold it */
    uint32_t covered;      /* as two words: the largest count of a keyword that holds them */
} phrase;

typedef struct {
    const tfidf_passages *passages;
    const tfidf_weighting *weighting;
    const double *idf;
    uint32_t max_words;
    const uint32_t *spellings; /* of the text in hand */
    uint64_t origin;           /* where it starts */
    term_tally *tallies;       /* by term; all zero between texts */
    word_list list;
    ARRAY(double) weights; /* by word */
    /* Word i starts occurrences firsts[i] up to firsts[i + 1], of one word, two words and so on. */
    ARRAY(size_t) firsts;
    ARRAY(tfidf_span) keys; /* by occurrence */
    ARRAY(uint32_t) ids;    /* by occurrence: its phrase */
    ARRAY(phrase) phrases;
    tfidf_table table;
    tfidf_topk top;
} extractor;

static term_tally *tally_of(const extractor *self, uint32_t token) {
    return &self->tallies[self->passages->terms[self->spellings[token]]];
}

static double token_weight(const extractor *self, uint32_t token, uint32_t sentences) {
    uint32_t spelling = self->spellings[token];
    if (!is_keyword_kind(self->passages->kinds[spelling])) return 0;
    const term_tally *tally = tally_of(self, token);
    /* A corpus says more about a word than one text's sentences do: its idf survives the root. */
    double idf = self->idf ? self->idf[spelling] * self->idf[spelling]
                           : idf_part(self->weighting, sentences, tally->sentences);
    return idf * tf_part(TFIDF_TF_LOG, self->weighting, tally->count, (tfidf_document){0, 0}, 0);
}

static tfidf_status weigh_words(extractor *self) {
    const text_word *words = self->list.words.items;
    size_t count = self->list.words.count;
    TRY(RESERVE(self->weights, count));
    for (size_t i = 0; i < count; i++)
        for (uint32_t token = words[i].first_token; token < words[i].end_token; token++) {
            term_tally *tally = tally_of(self, token);
            tally->sentences += !tally->count++ || tally->last_sentence != words[i].sentence;
            tally->last_sentence = words[i].sentence;
        }
    for (size_t i = 0; i < count; i++) {
        self->weights.items[i] = 0;
        for (uint32_t token = words[i].first_token; token < words[i].end_token; token++)
            self->weights.items[i] += token_weight(self, token, words[count - 1].sentence + 1);
    }
    for (uint32_t token = 0; token < words[count - 1].end_token; token++)
        *tally_of(self, token) = (term_tally){0};
    return TFIDF_OK;
}

/* Lists every occurrence of a phrase, and numbers the phrases in order of appearance. */
static tfidf_status find_phrases(extractor *self) {
    const text_word *words = self->list.words.items;
    size_t count = self->list.words.count, found = 0;
    TRY(RESERVE(self->firsts, count + 1));
    for (size_t i = 0; i < count; i++) {
        self->firsts.items[i] = found;
        TRY(RESERVE(self->keys, found + self->max_words));
        for (size_t last = i; last < count && last - i < self->max_words; last++) {
            if (!is_keyword_kind(words[last].kind)) break;
            if (last > i && words[last].link == LINK_BROKEN) break;
            self->keys.items[found++] = (tfidf_span){words[i].key.start, words[last].key.end};
        }
    }
    self->firsts.items[count] = found;
    TRY(RESERVE(self->ids, found));
    tfidf_table_clear(&self->table);
    if (!found) return TFIDF_OK;
    return tfidf_table_add_spans(&self->table, self->list.keys.items, self->keys.items, found,
                                 self->ids.items);
}

/* Unspaced text does not show where its phrases end, so there any edge is as good as another. */
static double edge_worth(uint8_t link, const text_word *outside) {
    return link == LINK_SPACE && outside->kind == TFIDF_KIND_CONTENT ? CUT_EDGE : 1;
}

static tfidf_status count_phrases(extractor *self) {
    const text_word *words = self->list.words.items;
    size_t count = self->list.words.count;
    TRY(RESERVE(self->phrases, self->table.count));
    memset(self->phrases.items, 0, self->table.count * sizeof(phrase));
    for (uint32_t i = 0; i < count; i++) {
        double so_far = i ? edge_worth(words[i].link, &words[i - 1]) : 1;
        uint32_t last = i;
        for (size_t at = self->firsts.items[i]; at < self->firsts.items[i + 1]; at++, last++) {
            if (words[last].kind == TFIDF_KIND_WEAK) so_far *= WEAK_WORD;
            double worth = so_far;
            if (words[last].kind == TFIDF_KIND_MODIFIER) worth *= LOOSE_END;
            if (last + 1 < count) worth *= edge_worth(words[last + 1].link, &words[last + 1]);
            phrase *it = &self->phrases.items[self->ids.items[at]];
            if (!it->count++) it->first_word = i;
            it->occurrences += worth;
            if (worth > it->best_worth)
                it->best_worth = worth, it->word = i, it->length = last - i + 1;
        }
    }
    return TFIDF_OK;
}

static tfidf_keyword keyword_of(const extractor *self, const phrase *it) {
    const text_word *words = self->list.words.items + it->word;
    double weight = 0, characters = 0;
    for (uint32_t i = 0; i < it->length; i++) {
        weight += self->weights.items[it->word + i];
        characters += words[i].end - words[i].start;
    }
    double score = it->occurrences * sqrt(characters * weight / (1 + it->first_word / OPENING));
    return (tfidf_keyword){self->origin + words[0].start, self->origin + words[it->length - 1].end,
                           score};
}

static phrase *phrase_at(const extractor *self, uint32_t word, uint32_t length) {
    return &self->phrases.items[self->ids.items[self->firsts.items[word] + length - 1]];
}

/* Takes the phrase, unless it is a near-repeat: one of its words is used up, or it shares two
 * neighbouring words with a keyword that occurs at least as often. */
static bool take(extractor *self, const phrase *it) {
    uint32_t end = it->word + it->length;
    for (uint32_t word = it->word; word < end; word++) {
        if (phrase_at(self, word, 1)->uses >= USES_PER_WORD) return false;
        if (word + 1 < end && phrase_at(self, word, 2)->covered >= it->count) return false;
    }
    for (uint32_t word = it->word; word < end; word++) {
        phrase_at(self, word, 1)->uses++;
        if (word + 1 < end) phrase_at(self, word, 2)->covered = it->count;
    }
    return true;
}

static tfidf_status extract(extractor *self, uint64_t row, uint64_t most, tfidf_keyword *found,
                            uint64_t *count) {
    *count = 0;
    self->spellings = self->passages->spellings + self->passages->token_starts[row];
    self->origin = self->passages->text_starts[row];
    TRY(tfidf_read_words(self->passages, row, &self->list));
    TRY(find_phrases(self));
    if (!self->table.count) return TFIDF_OK;
    TRY(weigh_words(self));
    TRY(count_phrases(self));

    TRY(tfidf_topk_start(&self->top, self->table.count, 0)); /* all: any number may be skipped */
    for (uint32_t id = 0; id < self->table.count; id++)
        tfidf_topk_offer(&self->top, keyword_of(self, &self->phrases.items[id]).score, id);
    tfidf_topk_finish(&self->top);
    for (size_t rank = 0; rank < self->top.best.count && *count < most; rank++) {
        const phrase *it = &self->phrases.items[self->top.best.items[rank].id];
        if (take(self, it)) found[(*count)++] = keyword_of(self, it);
    }
    return TFIDF_OK;
}

tfidf_status tfidf_keywords(const tfidf_passages *passages, const tfidf_weighting *weighting,
                            const double *idf, uint32_t max_words, uint64_t seed,
                            uint64_t most, tfidf_keyword *found, uint64_t *found_counts) {
    extractor self = {
        .passages = passages, .weighting = weighting, .idf = idf, .max_words = max_words};
    tfidf_table_init(&self.table, seed);
    self.tallies = tfidf_alloc_zeroed(passages->term_count + (size_t)1, sizeof *self.tallies);
    tfidf_status status = self.tallies ? TFIDF_OK : TFIDF_NO_MEMORY;
    for (uint64_t row = 0; row < passages->count && status == TFIDF_OK; row++) {
        status = extract(&self, row, most, found, &found_counts[row]);
        found += found_counts[row];
    }

    void *blocks[] = {self.tallies,       self.list.words.items, self.list.keys.items,
                      self.weights.items, self.firsts.items,     self.keys.items,
                      self.ids.items,     self.phrases.items,    self.top.best.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) tfidf_free(blocks[i]);
    tfidf_table_release(&self.table);
    return status;
}
