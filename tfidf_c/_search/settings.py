"""What is chosen when an index is made, and never changes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from tfidf_c._analysis import Analyzer, analyzer_from_json, analyzer_to_json
from tfidf_c._base import checks
from tfidf_c._base.lazy import cached_property
from tfidf_c._native.segment import PostingLayout
from tfidf_c._weighting import BM25, TfIdf, Weighting, weighting_from_json, weighting_to_json

MOST_FIELDS = 256
LARGEST_WEIGHT = 1000


@dataclass(frozen=True)
class IndexSettings:
    analyzer: Analyzer = Analyzer()
    weighting: Weighting = BM25()
    store_text: bool = False
    positions: bool = True
    fields: dict[str, int] | None = None

    def __post_init__(self) -> None:
        checks.instance("analyzer", self.analyzer, Analyzer)
        checks.instance("weighting", self.weighting, BM25, TfIdf)
        vars(self).update(
            store_text=checks.flag("store_text", self.store_text),
            positions=checks.flag("positions", self.positions) and self.analyzer.tokens != "char",
            fields=_checked_fields(self.fields),
        )
        if self.store_text and self.analyzer.tokens == "given":
            raise ValueError("store_text needs texts, and this analyzer takes lists of tokens")

    @cached_property
    def weights(self) -> list[int]:
        """How many times each of a document's texts counts."""
        return list(self.fields.values()) if self.fields else [1]

    @cached_property
    def layout(self) -> PostingLayout:
        return PostingLayout(
            self.positions, max(self.weights) > 1, (len(self.weights) - 1).bit_length()
        )

    @property
    def needs_largest_counts(self) -> bool:
        return getattr(self.weighting, "tf", None) == "augmented"

    @property
    def stems_are_terms(self) -> bool:
        return self.analyzer.tokens != "char" and self.analyzer.ngrams[0] == 1

    def check_same(self, chosen: dict[str, Any], path: str) -> None:
        """Refuse the options that differ from these, which are a file's."""
        wanted = replace(self, **chosen)
        for name in chosen:
            if (given := getattr(wanted, name)) != (saved := getattr(self, name)):
                raise ValueError(
                    f"{path} was made with {name}={saved!r}, not {given!r}: "
                    "leave that option out, or build a new index"
                )

    def to_json(self, with_analyzer: bool = True) -> dict[str, Any]:
        return {
            "analyzer": analyzer_to_json(self.analyzer) if with_analyzer else None,
            "weighting": weighting_to_json(self.weighting),
            "store_text": self.store_text,
            "positions": self.positions,
            "fields": self.fields,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any], analyzer: Analyzer | None) -> IndexSettings:
        """``analyzer`` is that of a pickle, whose JSON has none."""
        return cls(
            analyzer or analyzer_from_json(saved["analyzer"]),
            weighting_from_json(saved["weighting"]),
            saved["store_text"],
            saved["positions"],
            saved["fields"],
        )


def _checked_fields(fields: Any) -> dict[str, int] | None:
    if fields is None:
        return None
    if not isinstance(fields, Mapping):
        raise TypeError(
            f"fields must give each a weight, as in {{'title': 3, 'body': 1}}, not {fields!r:.200}"
        )
    if not 0 < len(fields) <= MOST_FIELDS:
        raise ValueError(f"there must be from 1 to {MOST_FIELDS} fields, not {len(fields)}")
    return {
        str.__str__(name): checks.whole_number(f"fields[{name!r}]", fields[name], 1, LARGEST_WEIGHT)
        for name in checks.strings("the keys of fields", fields)
    }
