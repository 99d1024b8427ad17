"""From a query's clauses to what an index runs: a filter, and a bag of weighted terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

from tfidf_c._analysis import Pipeline
from tfidf_c._base import text_input
from tfidf_c._native.counter import LIST, LIST_POSITIONS
from tfidf_c._native.query import (
    ALL,
    ANY,
    ANY_FIELD,
    CHAMPIONS,
    NEAR,
    NOT,
    PHRASE,
    PREFIX,
    TERM,
    Bag,
    Node,
    Plan,
    merge_in_field,
)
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
from tfidf_c._search.query.syntax import Clause, Query, UnsupportedQuery, tree_of
from tfidf_c._search.snapshot import Snapshot

_WEIGHTLESS = encode(WEIGHTLESS)


class Context(NamedTuple):
    """What the clauses around one say about it."""

    require_all: bool
    strict: bool = False  # whether text that splits is a phrase
    excluded: bool = False
    field: int = ANY_FIELD
    boost: float = 1.0


class Leaf(NamedTuple):
    """A term or a phrase of the query: its keys in order, and the clause that stands for it."""

    keys: list[bytes]
    slop: int | None
    context: Context
    node: Node


_OUTERMOST = Context(False), Context(True)
Planned = tuple[Node, bool]  # a clause, and whether it is required among others side by side


class Planner:
    """Reads one query against one state of an index.

    With ``request``, the plan serves only for ranking by that request.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        query: Any,
        require_all: bool = False,
        request: Request | None = None,
    ) -> None:
        self.snapshot, self.scorer = snapshot, snapshot.scorer()
        self.fields = tuple(snapshot.settings.fields or ())
        self._wants_few = request is not None and request[0] <= CHAMPIONS and request[2] is None
        self.bag: Bag = {}
        self.expansions: dict[bytes, Expansion] = {}  # by key
        self.leaves: list[Leaf] = []
        self._has_phrases = self._may_score_nothing = self._typos = False
        analyzer = snapshot.settings.analyzer
        if isinstance(query, Query):
            if analyzer.tokens == "given":
                raise UnsupportedQuery("a Query needs texts, and this index takes lists of tokens")
            self._typos = query.typos and has_words(analyzer)
            found = self._clause(tree_of(query, self.fields), _OUTERMOST[require_all])
        elif isinstance(query, str) or analyzer.tokens == "given" or text_input.is_missing(query):
            found = self._words(query, _OUTERMOST[require_all])
        else:
            raise TypeError(f"query must be a str or a Query, not {type(query).__name__}")
        root = found[0] if found else _any([])
        if not root.positive:  # so that exclusions alone find nothing
            wanted = [leaf.node for leaf in self.leaves if not leaf.context.excluded]
            root = _all([root, _any(wanted)])
        self.clauses = root.inner if root.kind == ALL else [root]

    def for_counting(self) -> Plan:
        return Plan(self.scorer, self.clauses, {})

    def for_ranking(self) -> Plan:
        """Leave out what pruning sees to anyway: that a hit has some term that scores."""
        clauses = self.clauses
        if not self._has_phrases:
            clauses = list(filterfalse(self._is_any_of_bag, clauses))
        return Plan(self.scorer, clauses, self.bag, self._may_score_nothing)

    def name_of(self, key: bytes) -> str:
        found = self.expansions.get(key)
        return found.name if found else decode(key).removeprefix(WEIGHTLESS)

    def _is_any_of_bag(self, node: Node) -> bool:
        if node.kind == ANY:
            return self.bag.keys() <= {each.value for each in node.inner if each.kind == TERM}
        return node.kind == TERM and len(self.bag) == 1 and node.value in self.bag

    def _clause(self, clause: Clause, context: Context) -> Planned | None:
        """Return None for a clause that has no term."""
        kind, text, number, inner = clause
        if kind == "words":
            return self._words(text, context)
        if kind == "phrase":
            phrase = self._scoring_phrase(text, number, context)
            return phrase and (phrase, True)
        if kind in ("prefix", "typo"):
            return self._pattern(text, PREFIX if kind == "prefix" else number, context)
        require_all, strict, excluded, field, boost = context
        inside = Context(
            require_all and kind != "not",
            strict or kind in ("must", "not", "field", "all"),
            excluded != (kind == "not"),
            self.fields.index(text) if kind == "field" else field,
            boost * number if kind == "boost" else boost,
        )
        found = [planned for each in inner if (planned := self._clause(each, inside))]
        if not found:
            return None
        if kind in ("group", "boost"):
            return _side_by_side(found, require_all)
        nodes = [node for node, _ in found]
        if kind == "not":
            return Node(NOT, inner=tuple(nodes), positive=False), True
        return (_any(nodes), False) if kind == "any" else (_all(nodes), True)

    def _words(self, text: Any, context: Context) -> Planned | None:
        snapshot, nodes = self.snapshot, []
        if context.strict:
            pieces, asked = text.split(), []
            for piece in pieces:
                terms, phrase = self._read(piece)
                if len(phrase) > 1:
                    nodes.append(self._phrase(piece, phrase, None, context))
                else:
                    asked += terms
            if len(pieces) != 1:
                terms = _keys(snapshot.pipeline, text)[0]
            correctable = asked
        else:
            terms = asked = correctable = _keys(snapshot.pipeline, text)[0]
            if context.require_all and snapshot.settings.analyzer.tokens == "word":
                asked = _keys(snapshot.pipeline_without_pairs, text)[0]

        if self._typos and not context.excluded:
            key_of = self._corrected(text, correctable, len(terms) == 1 and self._is_alone(context))
            terms, asked = list(map(key_of.get, terms, terms)), list(map(key_of.get, asked, asked))
        self._score_for(terms, context)
        for key in dict.fromkeys(asked):
            nodes.append(self._term(key, context))
        if len(nodes) > 1:
            return (_all if context.require_all else _any)(nodes), False
        return (nodes[0], False) if nodes else None

    def _corrected(self, text: str, terms: list[bytes], alone: bool) -> dict[bytes, bytes]:
        """Return the key that stands for the nearest words of each term that the index lacks."""
        found = corrections(self.snapshot, self.scorer, text, list(map(decode, terms)), alone)
        self.expansions.update((each.key, each) for each in found.values())
        return {encode(term): each.key for term, each in found.items()}

    def _pattern(self, text: str, edits: int, context: Context) -> Planned | None:
        analyzer = self.snapshot.settings.analyzer
        if not has_words(analyzer):
            raise UnsupportedQuery(f"{text!r}: prefixes and typos need an index of words")
        head, word = last_word(text, analyzer)
        if not word:
            return self._words(text, context._replace(strict=True))
        found = expanded(
            self.snapshot, self.scorer, word, edits, not head and self._is_alone(context)
        )
        self.expansions[found.key] = found
        before = self._scoring_phrase(head, None, context) if head else None
        self._score_for([found.key], context)
        last = self._term(found.key, context)
        return _all([before, last]) if before else last, False

    def _is_alone(self, context: Context) -> bool:
        return self._wants_few and context is _OUTERMOST[context.require_all]

    def _term(self, key: bytes, context: Context) -> Node:
        node = Node(TERM, key)
        if context.field != ANY_FIELD:
            self._need_positions("{}:", self.fields[context.field])
            if found := self.expansions.get(key):
                node = Node(TERM, merge_in_field(self.scorer, key, found.terms, context.field))
            else:
                node = _placed([key], None, context.field)
        self.leaves.append(Leaf([key], None, context, node))
        return node

    def _scoring_phrase(self, text: str, slop: int | None, context: Context) -> Node | None:
        terms, phrase = self._read(text)
        self._score_for(terms, context)
        return self._phrase(text, phrase, slop, context) if phrase else None

    def _phrase(self, text: str, keys: list[bytes], slop: int | None, context: Context) -> Node:
        variants = [keys, *stopped_variants(self.snapshot, text, keys, slop is None)]
        if not context.excluded and max(map(min, variants)) >= _WEIGHTLESS:
            self._may_score_nothing = True
        elif len(keys) == len(variants) == 1 and keys[0] < _WEIGHTLESS:
            return self._term(keys[0], context)
        self._need_positions("the phrase {!r}", text)
        node = _placed(keys, slop, context.field)
        if len(variants) > 1:
            node = _any([_placed(each, slop, context.field) for each in variants])
        for each in variants:
            self.leaves.append(Leaf(each, slop, context, node))
        return node

    def _read(self, text: str) -> tuple[list[bytes], list[bytes]]:
        """Return a text's terms that score, and its term for each position."""
        if self.snapshot.settings.analyzer.tokens == "char":
            self._need_positions("the phrase {!r}", text)
        pipeline = self.snapshot.pipeline
        every, overlapping = _keys(pipeline, text, LIST_POSITIONS)
        phrase = list(map(encode, pipeline.phrase(text))) if overlapping else every
        return list(filter(_WEIGHTLESS.__gt__, every)), phrase

    def _score_for(self, keys: list[bytes], context: Context) -> None:
        for key in () if context.excluded else keys:
            if named := self.bag.get(key):
                named[0] += 1
                named[1] += context.boost
            else:
                self.bag[key] = [1, context.boost]

    def _need_positions(self, form: str, text: str) -> None:
        self._has_phrases, settings = True, self.snapshot.settings
        if settings.positions and settings.analyzer.tokens != "char":
            return
        clause = form.format(text)
        if settings.analyzer.tokens == "char":
            raise UnsupportedQuery(f"{clause} needs positions, and character n-grams have none")
        raise UnsupportedQuery(
            f"{clause} needs positions, which this index lacks: it was made with"
            " positions=False, or by version 0.1 without store_text. Index the texts again"
        )


