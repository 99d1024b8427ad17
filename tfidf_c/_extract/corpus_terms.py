"""The words that set each label's texts apart, or that stand out in a whole corpus."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import accumulate, compress, pairwise
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.pipeline import check_lengths
from tfidf_c._base import checks, text_input, threads
from tfidf_c._extract.lines import unwrapped
from tfidf_c._extract.phrases import Keyword
from tfidf_c._extract.tagger import Tagger, by_tagger, taggers
from tfidf_c._extract.tokens import numbered
from tfidf_c._native.extract import Kind, Trait

Integers = NDArray[np.int64]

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
    order, chunks = by_tagger(rows, tagger_of)
    bounds = pairwise(accumulate((len(own) for _, own in chunks), initial=0))
    tasks = [
        (*chunk, label_of[order[slice(*it)]]) for chunk, it in zip(chunks, bounds, strict=True)
    ]
    if analyzer and callable(analyzer.tokens):  # users' tokenizers run on the caller's thread alone
        counted = [_count(*task) for task in tasks]
    else:
        counted = threads.run(lambda task: _count(*task), tasks)
    found = list(_best(counted, np.bincount(label_of, minlength=1), k))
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


class _Counts(NamedTuple):
    """The words of some texts. The first four are by spelling, the rest by label and spelling."""

    spellings: list[str]
    stems: list[str]
    shown: list[str]
    df: Integers  # a stem's is at one of its spellings
    labels: Integers
    ids: Integers
    counts: Integers


def _count(tagger: Tagger, texts: list[str], labels: Integers) -> _Counts:
    tagged = tagger.read(list(map(unwrapped, texts)), ())
    spellings, ids, _, starts = tagged.tokens
    grammar = np.array(tagged.grammar, np.int64)
    is_word = ((grammar & Kind.BITS) < Kind.NUMBER) & ((grammar & Trait.BOUND) == 0)
    cells = (np.repeat(labels, np.diff(starts)) * len(spellings) + ids)[is_word[ids]]
    cells, counts = np.unique(cells, return_counts=True)
    shown = spellings
    if tagger.analyzer.lowercase and not all(map(str.isascii, texts)):  # folding changes ß and ı
        shown = [word.replace("İ", "i").lower() for word in tagged.as_written()]
    df = tagged.df() if not labels.any() else np.zeros(len(spellings), np.int64)
    labels, own = np.divmod(cells, max(len(spellings), 1))
    return _Counts(spellings, list(tagged.stems), shown, df, labels, own, counts)


def _best(chunks: list[_Counts], sizes: Integers, k: int) -> Iterator[list[Keyword]]:
    """Yield the best words of each label. ``sizes`` are the labels' numbers of texts."""
    spellings: dict[str, int] = {}
    stems: list[str] = []
    shown: list[str] = []
    columns: list[tuple[NDArray[Any], ...]] = [(np.zeros(0, np.int64),) * 5]
    for chunk in chunks:
        # A spelling keeps its first stem, so that it is one word in texts of two languages.
        numbers = numbered(chunk.spellings, spellings)
        is_new = (numbers >= len(stems)).tolist()
        stems += compress(chunk.stems, is_new)
        shown += compress(chunk.shown, is_new)
        columns.append((chunk.labels, numbers[chunk.ids], chunk.counts, numbers, chunk.df))
    labels, ids, counts, df_ids, df = map(np.concatenate, zip(*columns, strict=True))
    term_of = numbered(stems, {}).astype(np.int64)
    width = max(len(stems), 1)

    # A stem is shown as its commonest spelling in the label.
    cells, counts = _summed(labels * width + ids, counts)
    labels, ids = np.divmod(cells, width)
    commonest = np.argsort(-counts, kind="stable")
    cells = labels * width + term_of[ids]
    ids = ids[commonest][np.unique(cells[commonest], return_index=True)[1]]
    cells, counts = _summed(cells, counts)
    labels, terms = np.divmod(cells, width)

    if len(sizes) == 1:
        scores = counts * np.log((sizes[0] + 1) / np.bincount(term_of[df_ids], df)[terms])
    else:
        scores = _scores(labels, terms, counts, sizes)
    for start, end in pairwise(labels.searchsorted(np.arange(len(sizes) + 1)).tolist()):
        own = scores[start:end]
        least = np.partition(own, -k)[-k] if 0 < k < len(own) else 0
        best = start + np.flatnonzero((own >= least) & (own > 0))
        found = map(Keyword, map(shown.__getitem__, ids[best].tolist()), scores[best].tolist())
        yield sorted(found, key=lambda it: (-it.score, it.term))[:k]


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
