"""A vectorizer's fit in the file container. See docs/file-format.md."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from tfidf_c._analysis import Analyzer, analyzer_from_json, analyzer_to_json
from tfidf_c._base import checks
from tfidf_c._base.container import Contents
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
    arrays: dict[str, Any] = {
        "terms": vocabulary.terms.data,
        "term_offsets": vocabulary.terms.offsets,
        "df": vocabulary.df,
    }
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
    terms = Strings.checked(
        contents.array("terms", np.uint8), contents.array("term_offsets", np.uint64)
    )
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
    )
    if not len(terms) or vocabulary.df.max() > vocabulary.documents:
        raise ValueError("the document frequencies are impossible")
    if not (terms.are_ascending() if settings.given is None else len(terms.table) == len(terms)):
        raise ValueError("the terms are repeated or out of order")
    model = settings.unpruned_model(vocabulary)
    return Fit.of(settings, model, checks.flag("pruned", saved["pruned"]))
