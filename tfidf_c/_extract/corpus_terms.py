"""The words that set each label's texts apart, or that stand out in a whole corpus."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.pipeline import check_lengths
from tfidf_c._base import checks, text_input
from tfidf_c._extract.batch import Batch
from tfidf_c._extract.lines import unwrapped
from tfidf_c._extract.phrases import Keyword
from tfidf_c._extract.tagger import Tagger, taggers
from tfidf_c._extract.tokens import as_written, numbered
from tfidf_c._native.extract import Kind, Trait
from tfidf_c._native.strings import Strings, Table

Integers = NDArray[np.signedinteger[Any]]

ALIKE = 1.5  # rates within this factor are about the same


@overload
def top_terms(
    texts: Iterable[Any],
    labels: None = ...,
    k: int = ...,
    *,
    language: str | None = ...,
    analyzer: Analyzer | None = ...,
) -> list[Keyword]: ...
@overload
def top_terms(
    texts: Iterable[Any],
    labels: Iterable[Hashable],
    k: int = ...,
    *,
    language: str | None = ...,
    analyzer: Analyzer | None = ...,
) -> dict[Any, list[Keyword]]: ...
def top_terms(
    texts: Iterable[Any],
    labels: Iterable[Hashable] | None = None,
    k: int = 10,
    *,
    language: str | None = None,
    analyzer: Analyzer | None = None,
) -> list[Keyword] | dict[Any, list[Keyword]]:
    """Return for each label the words that set its texts apart from the rest, best first.

    Args:
        texts: any iterable of texts.
        labels: one for each text, such as its class or cluster. Without them, the result is one
            list, for all the texts.
        k: the most words for a label.
        language: such as "german". By default each text's own, found by its function words.
        analyzer: what words are, and how they are stopped and stemmed, in place of the language's.

    >>> found = top_terms(["Re: plums", "Re: plums, a plum", "Re: rye"], ["jam", "jam", "loaf"])
    >>> {label: [keyword.term for keyword in own] for label, own in found.items()}
    {'jam': ['plums'], 'loaf': ['rye']}
    """
    k = checks.whole_number("k", k)
    tagger_of = taggers(language, analyzer)
    rows = text_input.text_list(texts)
    check_lengths(rows)
    numbers: dict[Any, int] = {}
    label_of = np.zeros(len(rows), np.int64)
    if labels is not None:
        label_of = numbered(_checked(labels, len(rows)), numbers).astype(np.int64)
    batch = Batch(rows, tagger_of, analyzer)
    corpus = _LabelledTokens(
        batch.run(lambda chunk: _TokenChunk(*chunk), batch.chunks), label_of[batch.rows]
    )
    found = list(_best(corpus, np.bincount(label_of, minlength=1), k))
    if labels is None:
        return found[0]
    return {label: found[number] for label, number in numbers.items() if label is not None}


def _checked(labels: Any, count: int) -> list[Any]:
    """Return the labels, with None for a missing one."""
    try:
        listed = [None if text_input.is_missing(it) else it for it in text_input.rows_of(labels)]
        hash(tuple(listed))
    except TypeError:
        raise TypeError(
            f"labels must be a list or a column of strings, numbers or the like, not {labels!r:.60}"
        ) from None
    if len(listed) != count:
        raise ValueError(f"there are {len(listed)} labels for {count} texts")
    return listed


class _TokenChunk:
    """Some texts' tokens."""

    def __init__(self, tagger: Tagger, texts: list[str]) -> None:
        self.tagger, self.texts = tagger, list(map(unwrapped, texts))
        spellings, self.ids, self.places, self.starts = tagger.tokens(self.texts)
        self.spellings = Strings.of(spellings)


