/* A phrase is up to max_words words with no stop word or punctuation between them, or a name.
 * Its score is
 *
 *     occurrences * sqrt(characters * the sum of its terms' weights / (1 + first place / OPENING))
 *
 * where an occurrence counts for less if it does not look like a whole noun phrase: see worth.c. */
#include <string.h>

#include "base/topk.h"
#include "extract/words.h"
#include "weight/formulas.h"

#define OPENING 50.0     /* words: fewer favour the title more, and later topics less */
#define NEVER_APART 0.25 /* the worth of a word that always has the same neighbour */
#define USES_PER_WORD 3  /* keywords that may share a word: more give less varied lists */
#define NAMES_FROM 3     /* a max_words from which a whole name may be longer than that */
#define LONGEST_NAME 6   /* words: a longer run of capitalised words is a title */

#define RANKED_FIRST 32        /* phrases: enough for most lists, and quick to sort */
#define KEYS_AT_ONCE (1 << 20) /* between two looks at whether the call is abandoned */

typedef struct {
    uint32_t count, sentences, last_sentence;
} term_tally;

typedef struct {
    double occurrences, best_worth;
    uint32_t count, first_word;
    uint32_t word, length; /* its best occurrence, which is the one shown */
    uint32_t uses;         /* as one word: how many keywords hold it */
    uint32_t covered;      /* as one or two words: the count of a keyword that holds them */
} phrase;

typedef struct {
    const tfidf_tagged_texts *texts;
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
    return &self->tallies[self->texts->terms[self->spellings[token]]];
}

static double token_weight(const extractor *self, uint32_t token, uint32_t sentences) {
    uint32_t spelling = self->spellings[token];
    const term_tally *tally = tally_of(self, token);
    /* A corpus says more about a word than one text's sentences do: its idf survives the root. */
    double idf = self->idf ? self->idf[spelling] * self->idf[spelling]
                           : idf_part(self->weighting, sentences, tally->sentences);
    return idf * tf_part(TFIDF_TF_LOG, self->weighting, tally->count, (tfidf_document){0, 0}, 0);
}

/* A compound weighs as its content does. One that has none, such as "U.S.", weighs as a whole. */
static double word_weight(const extractor *self, const text_word *word, uint32_t sentences) {
    double content = 0, whole = 0;
    bool has_content = false;
    for (uint32_t token = word->first_token; token < word->end_token; token++) {
        double weight = token_weight(self, token, sentences);
        whole += weight;
        uint16_t grammar = self->texts->grammar[self->spellings[token]];
        if (is_keyword_kind(grammar & TFIDF_KIND_BITS)) content += weight, has_content = true;
    }
    return has_content ? content : whole;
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
    uint32_t sentences = words[count - 1].sentence + 1;
    for (size_t i = 0; i < count; i++)
        self->weights.items[i] =
            is_keyword_kind(words[i].kind) ? word_weight(self, &words[i], sentences) : 0;
    for (uint32_t token = 0; token < words[count - 1].end_token; token++)
        *tally_of(self, token) = (term_tally){0};
    return TFIDF_OK;
}

/* Numbers the first `count` keys in order of appearance, and counts each in its phrase. */
static tfidf_status count_keys(extractor *self, size_t count) {
    tfidf_table_clear(&self->table);
    TRY(RESERVE(self->ids, count));
    for (size_t done = 0; done < count; done += KEYS_AT_ONCE) {
        if (is_abandoned(self->texts)) return ABANDONED;
        TRY(tfidf_table_add_spans(&self->table, self->list.keys.items, self->keys.items + done,
                                  MINIMUM(count - done, KEYS_AT_ONCE), self->ids.items + done));
    }
    TRY(RESERVE(self->phrases, self->table.count + (size_t)1));
    memset(self->phrases.items, 0, self->table.count * sizeof(phrase));
    for (size_t at = 0; at < count; at++) self->phrases.items[self->ids.items[at]].count++;
    return TFIDF_OK;
}

static tfidf_status mark_recurring_pairs(extractor *self) {
    text_word *words = self->list.words.items;
    size_t count = self->list.words.count, pairs = 0;
    TRY(RESERVE(self->keys, count));
    for (size_t i = 1; i < count; i++)
        if (words[i].link != LINK_BROKEN)
            self->keys.items[pairs++] = (tfidf_span){words[i - 1].key.start, words[i].key.end};
    TRY(count_keys(self, pairs));
    for (size_t i = 1, pair = 0; i < count; i++)
        if (words[i].link != LINK_BROKEN)
            words[i].recurs = self->phrases.items[self->ids.items[pair++]].count > 1;
    return TFIDF_OK;
}

/* Lists every run of words that is a phrase, or may be inside one. */
static tfidf_status find_phrases(extractor *self) {
    const text_word *words = self->list.words.items;
    size_t count = self->list.words.count, found = 0;
    uint32_t longest_name = self->max_words < NAMES_FROM ? 0 : LONGEST_NAME;
    TRY(RESERVE(self->firsts, count + 1));
    for (size_t i = 0; i < count; i++) {
        self->firsts.items[i] = found;
        TRY(RESERVE(self->keys, found + self->max_words + LONGEST_NAME));
        bool is_name = true;
        for (size_t last = i; last < count; last++) {
            if (!is_keyword_kind(words[last].kind) && words[last].link != LINK_NAME) break;
            if (last > i && words[last].link == LINK_BROKEN) break;
            is_name &= last == i || words[last].link == LINK_NAME;
            if (last - i >= self->max_words && !(is_name && last - i < longest_name)) break;
            self->keys.items[found++] = (tfidf_span){words[i].key.start, words[last].key.end};
        }
    }
    self->firsts.items[count] = found;
    return count_keys(self, found);
}

