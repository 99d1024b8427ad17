"""Text to folded words, before any is stopped or stemmed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from tfidf_c._analysis import chinese  # rjieba's cut is the definition
from tfidf_c._analysis.unicode import combines_backward
from tfidf_c.reference.characters import (
    finds_words,
    fold,
    is_fraction,
    is_letter,
    is_mark,
    script_of,
    visible,
    with_marks,
)

if TYPE_CHECKING:
    from tfidf_c import Analyzer

# Its kind and its text. The kinds are "word", "kept", a run's script, one "character" of a run,
# and "whole" for an identifier whose parts follow.
Word = tuple[str, str]

_HUMP = "\u034f"  # put where an identifier splits: a mark that no folded word holds


def takes_tokens(analyzer: Analyzer) -> bool:
    return analyzer.tokens == "given" or callable(analyzer.tokens)


def plain_words(text: Any, analyzer: Analyzer) -> list[Word]:
    """Return the words of a text in which no spelling is kept."""
    if not finds_words(analyzer):
        tokens = (_folded_humps(token, analyzer) for token in _tokens(text, analyzer))
        return [word for humps in tokens for word in _identifier(humps, analyzer)]

    def kind_before_folding(character: str) -> str:
        return "word" if is_letter(character, analyzer) else _gap(character, analyzer)

    text = _tidy(visible(text, analyzer), analyzer)
    text = "".join(f" {c} " if is_fraction(c) else c for c in text)
    folded = "".join(
        _HUMP.join(_folded_humps(piece, analyzer)) if kind == "word" else piece[0]
        for kind, piece in _split(text, kind_before_folding)
    )
    pieces = _split(_tidy(folded, analyzer), lambda character: _kind(character, analyzer))
    words: list[Word] = []
    for kind, piece in _with_codes_joined(pieces):
        if kind == "word":
            words += _identifier(piece.split(_HUMP), analyzer)
        elif kind == "han":
            words += [("word", word) for word in chinese.cut(piece.replace(_HUMP, ""))]
        elif kind not in ("gap", "joint"):
            words.append(("word" if kind == "unspaced" else kind, piece.replace(_HUMP, "")))
    return words


def _tokens(text: Any, analyzer: Analyzer) -> list[str]:
    tokens = text.split() if analyzer.tokens == "whitespace" else text
    return [token for token in tokens if fold(token, analyzer)]


def _split(text: str, kind_of: Callable[[str], str]) -> list[Word]:
    """Split where the kind of character changes. A mark goes with what it follows."""
    groups = groupby(with_marks(text), lambda letter: kind_of(letter[0]))
    return [(kind, "".join(group)) if kind != "gap" else (kind, " ") for kind, group in groups]


def _splits_chars(analyzer: Analyzer) -> bool:
    return analyzer.tokens == "char" and analyzer.split_chars


def _tidy(text: str, analyzer: Analyzer) -> str:
    """Take out the punctuation that character n-grams never see."""
    if _splits_chars(analyzer):
        kept = analyzer.letters + unicodedata.normalize("NFKC", analyzer.letters)
        return "".join(c for c in text if c not in ".．﹒․'＇’‘ʼ׳״" or c in kept)
    if analyzer.tokens == "char":
        return "".join(c for c in text if unicodedata.category(c)[0] != "P")
    return text


def _gap(character: str, analyzer: Analyzer) -> str:
    is_joint = _splits_chars(analyzer) and unicodedata.category(character)[0] == "P"
    return "joint" if is_joint else "gap"


def _kind(character: str, analyzer: Analyzer) -> str:
    if not is_letter(character, analyzer):
        return _gap(character, analyzer)
    script = script_of(character)
    if script == "han" and analyzer.cjk != "words":
        return "kana"
    spelled_out = _splits_chars(analyzer) and script in ("thai", "lao", "khmer", "myanmar")
    return "unspaced" if spelled_out else script


def _with_codes_joined(pieces: list[Word]) -> Iterator[Word]:
    """Words with only punctuation between them are one, if any of them has a digit."""
    for joinable, group in groupby(pieces, lambda piece: piece[0] in ("word", "joint")):
        together = list(group)
        code = "".join(text for kind, text in together if kind == "word")
        yield from [("word", code)] if joinable and re.search(r"\d", code) else together


def _splits_identifiers(analyzer: Analyzer) -> bool:
    return analyzer.identifiers and analyzer.tokens not in ("char", "shingle")


def _folded_humps(word: str, analyzer: Analyzer) -> list[str]:
    """Fold a word, in the pieces that its capitals mark if it is an identifier."""
    if not _splits_identifiers(analyzer):
        return [fold(word, analyzer)]
    letters = with_marks(
        word, lambda character: is_mark(character) or not fold(character, analyzer)
    )
    cases = {"Lu": "A", "Lt": "A", "Ll": "a", "Nd": "0"}
    shape = "".join(
        "s" if letter[0] == "s" else cases.get(unicodedata.category(letter[0]), " ")
        for letter in letters
    )
    humps = [found.start() for found in re.finditer("(?<=[as])A|(?<=[A0])A(?=a|s[as])", shape)]
    edges = pairwise([0, *humps, len(letters)])
    return [fold("".join(letters[start:end]), analyzer) for start, end in edges]


def _identifier(humps: list[str], analyzer: Analyzer) -> list[Word]:
    whole = "".join(humps)
    parts = [part for hump in humps for part in hump.split("_") if part]
    if not _splits_identifiers(analyzer) or parts in ([whole], []):
        return [("word", whole)]
    return [("whole", whole), *(("word", part) for part in parts)]


class _Unit(NamedTuple):
    """What a kept spelling is made of: a word, a symbol, a run's character or a token."""

    spelling: str  # folded
    after_gap: bool
    start: int  # of the characters that gave it, which may have given its neighbour too
    end: int


