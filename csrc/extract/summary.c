/* A sentence scores its cosine with the rest of the text, over sqrt(1 + its place / the opening).
 * Sentences are taken best first, but for those too like one already taken. */
#include "base/topk.h"
#include "extract/words.h"
#include "weight/formulas.h"

/* The opening is this many sentences, or a long text's sentences over OPENING_SHARES. A shorter one
 * favours the lead more, as suits news. */
#define OPENING 2.0
#define OPENING_SHARES 20.0
#define TOO_ALIKE 0.65 /* a cosine: lower drops more repeats, and more that merely resemble */
#define NONE UINT64_MAX

/* A term's weight in a sentence. The rarer ones of chosen sentences are chained by term. */
typedef struct {
    double weight;
    uint64_t sentence, next;
    uint32_t term;
} entry;

typedef struct {
    uint64_t first, end;  /* its entries */
    uint64_t compared_to; /* the last sentence that it was compared to */
    double square;
} sentence;

typedef struct {
    double total, tested; /* its weight in the text, and in the sentence under test */
    uint64_t sentences, latest, chain; /* the last two are entries */
} term;

typedef struct {
    entry *entries;
    sentence *sentences;
    term *terms;
    uint64_t count;
} matrix;

/* Gives each sentence an entry for each of its terms: the count, times the given idf if any. */
static void gather(matrix *self, const tfidf_tagged_texts *texts, const double *idf) {
    uint64_t token = 0, tokens = texts->token_starts[1], used = 0;
    for (uint64_t i = 0; i < self->count; i++) {
        uint64_t limit = i + 1 < self->count ? texts->breaks[i + 1] : NONE, first = used;
        for (; token < tokens && texts->places[2 * token] < limit; token++) {
            uint32_t spelling = texts->spellings[token];
            if ((texts->grammar[spelling] & TFIDF_KIND_BITS) == TFIDF_KIND_STOP) continue;
            term *it = &self->terms[texts->terms[spelling]];
            if (!it->sentences || it->latest < first) {
                self->entries[used] = (entry){0, i, NONE, texts->terms[spelling]};
                *it = (term){0, 0, it->sentences + 1, used++, NONE};
            }
            self->entries[it->latest].weight += idf ? idf[spelling] : 1;
        }
        self->sentences[i] = (sentence){first, used, NONE, 0};
    }
}

static void weigh(matrix *self, const tfidf_weighting *weighting, bool by_sentences) {
    for (uint64_t at = 0; at < self->sentences[self->count - 1].end; at++) {
        entry *it = &self->entries[at];
        if (by_sentences)
            it->weight *= idf_part(weighting, self->count, self->terms[it->term].sentences);
        self->terms[it->term].total += it->weight;
        self->sentences[it->sentence].square += it->weight * it->weight;
    }
}

static void score(const matrix *self, double *scores) {
    double opening = fmax(OPENING, self->count / OPENING_SHARES), text_square = 0;
    for (uint64_t at = 0; at < self->sentences[self->count - 1].end; at++)
        text_square += self->entries[at].weight * self->terms[self->entries[at].term].total;
    for (uint64_t i = 0; i < self->count; i++) {
        const sentence *it = &self->sentences[i];
        double dot = 0;
        for (const entry *at = self->entries + it->first; at < self->entries + it->end; at++)
            dot += at->weight * (self->terms[at->term].total - at->weight);
        double rest_square = fmax(0, text_square - 2 * dot - it->square);
        scores[i] = cosine_of(dot, it->square, rest_square) / sqrt(1 + i / opening);
    }
}

static bool is_like_tested(const matrix *self, const sentence *it, double tested_square) {
    double dot = 0;
    for (const entry *at = self->entries + it->first; at < self->entries + it->end; at++)
        dot += at->weight * self->terms[at->term].tested;
    return cosine_of(dot, it->square, tested_square) >= TOO_ALIKE;
}

static bool repeats_a_chosen_one(matrix *self, uint64_t number) {
    const sentence *it = &self->sentences[number];
    const entry *entries = self->entries, *first = entries + it->first, *end = entries + it->end;
    for (const entry *own = first; own < end; own++) self->terms[own->term].tested = own->weight;
    bool repeats = false;
    for (const entry *own = first; own < end; own++) {
        uint64_t at = self->terms[own->term].chain;
        for (; at != NONE && !repeats; at = entries[at].next) {
            sentence *other = &self->sentences[entries[at].sentence];
            repeats = other->compared_to != number && is_like_tested(self, other, it->square);
            other->compared_to = number;
        }
    }
    for (const entry *own = first; own < end; own++) self->terms[own->term].tested = 0;
    return repeats;
}

/* The part of a sentence's square that comes from terms found in more than `rare` sentences. */
static double common_square(const matrix *self, const sentence *it, uint64_t rare) {
    double square = 0;
    for (const entry *at = self->entries + it->first; at < self->entries + it->end; at++)
        if (self->terms[at->term].sentences > rare) square += at->weight * at->weight;
    return square;
}

/* Common terms would make long chains, and are left out while they are safe to: sharing only
 * those, a cosine is at most the square root of their share. The 0.99 is room for rounding. */
static void chain(matrix *self, const sentence *it) {
    uint64_t rare = 1;
    while (common_square(self, it, rare) > 0.99 * TOO_ALIKE * TOO_ALIKE * it->square) rare *= 2;
    for (uint64_t at = it->first; at < it->end; at++) {
        term *held = &self->terms[self->entries[at].term];
        if (held->sentences > rare) continue;
        self->entries[at].next = held->chain;
        held->chain = at;
    }
}

tfidf_status tfidf_summarize(const tfidf_tagged_texts *texts, const tfidf_weighting *weighting,
                             const double *idf, uint64_t most, const uint64_t *lengths,
                             uint64_t most_length, double *scores, bool *chosen) {
    uint64_t count = texts->break_count;
    if (!count) return TFIDF_OK;
    matrix self = {tfidf_alloc(texts->token_starts[1] + 1, sizeof(entry)),
                   tfidf_alloc(count, sizeof(sentence)),
                   tfidf_alloc_zeroed(texts->term_count + (size_t)1, sizeof(term)), count};
    tfidf_topk top = {0};
    tfidf_status status = self.entries && self.sentences && self.terms
                              ? tfidf_topk_start(&top, count, 0)
                              : TFIDF_NO_MEMORY;
    if (status == TFIDF_OK) {
        gather(&self, texts, idf);
        weigh(&self, weighting, !idf);
        score(&self, scores);
        for (uint64_t i = 0; i < count; i++)
            if (chosen[i]) tfidf_topk_offer(&top, scores[i], i);
        tfidf_topk_finish(&top);
        for (size_t rank = 0; rank < top.best.count && !is_abandoned(texts); rank++) {
            uint64_t i = top.best.items[rank].id;
            chosen[i] = most && lengths[i] <= most_length && !repeats_a_chosen_one(&self, i);
            if (!chosen[i]) continue;
            chain(&self, &self.sentences[i]);
            most--, most_length -= lengths[i];
        }
    }
    tfidf_free(self.entries);
    tfidf_free(self.sentences);
    tfidf_free(self.terms);
    tfidf_free(top.best.items);
    return status;
}