static phrase *phrase_at(const extractor *self, uint32_t word, uint32_t length) {
    return &self->phrases.items[self->ids.items[self->firsts.items[word] + length - 1]];
}

/* How often a word and the next occur as a pair, or 0 if they are not in one phrase. */
static uint32_t pair_count(const extractor *self, uint32_t word) {
    bool is_pair = self->firsts.items[word + 1] - self->firsts.items[word] > 1;
    return is_pair ? phrase_at(self, word, 2)->count : 0;
}

/* What the rest of the text says of a word as a keyword on its own. */
static double lone_worth(const extractor *self, uint32_t word) {
    uint32_t count = phrase_at(self, word, 1)->count;
    if (count == 1) return self->list.words.items[word].kind != TFIDF_KIND_WEAK; /* a verb, then */
    bool in_pair = pair_count(self, word) >= count || (word && pair_count(self, word - 1) >= count);
    return in_pair ? NEVER_APART : 1;
}

static void weigh_phrases(extractor *self) {
    const text_word *words = self->list.words.items, *end = words + self->list.words.count;
    for (uint32_t i = 0; i < self->list.words.count && !is_abandoned(self->texts); i++) {
        uint32_t last = i;
        for (size_t at = self->firsts.items[i]; at < self->firsts.items[i + 1]; at++, last++) {
            double worth = tfidf_phrase_worth(&words[i], &words[last], end, self->max_words);
            if (last == i) worth *= lone_worth(self, i);
            phrase *it = &self->phrases.items[self->ids.items[at]];
            if (!it->occurrences) it->first_word = i;
            it->occurrences += worth;
            if (worth > it->best_worth)
                it->best_worth = worth, it->word = i, it->length = last - i + 1;
        }
    }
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

/* Takes the phrase, unless it is a near-repeat: one of its words is used up, or it shares two
 * neighbouring words with a keyword that occurs at least as often. A lone word is one if it occurs
 * only in a name that is a keyword. */
static bool take(extractor *self, const phrase *it) {
    const text_word *words = self->list.words.items;
    uint32_t end = it->word + it->length;
    if (it->length == 1 && it->covered >= it->count) return false;
    bool cuts_name = words[it->word].link == LINK_NAME ||
                     (end < self->list.words.count && words[end].link == LINK_NAME);
    for (uint32_t word = it->word; word < end; word++) {
        if (phrase_at(self, word, 1)->uses >= USES_PER_WORD) return false;
        if (word + 1 == end || phrase_at(self, word, 2)->covered < it->count) continue;
        /* Two whole names may share "Bank of" or "iPhone 15". */
        bool connects = MAXIMUM(words[word].kind, words[word + 1].kind) >= TFIDF_KIND_NUMBER;
        if (cuts_name || !connects) return false;
    }
    for (uint32_t word = it->word; word < end; word++) {
        phrase *alone = phrase_at(self, word, 1);
        alone->uses += is_keyword_kind(words[word].kind);
        bool in_name = words[word].link == LINK_NAME ||
                       (word + 1 < end && words[word + 1].link == LINK_NAME);
        if (in_name) alone->covered = MAXIMUM(alone->covered, it->count);
        if (word + 1 < end) phrase_at(self, word, 2)->covered = it->count;
    }
    return true;
}

/* Any number of the best may be near-repeats, so more are ranked for as long as more are needed. */
static tfidf_status choose(extractor *self, uint64_t most, tfidf_keyword *found, uint64_t *count) {
    for (size_t rank = 0, ranked = RANKED_FIRST; *count < most; ranked *= RANKED_FIRST) {
        if (is_abandoned(self->texts)) return ABANDONED;
        TRY(tfidf_topk_start(&self->top, MINIMUM(ranked, self->table.count), 0));
        for (uint32_t id = 0; id < self->table.count; id++) {
            const phrase *it = &self->phrases.items[id];
            if (it->occurrences) tfidf_topk_offer(&self->top, keyword_of(self, it).score, id);
        }
        tfidf_topk_finish(&self->top);
        for (; rank < self->top.best.count && *count < most; rank++) {
            const phrase *it = &self->phrases.items[self->top.best.items[rank].id];
            if (take(self, it)) found[(*count)++] = keyword_of(self, it);
        }
        if (self->top.best.count < ranked) break;
    }
    return TFIDF_OK;
}

static tfidf_status extract(extractor *self, uint64_t row, uint64_t most, tfidf_keyword *found,
                            uint64_t *count) {
    *count = 0;
    self->spellings = self->texts->spellings + self->texts->token_starts[row];
    self->origin = self->texts->text_starts[row];
    TRY(tfidf_read_words(self->texts, row, &self->list));
    if (!self->list.words.count) return TFIDF_OK;
    TRY(mark_recurring_pairs(self));
    tfidf_read_context(self->list.words.items, self->list.words.count);
    TRY(find_phrases(self));
    if (!self->table.count) return TFIDF_OK;
    TRY(weigh_words(self));
    weigh_phrases(self);
    return choose(self, most, found, count);
}

tfidf_status tfidf_keywords(const tfidf_tagged_texts *texts, const tfidf_weighting *weighting,
                            const double *idf, uint32_t max_words, uint64_t seed,
                            uint64_t most, tfidf_keyword *found, uint64_t *found_counts) {
    extractor self = {
        .texts = texts, .weighting = weighting, .idf = idf, .max_words = max_words};
    tfidf_table_init(&self.table, seed);
    self.tallies = tfidf_alloc_zeroed(texts->term_count + (size_t)1, sizeof *self.tallies);
    tfidf_status status = self.tallies ? TFIDF_OK : TFIDF_NO_MEMORY;
    for (uint64_t row = 0; row < texts->count && status == TFIDF_OK; row++) {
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