def words_with_kept(text: Any, analyzer: Analyzer) -> list[Word]:
    if not analyzer.keep:
        return plain_words(text, analyzer)
    keep = {fold(entry, analyzer) for entry in analyzer.keep}
    if not takes_tokens(analyzer):
        keep = {" ".join(entry.split()) for entry in keep}
    if finds_words(analyzer):
        source: Any = visible(text, analyzer)
        units = _units(source, analyzer)
    else:
        source = _tokens(text, analyzer)
        units = [_Unit(fold(token, analyzer), True, n, n + 1) for n, token in enumerate(source)]

    def plain(start: int, end: int) -> list[Word]:
        between = source[start:end]
        return plain_words(
            " ".join(between) if analyzer.tokens == "whitespace" else between, analyzer
        )

    def is_edge(at: int) -> bool:
        return at in (0, len(units)) or units[at - 1].end <= units[at].start

    words: list[Word] = []
    done = 0
    for first in filter(is_edge, range(len(units))):
        spelling, longest = "", None
        for last in range(first, len(units)) if units[first].start >= done else ():
            spelling += " " * (last > first and units[last].after_gap) + units[last].spelling
            if spelling in keep and is_edge(last + 1):
                longest = spelling, units[last].end
            if not any(entry.startswith(spelling) for entry in keep):
                break
        if longest:
            words += [*plain(done, units[first].start), ("kept", longest[0])]
            done = longest[1]
    return words + plain(done, len(source))


def _units(text: str, analyzer: Analyzer) -> list[_Unit]:
    units: list[_Unit] = []
    last = "gap"
    for start, end, folded in _clusters(text, analyzer):
        for kind, character in folded:
            in_word = last not in ("gap", "symbol")
            if (kind == "mark" and in_word) or kind == last == "word":
                units[-1] = units[-1]._replace(spelling=units[-1].spelling + character, end=end)
            elif kind != "mark":
                units += [_Unit(character, last == "gap", start, end)] * (kind != "gap")
                last = kind
    return units


def _clusters(text: str, analyzer: Analyzer) -> Iterator[tuple[int, int, list[Word]]]:
    """Yield each stretch of the text that folds on its own, with its folded characters."""

    def kinds(folded: str) -> list[Word]:
        return [(kind_of(character), character) for character in folded]

    def kind_of(character: str) -> str:
        if is_letter(character, analyzer):
            return script_of(character)
        if is_mark(character):
            return "mark"
        return "symbol" if character.isprintable() and character != " " else "gap"

    start, in_word = 0, False
    while start < len(text):
        first, end = text[start], start + 1
        kind = kind_of(first)
        if kind in ("gap", "symbol") or (kind == "mark" and not in_word):
            folded = [(kind, fold(first, analyzer))]
        else:
            while end < len(text) and combines_backward(text[end]):
                end += 1
            folded = kinds(fold(text[start:end], analyzer))
            if is_fraction(first):
                rest = with_marks(text[start:end])[1:]
                folded = kinds(f" {fold(first, analyzer)} {fold(''.join(rest), analyzer)}")
        for kind, _ in folded:
            in_word = in_word if kind == "mark" else kind not in ("gap", "symbol")
        yield start, end, folded
        start = end
