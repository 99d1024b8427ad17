"""Planning a query: csrc/query/plan.c does it, and asks here for what needs Python."""

from __future__ import annotations

from itertools import chain
from typing import Any, NamedTuple

from tfidf_c._analysis import Pipeline
from tfidf_c._base import text_input
from tfidf_c._native import planner as native
from tfidf_c._native.counter import LIST
from tfidf_c._native.planner import ANY_FIELD, IN_ORDER, Plan, Question
from tfidf_c._native.query import CHAMPIONS, merge_in_field
from tfidf_c._native.search import Request
from tfidf_c._native.strings import decode, encode
from tfidf_c._native.text import WEIGHTLESS
from tfidf_c._search.query.expanding import (
    Expansion,
    corrections,
    expanded,
    has_words,
    last_word,
    stopped_variants,
)
from tfidf_c._search.query.syntax import LONGEST_QUERY, Query, UnsupportedQuery, places_of_fields
from tfidf_c._search.snapshot import Snapshot


class Planner(Plan):
    """Reads one query against one state of an index.

    With ``request``, the plan serves only for ranking by that request.
    """

    def __init__(
        self, snapshot: Snapshot, query: Any, options: int, request: Request | None = None
    ) -> None:
        self.snapshot, self.scorer, self._request = snapshot, snapshot.scorer(), request
        self.expansions: dict[bytes, Expansion] = {}  # by key
        settings, pipeline, text, places = snapshot.settings, snapshot.pipeline, query, None
        tokens = settings.analyzer.tokens
        self._unread: list[Any] = []  # the query, if C has no text for it
        if isinstance(query, Query):
            if tokens == "given":
                raise UnsupportedQuery("a Query needs texts, and this index takes lists of tokens")
            text = query.text
            if query.typos and has_words(settings.analyzer):
                options |= native.TYPOS
            if settings.fields and ":" in text:
                places = places_of_fields(text, self.fields)
        elif query is None:
            text = ""
        elif isinstance(query, str) and tokens != "given" and len(query) <= LONGEST_QUERY:
            options |= native.NO_SYNTAX
        elif isinstance(query, str) or tokens == "given" or text_input.is_missing(query):
            self._unread, text = [query], ""
            options |= native.NO_SYNTAX | native.CALLER_READS
        else:
            raise TypeError(f"query must be a str or a Query, not {type(query).__name__}")
        if callable(tokens):
            options |= native.CALLER_READS
        if not settings.positions or tokens == "char":
            options |= native.NO_POSITIONS
        counter = pipeline.spare()
        self.read(counter, text, places, options)
        pipeline.give_back(counter)

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(self.snapshot.settings.fields or ())

    def _listed(self, pipeline: Pipeline, text: str, options: int) -> tuple[list[bytes], bool]:
        counter = pipeline.borrow(self._unread or [text], options)
        found = counter.listed()
        pipeline.give_back(counter)
        return found

    def _wants_few(self, question: Question) -> bool:
        k, _, allowed = self._request or (CHAMPIONS + 1, 0, None)
        return k <= CHAMPIONS and allowed is None and question.alone

    def _on_terms(self, text: str, keys: list[bytes], question: Question) -> list[bytes]:
        keys, question.number = self._listed(self.snapshot.pipeline, text, question.number)
        return keys

    def _on_required(self, text: str, keys: list[bytes], question: Question) -> list[bytes]:
        if self.snapshot.settings.analyzer.tokens != "word":
            return keys
        return self._listed(self.snapshot.pipeline_without_pairs, text, LIST)[0]

    def _on_phrase(self, text: str, keys: list[bytes], question: Question) -> list[bytes]:
        terms = self.snapshot.pipeline.phrase(text)
        variants = stopped_variants(self.snapshot, text, terms, question.number == IN_ORDER)
        question.number = len(terms)
        return list(map(encode, chain(terms, *variants)))

    def _on_corrected(self, text: str, keys: list[bytes], question: Question) -> list[bytes]:
        keys, lacking = keys[: question.number], set(map(decode, keys[question.number :]))
        found = corrections(self.snapshot, self.scorer, text, lacking, self._wants_few(question))
        self.expansions.update((each.key, each) for each in found.values())
        key_of = {encode(term): each.key for term, each in found.items()}
        return list(map(key_of.get, keys, keys))

    def _on_pattern(self, text: str, keys: list[bytes], question: Question) -> list[bytes]:
        analyzer = self.snapshot.settings.analyzer
        if not has_words(analyzer):
            raise UnsupportedQuery(f"{text!r}: prefixes and typos need an index of words")
        head, word = last_word(text, analyzer)
        if not word:
            return []
        alone = not head and self._wants_few(question)
        found = expanded(self.snapshot, self.scorer, word, question.number, alone)
        self.expansions[found.key], question.number = found, len(head)
        return [found.key]

    def _on_in_field(self, text: str, keys: list[bytes], question: Question) -> list[bytes]:
        terms = self.expansions[keys[0]].terms
        return [merge_in_field(self.scorer, keys[0], terms, question.field)]

    def _on_positions(self, text: str, keys: list[bytes], question: Question) -> None:
        clause = f"the phrase {text!r}" if question.number else f"{self.fields[question.field]}:"
        if self.snapshot.settings.analyzer.tokens == "char":
            raise UnsupportedQuery(f"{clause} needs positions, and character n-grams have none")
        raise UnsupportedQuery(
            f"{clause} needs positions, which this index lacks: it was made with"
            " positions=False, or by version 0.1 without store_text. Index the texts again"
        )


class Leaf(NamedTuple):
    """A term or a phrase of the query: its keys in order, and the node that stands for it."""

    keys: tuple[bytes, ...]
    slop: int
    field: int
    excluded: bool
    node: int
    is_term: bool  # and is not tied to a field


class Outline(Planner):
    """A plan that keeps its leaves, to show how a document meets them."""

    def __init__(self, snapshot: Snapshot, query: Any) -> None:
        self.leaves: dict[Leaf, None] = {}  # in order, and each once
        super().__init__(snapshot, query, native.RANKING | native.TELL_LEAVES)

    def name_of(self, key: bytes) -> str:
        found = self.expansions.get(key)
        return found.name if found else decode(key).removeprefix(WEIGHTLESS)

    def _on_leaf(self, text: str, keys: list[bytes], leaf: Question) -> None:
        is_term = leaf.is_term and leaf.field == ANY_FIELD
        self.leaves[Leaf((*keys,), leaf.number, leaf.field, leaf.excluded, leaf.node, is_term)] = (
            None
        )

    def _on_root(self, text: str, keys: list[bytes], question: Question) -> None:
        self.root: int = question.node