class _LabelledTokens:
    """All the chunks' tokens, with one number for each spelling and one for each stem."""

    def __init__(self, chunks: list[_TokenChunk], labels: Integers) -> None:
        self._chunks, self._labels, table = chunks, labels, Table()
        self._numbers = [table.add(chunk.spellings) for chunk in chunks]
        spellings = table.strings()
        self._grammar: dict[Tagger, NDArray[np.uint16]] = {}  # by spelling
        self.terms, stems = np.zeros(len(table), np.int64), Table()
        # A spelling has one stem, the commonest language's, so that it is one word in them all.
        for tagger, _ in reversed(Counter(chunk.tagger for chunk in chunks).most_common()):
            used = np.zeros(len(table), bool)
            for chunk, numbers in zip(chunks, self._numbers, strict=True):
                used[numbers] |= chunk.tagger is tagger
            own = np.flatnonzero(used)
            self._grammar[tagger] = np.zeros(len(table), np.uint16)
            own_stems, self._grammar[tagger][own] = tagger.tags(spellings.take(own).tolist())
            self.terms[own] = stems.add(Strings.of(own_stems))
        self.width = max(len(table), len(stems), 1)

    def _words(self) -> Iterator[tuple[Integers, Integers]]:
        """Yield the row and spelling of each word, a chunk at a time."""
        first = 0
        for chunk, numbers in zip(self._chunks, self._numbers, strict=True):
            rows = np.arange(first, first := first + len(chunk.texts)).repeat(np.diff(chunk.starts))
            ids = numbers[chunk.ids]
            grammar = self._grammar[chunk.tagger][ids]
            counted = (grammar & (Kind.BITS | Trait.BOUND)) < Kind.VERB
            # A lone kanji before a verb's ending is its stem.
            is_kanji = grammar[:-1] == (Kind.WEAK | Trait.UNIT)
            counted[:-1] &= ~is_kanji | (grammar[1:] != (Kind.STOP | Trait.AFTER_VERB))
            yield rows[counted], ids[counted]

    def counts(self) -> tuple[Integers, NDArray[np.float64]]:
        """Return each label × width + spelling that occurs, and how often."""
        cells = (self._labels[rows] * self.width + ids for rows, ids in self._words())
        counted = [np.unique(it, return_counts=True) for it in (np.zeros(0, np.int64), *cells)]
        return _summed(*map(np.concatenate, zip(*counted, strict=True)))

    def df(self) -> Integers:
        df = np.zeros(self.width, np.int64)
        for rows, ids in self._words():
            cells = np.sort(rows * self.width + self.terms[ids])
            np.add.at(df, cells[np.diff(cells, prepend=-1) > 0] % self.width, 1)
        return df

    def written(self, numbers: Integers) -> dict[int, str]:
        """Return how the texts write some spellings, since folding changes letters such as ß."""
        written: dict[int, str] = {}
        wanted = np.zeros(self.width, bool)
        wanted[numbers] = True
        for chunk, own in zip(self._chunks, self._numbers, strict=True):
            ids = own[chunk.ids]
            tokens = np.flatnonzero(wanted[ids])
            found, firsts = np.unique(ids[tokens], return_index=True)
            wanted[found] = False
            words = as_written(chunk.texts, chunk.places, chunk.starts, tokens[firsts])
            if chunk.tagger.analyzer.lowercase:
                small_i = "ı" if chunk.tagger.analyzer.stemmer == "turkish" else "i"
                words = [word.replace("I", small_i).replace("İ", "i").lower() for word in words]
            written.update(zip(found.tolist(), words, strict=True))
        return written


def _best(corpus: _LabelledTokens, sizes: Integers, k: int) -> Iterator[list[Keyword]]:
    """Yield the best words of each label. ``sizes`` are the labels' numbers of texts."""
    cells, counts = corpus.counts()
    labels, ids = np.divmod(cells, corpus.width)
    # A stem is shown as its commonest spelling in the label.
    cells = labels * corpus.width + corpus.terms[ids]
    commonest = np.argsort(-counts, kind="stable")
    ids = ids[commonest][np.unique(cells[commonest], return_index=True)[1]]
    cells, counts = _summed(cells, counts)
    labels, terms = np.divmod(cells, corpus.width)
    if len(sizes) == 1:
        scores = counts * np.log((sizes[0] + 1) / corpus.df()[terms])
    else:
        scores = _scores(labels, terms, counts, sizes)

    order = np.flatnonzero(scores > 0)
    order = order[np.lexsort((ids[order], -scores[order], labels[order]))]
    bounds = labels[order].searchsorted(np.arange(len(sizes) + 1)).tolist()
    best = [order[start:end][:k] for start, end in pairwise(bounds)]
    written = corpus.written(ids[np.concatenate(best)])
    for own in best:
        yield list(map(Keyword, map(written.__getitem__, ids[own].tolist()), scores[own].tolist()))


def _summed(keys: Integers, values: NDArray[Any]) -> tuple[Integers, NDArray[np.float64]]:
    distinct, places = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(places, values).astype(np.float64)


def _scores(
    labels: Integers, terms: Integers, counts: NDArray[Any], sizes: Integers
) -> NDArray[np.float64]:
    """Return count × ln(rate in the label / rate overall), or 0 for a word that all use alike."""
    total, in_label = counts.sum(), np.bincount(labels, counts)[labels]
    overall = np.bincount(terms, counts)[terms]
    stands_out = counts * (total - in_label) >= ALIKE * (overall - counts) * in_label
    # A header comes once a text, so its share of the words is higher where texts are shorter.
    per_text = counts / sizes[labels]
    users = np.bincount(terms)
    least, most = np.full(len(users), np.inf), np.zeros(len(users))
    np.minimum.at(least, terms, per_text)
    np.maximum.at(most, terms, per_text)
    is_header = (users == len(sizes)) & (most < ALIKE * least)
    scores: NDArray[np.float64] = counts * np.log(counts * total / (in_label * overall))
    return np.where(stands_out & ~is_header[terms], scores, 0)