def _keys(pipeline: Pipeline, text: Any, options: int = LIST) -> tuple[list[bytes], bool]:
    counter = pipeline.borrow([text], options)
    found = counter.listed()
    pipeline.give_back(counter)
    return found


def _placed(keys: list[bytes], slop: int | None, field: int) -> Node:
    if slop is None:
        return Node(PHRASE, (tuple(keys), 0), field)
    return Node(NEAR, (tuple(keys), len(keys) + slop), field)


def _joined(kind: int, nodes: Sequence[Node], enough: Callable[[Iterable[bool]], bool]) -> Node:
    if len(nodes) == 1:
        return nodes[0]
    inner = [each for node in nodes for each in (node.inner if node.kind == kind else [node])]
    distinct = tuple(dict.fromkeys(inner))  # a phrase that is typed twice is checked once
    return Node(kind, None, 0, distinct, enough([node.positive for node in nodes]))


def _any(nodes: Sequence[Node]) -> Node:
    return _joined(ANY, nodes, all)


def _all(nodes: Sequence[Node]) -> Node:
    return _joined(ALL, nodes, any)


def _side_by_side(found: list[Planned], require_all: bool) -> Planned:
    if len(found) == 1:
        return found[0]
    required = [node for node, needed in found if needed or require_all]
    optional = [node for node, needed in found if not (needed or require_all)]
    if not optional or any(node.positive for node in required):
        return _all(required), True
    return _all([_any(optional), *required]), False
