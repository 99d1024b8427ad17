"""A query's text as a tree of clauses, by regular expressions. It knows no size limits."""

from __future__ import annotations

import re
from typing import Any, NamedTuple


class Clause(NamedTuple):
    """A node of the tree.

    ===================  =================================================================
    words                ``text``: plain words, side by side
    phrase               ``text``; ``number`` is the slop, or None for the words in order
    prefix, typo         ``text``; a typo's ``number`` is the most edits
    group, any, all      ``inner`` clauses side by side, with OR, or with AND
    must, not            one ``inner`` clause
    field, boost         one ``inner`` clause; the field is ``text``, the factor ``number``
    ===================  =================================================================
    """

    kind: str
    text: str = ""
    number: Any = None
    inner: tuple[Clause, ...] = ()


def parse(text: str, fields: tuple[str, ...] = ()) -> Clause:
    return _Parser(text, fields).group()


_QUOTES = '"“”„«»＂'
_BOOST = r"\^(?P<{}>[0-9]{{0,4}}\.[0-9]{{1,4}}|[0-9]{{1,4}})"
# 3~5 is a range, and no typo.
_ENDING = re.compile(
    rf"(?<=.)(?P<mark>\*|~[0-2]?|(?<![0-9])~[3-9])?(?:{_BOOST.format('boost')})?\Z"
)
_PUNCTUATION = ",.;:?!…，。；：？！、"  # of a sentence, which may follow an ending
_OPERATORS = "AND", "OR", "NOT"


def _token_pattern(fields: tuple[str, ...]) -> re.Pattern[str]:
    names = "|".join(map(re.escape, sorted(fields, key=len, reverse=True))) or "(?!)"
    return re.compile(
        # A quotation mark straight after a digit means inches.
        rf"(?P<phrase>(?<![0-9])[{_QUOTES}](?P<quoted>[^{_QUOTES}]*)[{_QUOTES}]"
        rf"(?:~(?P<slop>[0-9]{{0,9}}))?(?:{_BOOST.format('phrase_boost')})?)"
        rf"|(?P<open>\()|(?P<close>\)(?:{_BOOST.format('group_boost')})?)"
        rf"|(?P<sign>(?<![^\s(:])[+-](?=[^\s+\-)]))"
        rf"|(?P<field>(?P<name>(?i:{names})):)"
        rf"|(?P<word>[^\s(){_QUOTES}]+|\S)"
    )


class _Parser:
    def __init__(self, text: str, fields: tuple[str, ...]) -> None:
        self._text, self._fields = text, fields
        self._tokens = list(_token_pattern(fields).finditer(text))
        self._kinds = _kinds(self._tokens)
        self._at = 0

    def group(self) -> Clause:
        clauses: list[Clause] = []
        while self._kinds[self._at] != "close":
            first = self._at
            while self._kinds[self._at] == "word" and self._is_plain(self._at):
                self._at += 1
            if self._at - first > 1:  # one clause, so that they are analysed as a str would be
                start, end = self._tokens[first].start(), self._tokens[self._at - 1].end()
                clauses.append(Clause("words", self._text[start:end]))
            else:
                self._at = first
                clauses.append(self._joined("OR"))
        return clauses[0] if len(clauses) == 1 else Clause("group", inner=tuple(clauses))

    def _is_plain(self, at: int) -> bool:
        return self._kinds[at + 1] not in ("AND", "OR") and not _ending(self._tokens[at][0])

    def _joined(self, operator: str) -> Clause:
        clauses = []
        while True:
            clauses.append(self._joined("AND") if operator == "OR" else self._unit())
            if self._kinds[self._at] != operator:
                break
            self._at += 1
        if len(clauses) == 1:
            return clauses[0]
        return Clause("any" if operator == "OR" else "all", inner=tuple(clauses))

    def _unit(self) -> Clause:
        token, kind = self._tokens[self._at], self._kinds[self._at]
        self._at += 1
        if kind == "open":
            clause = self.group()
            self._at += 1
            return _boosted(clause, self._tokens[self._at - 1]["group_boost"])
        if kind in ("sign", "NOT", "field"):
            clause = self._unit()
            if kind == "field":
                return Clause("field", self._field(token["name"]), inner=(clause,))
            if token[0] == "+":
                return Clause("must", inner=(clause,))
            if clause.kind == "not":
                return Clause("must", inner=clause.inner)
            return Clause("not", inner=(clause,))
        return _boosted(*_leaf(token))

    def _field(self, typed: str) -> str:
        if typed in self._fields:
            return typed
        return next(name for name in self._fields if re.fullmatch(re.escape(name), typed, re.I))


def _kinds(tokens: list[re.Match[str]]) -> list[Any]:
    """Return each token's kind, and a last "close". What lacks a partner or operand is a word."""
    kinds: list[Any] = [token[0] if token[0] in _OPERATORS else token.lastgroup for token in tokens]
    opened = []
    for at, kind in enumerate(kinds):
        if kind == "open":
            opened.append(at)
        elif kind == "close":
            if opened:
                opened.pop()
            else:
                kinds[at] = "word"
        elif kind in ("AND", "OR") and not (at and kinds[at - 1] in ("word", "phrase", "close")):
            kinds[at] = "word"
    for at in opened:
        kinds[at] = "word"
    kinds.append("close")
    for at in reversed(range(len(tokens))):
        if kinds[at + 1] in ("close", "AND", "OR") and kinds[at] in ("sign", "field", *_OPERATORS):
            kinds[at] = "word"
    return kinds


def _ending(word: str) -> re.Match[str] | None:
    found = _ENDING.search(word.rstrip(_PUNCTUATION))
    return found if found and found[0] else None


def _leaf(token: re.Match[str]) -> tuple[Clause, str | None]:
    """Return the clause of a phrase, or of any other token as a word, and its boost."""
    text, quoted, slop, boost = token.group(0, "quoted", "slop", "phrase_boost")
    if quoted is not None:
        return Clause("phrase", quoted, None if slop is None else int(slop or 1)), boost
    if (ending := _ending(text)) is None:
        return Clause("words", text), None
    text, mark = text[: ending.start()], ending["mark"]
    if mark in (None, "*"):
        return Clause("prefix" if mark else "words", text), ending["boost"]
    return Clause("typo", text, min(int(mark[1:] or 1), 2)), ending["boost"]


def _boosted(clause: Clause, factor: str | None) -> Clause:
    return clause if factor is None else Clause("boost", number=float(factor), inner=(clause,))
