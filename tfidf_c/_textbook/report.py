"""The walk-through: every textbook step on a few texts, as one page."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.pipeline import tokens_of
from tfidf_c._base.display import counted, escaped, harmless, shortened
from tfidf_c._base.text_input import Texts, rows_of, text_list
from tfidf_c._native import dense
from tfidf_c._native.dense import Reals
from tfidf_c._textbook.steps import (
    Counts,
    format_matrix,
    heading,
    string_list,
    tokenize,
    vocabulary_list,
    vocabulary_table,
)

# A report has a line for each pair of documents, and prints each cell of two dense matrices.
MOST_DOCUMENTS = 500
MOST_CELLS = 5_000_000

QUOTED_CHARACTERS = 200  # of each document
TERM_CHARACTERS = 40  # every row is padded to a term's width, and one token can be a whole text
LISTED_TERMS = 20  # of those that a pair shares
EVERYWHERE = "A term that is in every document has an IDF of 0, and adds nothing to a cosine.\n"
BANDS = ((0.6, "high"), (0.2, "moderate"), (0.0, "low"))  # each with its lowest cosine


@dataclass(frozen=True)
class Steps:
    """The result of each step."""

    texts: list[str]
    terms: list[str]
    tf: Counts
    outside: list[int]  # each document's tokens outside the vocabulary
    idf: Reals
    weights: Reals
    cosines: Reals

    @property
    def labels(self) -> list[str]:
        return [f"D{row}" for row in range(len(self.texts))]


class _ReportText(str):
    """A str that a notebook shows with its line breaks."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        lines = "\n".join(map(escaped, self.split("\n")))
        return f'<pre style="white-space: pre; overflow-x: auto">{lines}</pre>'

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


def report(
    texts: Texts,
    vocabulary: Iterable[str] | None = None,
    *,
    analyzer: Callable[[str], list[str]] | None = None,
) -> str:
    """Walk through TF-IDF on some texts: counts, IDF, weights, cosines and what they mean.

    Args:
        texts: at most 500, and at most 5,000,000 texts × terms.
        vocabulary: the terms to count, which an analyzer folds but does not stem. By default, every
            token in order of first appearance. Tokens outside it are counted in a last section.
        analyzer: an ``Analyzer`` to use in place of ``tokenize``.

    >>> print(report(["red apple", "green apple", "blue sky"]).split("\\n\\n")[-1], end="")
    Interpretation:
      D0-D1: share only 'apple' -> low similarity
      D0-D2: share no words -> low similarity
      D1-D2: share no words -> low similarity
    """
    return _ReportText(describe(take_steps(texts, vocabulary, analyzer)))


def take_steps(
    texts: Texts,
    vocabulary: Iterable[str] | None,
    analyzer: Callable[[str], list[str]] | None,
) -> Steps:
    if analyzer is not None and not callable(analyzer):
        raise TypeError(f"analyzer must be Analyzer(...) or None, not {analyzer!r}")
    given = isinstance(analyzer, Analyzer) and analyzer.tokens == "given"
    first = islice(rows_of(texts), MOST_DOCUMENTS + 1)
    documents: list[Any] = (
        [tokens_of(value, row) for row, value in enumerate(first)] if given else text_list(first)
    )
    if not documents:
        raise ValueError("a report needs at least one text")
    if len(documents) > MOST_DOCUMENTS:
        raise _too_large(f"{MOST_DOCUMENTS} documents")

    terms = [] if vocabulary is None else vocabulary_list(vocabulary)
    if isinstance(analyzer, Analyzer):
        terms = list(map(analyzer.fold, terms))
    seen: dict[str, None] = {}
    tokens = []
    for text in documents:
        found = (analyzer or tokenize)(text)
        own = analyzer is None or isinstance(analyzer, Analyzer)
        tokens.append(found if own else string_list("the analyzer's result", found))
        if vocabulary is None:
            seen.update(dict.fromkeys(tokens[-1]))
        if len(documents) * len(terms or seen) > MOST_CELLS:
            raise _too_large(f"{MOST_CELLS:,} documents × terms")
    terms = terms or list(seen)

    table = vocabulary_table(terms)
    rows, outside = zip(*(dense.compute_tf(some, table) for some in tokens), strict=True)
    tf = np.array(rows, np.float64)
    idf = dense.compute_idf(tf)
    weights = dense.compute_tfidf(tf, idf)
    cosines = dense.cosine_matrix(weights)
    written = list(map(" ".join, documents)) if given else documents
    return Steps(written, terms, np.array(rows), list(outside), idf, weights, cosines)


def describe(steps: Steps) -> str:
    return "\n".join(f"{title}\n{body}" for title, body in _sections(steps))


def _too_large(limit: str) -> ValueError:
    return ValueError(
        f"a report shows every number, so it takes at most {limit}; "
        "give it fewer, or vectorize them all"
    )


def _sections(steps: Steps) -> Iterator[tuple[str, str]]:
    labels, size = steps.labels, len(steps.texts)
    terms = [shortened(harmless(term), TERM_CHARACTERS) for term in steps.terms]
    quoted = (f'"{harmless(shortened(text, QUOTED_CHARACTERS))}"' for text in steps.texts)
    yield heading("TF-IDF Document Similarity"), ""
    yield "Documents:", _listed(zip(labels, quoted, strict=True))
    yield heading("Term Frequency (TF) Matrix"), format_matrix(labels, terms, steps.tf)
    yield (
        heading("Inverse Document Frequency (IDF)"),
        f"N = {counted(size, 'document')}\n"
        + format_matrix(["IDF"], terms, steps.idf[np.newaxis], corner="Term")
        + (EVERYWHERE if size > 1 and steps.tf.all(axis=0).any() else ""),
    )
    yield heading("TF-IDF Weighted Matrix"), format_matrix(labels, terms, steps.weights)
    yield (
        heading(f"Cosine Similarity Matrix ({size}x{size})"),
        format_matrix(labels, labels, steps.cosines),
    )
    if size > 1:
        yield "Interpretation:", _listed(_pairs(steps, terms))
    if any(steps.outside):
        counts = (counted(count, "token") for count in steps.outside)
        yield heading("Out-of-Vocabulary Tokens"), _listed(zip(labels, counts, strict=True))


def _pairs(steps: Steps, terms: list[str]) -> Iterator[tuple[str, str]]:
    labels, present = steps.labels, steps.tf > 0
    for first, cosines in enumerate(steps.cosines.tolist()):
        own = np.flatnonzero(present[first])
        for second in range(first + 1, len(labels)):
            shared = own[present[second, own]]
            names = [terms[term] for term in shared[:LISTED_TERMS].tolist()]
            band = next(name for lowest, name in BANDS if cosines[second] >= lowest)
            yield (
                f"{labels[first]}-{labels[second]}",
                f"share {_shared_words(names, len(shared))} -> {band} similarity",
            )


def _shared_words(first_ones: list[str], count: int) -> str:
    if count == 0:
        return "no words"
    if count == 1:
        return f"only '{first_ones[0]}'"
    more = f" and {count - len(first_ones):,} more" if count > len(first_ones) else ""
    return f"common words ({', '.join(first_ones)}{more})"


def _listed(entries: Iterable[tuple[str, str]]) -> str:
    return "".join(f"  {label}: {entry}\n" for label, entry in entries)
