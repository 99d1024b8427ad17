"""A text's tokens as the words that keywords are made of, each read in its context."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

KINDS = "content", "modifier", "weak", "verb", "number", "stop"
KEYWORD_KINDS = KINDS[:3]


class Token(NamedTuple):
    start: int
    end: int
    term: str
    kind: str
    traits: frozenset[str]  # such as "connector" and "before_verb"
    idf: float | None = None  # None: by the text's own sentences


@dataclass
class Word:
    start: int = 0
    end: int = 0
    kind: str = "stop"
    traits: frozenset[str] = frozenset()
    sentence: int = 0
    link: str = "broken"  # to the word before; or "space", "touching" or "name"
    opens: bool = True  # any word may have a capital here
    recurs: bool = False  # after the same word
    unspaced: bool = False
    shape: str = ""  # the class of each character
    tokens: list[Token] = field(default_factory=list)

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(token.term for token in self.tokens)

    @property
    def capitals(self) -> int:
        return self.shape.count("A")

    @property
    def capitalised(self) -> bool:
        return self.capitals > self.opens

    @property
    def in_capitals(self) -> bool:
        return "A" in self.shape and "a" not in self.shape

    @property
    def may_be_name(self) -> bool:
        return "A" in self.shape and self.kind in KEYWORD_KINDS


def words_of(shape: str, tokens: Sequence[Token], breaks: Sequence[int]) -> list[Word]:
    """``shape`` is the text with each character replaced by one that stands for its class.

    Those are a, A, 0, 字 for unspaced letters, ? for openers, ~ for others, and `` -&/',.%``.
    """
    shape += "~~~"  # which is also what lies before the text
    words = _compounds(shape, tokens, breaks)
    _read_shapes(shape, words)
    pairs = Counter(a.terms + b.terms for a, b in pairwise(words) if b.link != "broken")
    for a, b in pairwise(words):
        b.recurs = b.link != "broken" and pairs[a.terms + b.terms] > 1
    uses_capitals = any(word.capitalised for word in words)
    runs: list[list[Word]] = []
    for word in words:
        if word.link == "broken":
            runs.append([])
        runs[-1].append(word)
    for run in runs:
        _read_kinds(run, uses_capitals)
        _link_names(run)
    return words


def _glues(left: str, mark: str, right: str) -> bool:
    if "字" in (left, right):
        return mark == "-"
    sides = left + right
    return {".": sides != "aA", ",": sides == "00", "/": sides == "AA"}.get(mark, mark in "-&'")


def _link(shape: str, start: int, word: Word) -> None:
    gap = shape[start : word.start]
    broken = gap.strip(" ") or shape[start - 1] + shape[word.start] == "字字"
    word.link = "touching" if not gap else "broken" if broken else "space"
    word.opens = "." in gap or "?" in gap


def _compounds(shape: str, tokens: Sequence[Token], breaks: Sequence[int]) -> list[Word]:
    words: list[Word] = []
    reached = 0
    clitics: list[Token] = []  # left out, unless the word goes on after them
    for token in tokens:
        sentence, kind = bisect_right(breaks, token.start), token.kind
        word = words[-1] if words and words[-1].sentence == sentence else None
        glued = word and token.start == reached + 1 and _glues(*shape[reached - 1 : reached + 2])
        elided = word and glued and shape[reached] == "'" and "elided" in word.traits
        if glued and not elided and shape[reached] == "'" and "clitic" in token.traits:
            reached = token.end
            clitics.append(token)
            continue
        completes = word and word.end == token.start and shape[word.start : token.end] == "A字"
        if completes and kind not in ("number", "stop"):
            glued, kind = True, "content"
        if word and kind in KEYWORD_KINDS and shape[word.start] == "A":
            glued = glued or shape[word.end : token.start + 1] == " & A"
        if word and ((glued and not elided) or token.start < reached):
            word.kind = kind if kind in KEYWORD_KINDS else min(kind, word.kind, key=KINDS.index)
            word.traits = (word.traits & {"kept"}) | (token.traits & {"kept", "capital_if_noun"})
            word.end = max(word.end, token.end)
            word.tokens += [*clitics, token]
        else:
            words.append(Word(token.start, token.end, kind, token.traits, sentence, tokens=[token]))
            if elided:
                words[-1].link, words[-1].opens = "space", False
            elif word:
                _link(shape, reached, words[-1])
        clitics = []
        reached = max(reached, token.end)
    return words


def _read_shapes(shape: str, words: list[Word]) -> None:
    for before, word, after in zip([Word(), *words], words, [*words[1:], None], strict=False):
        word.shape = own = shape[word.start : word.end]
        word.unspaced = own[-1] == "字"
        following = shape[word.end : word.end + 3]
        if word.kind == "number" and following[0] == "%":
            word.link = "broken"
        if own == "A" and "字" in (shape[word.start - 1], following[0]):
            word.kind = "content"
        if own == "a":
            word.traits |= {"bound"}
        count = len(word.tokens)
        dotted = count > 1 and len(own) == 2 * count - 1 and own[1] == "."
        if dotted and "a" in own:
            word.kind = "stop"
        in_name = word.link == "space" and before.capitals
        is_short = own == "A" if in_name else word.capitals and "bound" in word.traits
        is_initial = is_short and following == ". A" and not dotted
        if is_initial or (dotted and word.capitals == count and following[0] == "."):
            word.kind, word.traits = "content", frozenset(["bound"] if is_initial else [])
            word.end += 1
            if after and after.sentence == word.sentence:
                _link(shape, word.end, after)
        if before.terms == word.terms:
            word.link = "broken"


def _in_few(run: list[Word], test: Callable[[Word], bool]) -> list[bool]:
    """Return for each word whether it passes the test, with at most one neighbour in a row."""
    rows = [(passes, len(list(row))) for passes, row in groupby(run, test)]
    return [passes and length < 3 for passes, length in rows for _ in range(length)]


def _read_kinds(run: list[Word], uses_capitals: bool) -> None:
    unshouted = _in_few(run, lambda word: word.in_capitals)
    neighbours = zip([Word(), *run], run, [*run[1:], Word()], unshouted, strict=False)
    for before, word, after, calm in neighbours:
        is_acronym = "acronym" in word.traits and word.capitals > 1 and calm
        is_proper = "proper" in word.traits and word.capitals == 1 and not word.opens
        is_object = word.unspaced and word.kind == "modifier" and "after_verb" in before.traits
        is_object = is_object and word is run[-1]
        if "kept" in word.traits:
            pass
        elif is_acronym or (is_proper and (before.may_be_name or after.may_be_name)):
            word.kind, word.traits = "content", frozenset()
        elif "unit" in word.traits and before.kind == "number":
            word.kind = "stop"
        elif word.kind not in KEYWORD_KINDS:
            pass
        elif word.capitalised or "after_noun" in after.traits or is_object:
            word.kind = "content"
        elif "before_verb" in before.traits or (
            "after_verb" in after.traits
            and (not after.capitalised or "capital_if_noun" in after.traits)
        ):
            word.kind = "verb"
        elif "capital_if_noun" in word.traits:
            before_noun = after.may_be_name or after.kind == "modifier"
            if word.capitals or not uses_capitals:
                word.kind = "content"
            elif word.kind != "modifier" or before.may_be_name or not before_noun:
                word.kind = "weak" if word.kind == "content" else "verb"


def _name_goes_on(before: Word, word: Word, ahead: list[Word]) -> int:
    """Return how many of the three words ahead go on the name that a word is in."""
    first, second, _ = ahead
    is_plain = word.kind == "content" and "a" in word.shape and not word.capitals
    joins = "connector" in first.traits or (first.kind == "number" and is_plain)
    if joins and second.kind == "content" and first.recurs and second.recurs:
        return 2
    if not word.capitals:
        return 0
    if first.kind == "number":
        starts_phrase = word.link == "name"
        if word.capitalised and before.kind == "stop":
            starts_phrase = not before.opens or "after_verb" in before.traits
        counts = second.kind == "content" and second.capitals < 2 and not starts_phrase
        is_noun = "capital_if_noun" in word.traits
        likely = first.recurs or not (counts or "unit" in second.traits or is_noun)
        if word.kind != "content" or first.link != "space" or not likely:
            return 0
        return 2 if second.may_be_name and not is_noun else 1
    for count, last in enumerate(ahead, 1):
        if last.may_be_name:
            sure = count == 1 or "connector" in first.traits
            return count if sure or all(it.recurs for it in ahead[:count]) else 0
        if last.capitals or not last.traits & {"connector", "loose_connector"}:
            break
    return 0


def _link_names(run: list[Word]) -> None:
    padded = [*run, Word(), Word(), Word()]
    for i, word in enumerate(run):
        ahead = padded[i + 1 : i + 4]
        before = run[i - 1] if i else Word(opens=False)
        length = _name_goes_on(before, word, ahead) if word.kind in KEYWORD_KINDS else 0
        for inside in ahead[:length]:
            word.kind, inside.link = "content", "name"
