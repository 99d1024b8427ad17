/* A sentence's score is its cosine with the rest of the text, over sqrt(1 + its place / OPENING).
 * Sentences are taken best first, but for those too like one already taken. */
#include "base/topk.h"
#include "weight/formulas.h"

#define OPENING 2.0    /* sentences: fewer favour the lead more, as suits news */
#define TOO_ALIKE 0.65 /* a cosine: lower drops more repeats, and some sentences that only resemble */
#define NONE UINT64_MAX

/* A term's weight in a sentence. Those of chosen sentences are chained by term. */
typedef struct {
    double weight;
    uint64_t sentence, next;
    uint32_t term;
} entry;

typedef struct {
    uint64_t first, end; /* its entries */
    double square, dot;  /* dot: with the sentence under test, and 0 between tests */
} sentence;

typedef struct {
    double total;
    uint64_t sentences, latest, chain; /* the last two are entries */
} term;

typedef struct {
    entry *entries;
    sentence *sentences;
    term *terms;
    uint64_t count;
} matrix;

/* Gives each sentence an entry for each of its terms: the count, times the given idf if any. */
static void gather(matrix *self, const tfidf_passages *passages, const double *idf) {
    uint64_t token = 0, tokens = passages->token_starts[1], used = 0;
    for (uint64_t i = 0; i < self->count; i++) {
        uint64_t limit = i + 1 < self->count ? passages->breaks[i + 1] : NONE, first = used;
        for (; token < tokens && passages->places[2 * token] < limit; token++) {
            uint32_t spelling = passages->spellings[token];
            if (passages->kinds[spelling] == TFIDF_KIND_STOP) continue;
            term *it = &self->terms[passages->terms[spelling]];
            if (!it->sentences || it->latest < first) {
                self->entries[used] = (entry){0, i, NONE, passages->terms[spelling]};
                *it = (term){0, it->sentences + 1, used++, NONE};
            }
            self->entries[it->latest].weight += idf ? idf[spelling] : 1;
        }
        self->sentences[i] = (sentence){first, used, 0, 0};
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
    double text_square = 0;
    for (uint64_t at = 0; at < self->sentences[self->count - 1].end; at++)
        text_square += self->entries[at].weight * self->terms[self->entries[at].term].total;
    for (uint64_t i = 0; i < self->count; i++) {
        const sentence *it = &self->sentences[i];
        double dot = 0;
        for (const entry *at = self->entries + it->first; at < self->entries + it->end; at++)
            dot += at->weight * (self->terms[at->term].total - at->weight);
        double rest_square = fmax(0, text_square - 2 * dot - it->square);
        scores[i] = cosine_of(dot, it->square, rest_square) / sqrt(1 + i / OPENING);
    }
}

static bool repeats_a_chosen_one(matrix *self, const sentence *it) {
    const entry *entries = self->entries;
    for (uint64_t own = it->first; own < it->end; own++)
        for (uint64_t at = self->terms[entries[own].term].chain; at != NONE; at = entries[at].next)
            self->sentences[entries[at].sentence].dot += entries[own].weight * entries[at].weight;
    bool repeats = false;
    for (uint64_t own = it->first; own < it->end; own++)
        for (uint64_t at = self->terms[entries[own].term].chain; at != NONE; at = entries[at].next) {
            sentence *other = &self->sentences[entries[at].sentence];
            if (other->dot) repeats |= cosine_of(other->dot, it->square, other->square) >= TOO_ALIKE;
            other->dot = 0;
        }
    return repeats;
}

static void chain(matrix *self, const sentence *it) {
    for (uint64_t at = it->first; at < it->end; at++) {
        self->entries[at].next = self->terms[self->entries[at].term].chain;
        self->terms[self->entries[at].term].chain = at;
    }
}

tfidf_status tfidf_summarize(const tfidf_passages *passages, const tfidf_weighting *weighting,
                             const double *idf, uint64_t most, const uint64_t *lengths,
                             uint64_t most_length, double *scores, bool *chosen) {
    uint64_t count = passages->break_count;
    if (!count) return TFIDF_OK;
    matrix self = {tfidf_alloc(passages->token_starts[1] + 1, sizeof(entry)),
                   tfidf_alloc(count, sizeof(sentence)),
                   tfidf_alloc_zeroed(passages->term_count + (size_t)1, sizeof(term)), count};
    tfidf_topk top = {0};
    tfidf_status status = self.entries && self.sentences && self.terms
                              ? tfidf_topk_start(&top, count, 0)
                              : TFIDF_NO_MEMORY;
    if (status == TFIDF_OK) {
        gather(&self, passages, idf);
        weigh(&self, weighting, !idf);
        score(&self, scores);
        for (uint64_t i = 0; i < count; i++)
            if (chosen[i]) tfidf_topk_offer(&top, scores[i], i);
        tfidf_topk_finish(&top);
        for (size_t rank = 0; rank < top.best.count; rank++) {
            uint64_t i = top.best.items[rank].id;
            const sentence *it = &self.sentences[i];
            chosen[i] = most && lengths[i] <= most_length && !repeats_a_chosen_one(&self, it);
            if (!chosen[i]) continue;
            chain(&self, it);
            most--, most_length -= lengths[i];
        }
    }
    tfidf_free(self.entries);
    tfidf_free(self.sentences);
    tfidf_free(self.terms);
    tfidf_free(top.best.items);
    return status;
}
