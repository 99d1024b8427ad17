"""A vectorizer's fit in the file container. See docs/file-format.md."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from tfidf_c._analysis import Analyzer, analyzer_from_json, analyzer_to_json
from tfidf_c._base import checks
from tfidf_c._base.container import Contents
from tfidf_c._counts.stems import Stems
from tfidf_c._counts.vocabulary import Vocabulary
from tfidf_c._native.strings import Strings
from tfidf_c._vectorize.fitting import Fit, Settings
from tfidf_c._vectorize.pruning import Pruning
from tfidf_c._weighting import weighting_from_json, weighting_to_json

KIND = "Vectorizer"
DTYPES = "float64", "float32"


def to_contents(fit: Fit, analyzer: Analyzer | None = None) -> Contents:
    """Return a fit's model, without the terms that are pruned from it."""
    settings, vocabulary = fit.settings, fit.model.vocabulary
    arrays = {**_arrays("term", vocabulary.terms), "df": vocabulary.df}
    if settings.analyzer.stemmer:
        words, stems = vocabulary.stems.pairs
        arrays |= _arrays("word", words) | _arrays("stem", stems)
    if settings.needs_totals:
        arrays["totals"] = vocabulary.totals
    saved = {
        "analyzer": analyzer_to_json(analyzer or settings.analyzer),
        "weighting": weighting_to_json(settings.weighting),
        "pruning": dataclasses.asdict(settings.pruning),
        "dtype": settings.dtype.name,
        "given": settings.given is not None,
        "pruned": fit.lost_terms,
        "documents": vocabulary.documents,
        "total_length": vocabulary.total_length,
    }
    return Contents(KIND, saved, arrays)


def from_contents(contents: Contents, analyzer: Analyzer | None = None) -> Fit:
    saved = contents.settings
    terms = _strings(contents, "term")
    settings = Settings(
        analyzer or analyzer_from_json(saved["analyzer"]),
        weighting_from_json(saved["weighting"]),
        Pruning(**saved["pruning"]),
        terms if checks.flag("given", saved["given"]) else None,
        np.dtype(checks.one_of("dtype", saved["dtype"], DTYPES)),
    )
    vocabulary = Vocabulary(
        terms,
        contents.array("df", np.uint64, len(terms)),
        contents.array("totals", np.uint64, len(terms)) if settings.needs_totals else None,
        checks.whole_number("documents", saved["documents"], 0, 2**53),
        checks.whole_number("total_length", saved["total_length"], 0, 2**63),
        _stems(contents),
    )
    if not len(terms) or vocabulary.df.max() > vocabulary.documents:
        raise ValueError("the document frequencies are impossible")
    if not (terms.are_ascending() if settings.given is None else len(terms.table) == len(terms)):
        raise ValueError("the terms are repeated or out of order")
    model = settings.unpruned_model(vocabulary)
    return Fit.of(settings, model, checks.flag("pruned", saved["pruned"]))


def _stems(contents: Contents) -> Stems:
    if "words" not in contents.arrays:
        return Stems()
    words, stems = _strings(contents, "word"), _strings(contents, "stem")
    if len(words) != len(stems):
        raise ValueError("the words and their stems differ in number")
    return Stems.of(words, stems)


def _arrays(name: str, strings: Strings) -> dict[str, Any]:
    return {f"{name}s": strings.data, f"{name}_offsets": strings.offsets}


def _strings(contents: Contents, name: str) -> Strings:
    data = contents.array(f"{name}s", np.uint8)
    return Strings.checked(data, contents.array(f"{name}_offsets", np.uint64))
