"""What a vectorizer has learnt, with the settings that it learnt it under."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tfidf_c._analysis import Analyzer, Pipeline
from tfidf_c._base.errors import NotFittedError
from tfidf_c._base.lazy import cached_property
from tfidf_c._base.text_input import Texts
from tfidf_c._base.threads import Progress
from tfidf_c._counts.counting import Tally, count
from tfidf_c._counts.vocabulary import Places, Vocabulary, columns_of, merge_all
from tfidf_c._native.strings import Strings
from tfidf_c._vectorize.model import Model
from tfidf_c._vectorize.pruning import Pruning, stems_in
from tfidf_c._weighting import Weighting


@dataclass(frozen=True)
class Settings:
    """A vectorizer's parameters, checked."""

    analyzer: Analyzer
    weighting: Weighting
    pruning: Pruning
    given: Strings | None
    dtype: np.dtype[Any]

    @property
    def needs_totals(self) -> bool:
        return self.pruning.max_features is not None and self.given is None

    def count(
        self,
        texts: Texts,
        rows: bool,
        progress: Progress | None = None,
        pipeline: Pipeline | None = None,
    ) -> Tally:
        kept: dict[str, Any] = {
            "rows": rows,
            "totals": self.needs_totals,
            "stems": bool(self.analyzer.stemmer),
        }
        pipeline = pipeline or self.analyzer.pipeline
        return count(texts, pipeline, known=self.given, progress=progress, **kept)

    def model_of(self, seen: Vocabulary) -> tuple[Model, Places | None]:
        """Prune, and give each seen term's column, or None if all have stayed."""
        vocabulary, columns = seen, None
        if self.given is None and len(kept := self.pruning.kept(seen)) < len(seen.terms):
            vocabulary, columns = seen.take(kept), columns_of(kept, len(seen.terms))
        if not len(vocabulary.terms):
            raise ValueError(f"the vocabulary is empty: {self.pruning.why_none_stays(seen)}")
        if self.analyzer.stemmer and (self.given is not None or columns is not None):
            stays = partial(stems_in, vocabulary.terms, self.analyzer)
            vocabulary = replace(vocabulary, stems=replace(vocabulary.stems, stays=stays))
        return self.unpruned_model(vocabulary), columns

    def unpruned_model(self, vocabulary: Vocabulary) -> Model:
        return Model(self.analyzer, self.weighting, self.dtype, vocabulary)


@dataclass(frozen=True)
class Fit:
    """The state of a fitted vectorizer. A change makes a new one, so threads see whole states.

    ``batches`` hold every term seen, unless ``pruned``; then there is one, and it is the model's.
    """

    settings: Settings
    batches: tuple[Vocabulary, ...]
    pruned: bool = False
    first: Model | None = None  # may have been loaded, so later batches take its stems

    @classmethod
    def of(cls, settings: Settings, model: Model, pruned: bool) -> Fit:
        fit = cls(settings, (model.vocabulary,), pruned, model)
        vars(fit)["model"] = model
        return fit

    @cached_property
    def model(self) -> Model:
        try:
            return self.settings.model_of(self.seen)[0]
        except ValueError as error:  # an AttributeError too, so that hasattr can ask
            raise NotFittedError(f"after partial_fit, {error}") from None

    @cached_property
    def seen(self) -> Vocabulary:
        return merge_all(self.batches)[0]

    @property
    def has_every_term(self) -> bool:
        """Whether a term that the model lacks was in no document."""
        return not self.lost_terms and self.settings.given is None

    @property
    def lost_terms(self) -> bool:
        """Whether the model lacks a term that was counted."""
        return self.pruned or len(self.model.vocabulary.terms) < len(self.seen.terms)

    def extended(self, settings: Settings, texts: Texts, progress: Progress | None) -> Fit:
        """Return this fit with more texts, under settings that count as the old ones did."""
        old = self.settings
        if self.pruned:
            raise ValueError(
                "partial_fit cannot go on: terms were pruned by fit or left out of a saved file, "
                "so their counts are gone. Use partial_fit from the first batch on, or fit again"
            )
        if _what_is_counted(settings) != _what_is_counted(old):
            raise ValueError(
                "partial_fit cannot go on: analyzer, vocabulary or max_features has changed, so "
                "the earlier counts do not fit. Start again with fit"
            )
        settings = replace(settings, given=old.given)
        batches = [self.seen] if "seen" in vars(self) else list(self.batches)
        pipeline = self.first.pipeline if self.first else None
        batches.append(settings.count(texts, False, progress, pipeline).vocabulary)
        # Merging only batches of like size keeps many small ones from costing a vocabulary each.
        while len(batches) > 1 and len(batches[-2].terms) <= 2 * len(batches[-1].terms):
            merged = batches[-2].merged(batches[-1])[0]
            batches[-2:] = [replace(merged, stems=merged.stems.united())]
        return Fit(settings, tuple(batches), first=self.first)


def _what_is_counted(settings: Settings) -> tuple[object, ...]:
    given = settings.given
    terms = None if given is None else (given.data.tobytes(), given.offsets.tobytes())
    return settings.analyzer, terms, settings.needs_totals
