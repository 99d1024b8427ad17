"""The rules of the text pipeline, and the answers to the questions that it asks."""

from __future__ import annotations

import struct
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from tfidf_c._native.base import CData, check, ffi, lib, owned, pointer_type
from tfidf_c._native.strings import Strings, Table, decode, encode

GAP: int = lib.TFIDF_GAP
WORD: int = lib.TFIDF_WORD
MARK: int = lib.TFIDF_MARK
SYMBOL: int = lib.TFIDF_SYMBOL
BLANK: int = lib.TFIDF_BLANK
COMBINING_LETTER: int = lib.TFIDF_COMBINING_LETTER
COMBINING_MARK: int = lib.TFIDF_COMBINING_MARK
UNSPACED: int = lib.TFIDF_UNSPACED
SEGMENTED: int = lib.TFIDF_SEGMENTED
RUN: int = lib.TFIDF_RUN
JOINT = -1  # to C, a gap with a byte of its own

SHAPELESS: int = lib.TFIDF_SHAPELESS
CAPITAL: int = lib.TFIDF_CAPITAL
SMALL: int = lib.TFIDF_SMALL
DIGIT: int = lib.TFIDF_DIGIT
CLINGS: int = lib.TFIDF_CLINGS

WORD_GRAMS: int = lib.TFIDF_WORD_GRAMS
SHINGLES: int = lib.TFIDF_SHINGLES
PADDED_CHARACTER_GRAMS: int = lib.TFIDF_PADDED_CHARACTER_GRAMS
CHARACTER_GRAMS: int = lib.TFIDF_CHARACTER_GRAMS

# Bytes that UTF-8 never holds.
GAP_BYTE = b"\xff"
SEPARATOR = b"\xf8"
_JOINT_BYTE = b"\xfa"

# What a term starts with if it has positions but no weight. No other term holds this noncharacter.
WEIGHTLESS = "\U0010ffff"

ASCII = bytes(range(128)).decode()
_LETTER = struct.Struct("6sBB")
_RULES = pointer_type("tfidf_rules")

Letters = list[tuple[int, str]]  # each folded character with its role


class Folding(ABC):
    """One way to read Unicode. By default, no character has a say in its neighbour's folding."""

    @property
    @abstractmethod
    def lowercase(self) -> bool: ...

    @abstractmethod
    def letters(self, cluster: str) -> Letters:
        """Fold a character, with any that combine with it."""

    def combining_role(self, character: str) -> int | None:
        """Return the role of a character whose folding depends on the one before it."""
        return None

    def is_inert_alone(self, mark: str) -> bool:
        """Whether a combining mark folds to itself, alone on a letter, unless both compose."""
        return False

    def composes(self, character: str) -> bool:
        """Whether the character may become one with a neighbour."""
        return False

    def unusual_ascii(self) -> str:
        """Return the ASCII to ask about. In the rest, alphanumerics are words, and others gaps."""
        return ASCII

    def two_forms(self, character: str) -> str | None:
        """If the character folds otherwise at the end of a word, return one like each folding."""
        return None

    def shape(self, character: str, vanishes: bool) -> int:
        """Return a ``tfidf_shape``."""
        return SHAPELESS


class Alphabet:
    """A folding as C's table of characters, filled in as they turn up."""

    def __init__(self, folding: Folding) -> None:
        self._folding = folding
        lowercase, asked = folding.lowercase, folding.unusual_ascii()
        made = lib.tfidf_alphabet_new(lowercase, _USUAL[lowercase], asked.encode(), len(asked))
        self.c: CData = owned(made, lib.tfidf_free)
        self.define(asked)

    def define(self, characters: Iterable[str]) -> None:
        for character in characters:
            letter, composes = self._shaped(character), self._folding.composes(character)
            lib.tfidf_alphabet_define(self.c, ord(character), letter, composes)

    def clusters(self, clusters: bytes) -> bytes:
        return SEPARATOR.join(map(self._cluster, clusters.split(SEPARATOR)))

    def _shaped(self, character: str) -> int:
        letter = int.from_bytes(self._letter(character), "little")
        return letter | self._folding.shape(character, letter >> 56 == lib.TFIDF_VANISHES) << 51

    def _letter(self, character: str) -> bytes:
        if role := self._folding.combining_role(character):
            return _pack(role, character if self._folding.is_inert_alone(character) else "")
        if forms := self._folding.two_forms(character):
            self.define(forms)
            return _pack(lib.TFIDF_TWO_FORMS, forms)
        letters = self._letters(character)
        roles = {role for role, _ in letters}
        folded = "".join(text for _, text in letters)
        if not roles:
            return _pack(lib.TFIDF_VANISHES, character if unicodedata.combining(character) else "")
        # Of several marks, the last may still change places with one that follows.
        if len(letters) > 1 and (
            len(roles) > 1 or roles & {BLANK, MARK} or len(encode(folded)) > 6
        ):
            return _pack(lib.TFIDF_EXPANDS, " " if roles == {SYMBOL} else "")  # see tfidf_role
        return _pack(roles.pop(), folded)

    def _cluster(self, cluster: bytes) -> bytes:
        letters = self._letters(decode(cluster))
        packed = {letter: _pack(*letter) for letter in set(letters)}  # a long cluster repeats few
        return b"".join(map(packed.__getitem__, letters))

    def _letters(self, cluster: str) -> Letters:
        letters = self._folding.letters(cluster)
        # C looks marks up again in the folded text, to find where a run's characters end.
        self.define({text for role, text in set(letters) if role == MARK and text != cluster})
        return letters


def _usual_letter(character: str, lowercase: bool) -> int:
    if not character.isalnum():
        return GAP << 56 | 1 << 48 | GAP_BYTE[0]
    shape = DIGIT if character.isdigit() else SMALL if character.islower() else CAPITAL
    return WORD << 56 | shape << 51 | 1 << 48 | ord(character.lower() if lowercase else character)


# By whether case is folded. Asking would take longer than the rest of a first search.
_USUAL = [ffi.new("uint64_t[]", [_usual_letter(c, fold) for c in ASCII]) for fold in (False, True)]


def _pack(role: int, folded: str) -> bytes:
    if role == JOINT:
        return _LETTER.pack(_JOINT_BYTE, 1, GAP)
    data = GAP_BYTE if role == GAP else encode(folded)
    return _LETTER.pack(data, len(data), role)


def _with_prefixes(entries: Collection[Sequence[str]], joint: str) -> Table:
    """Number the entries, then all that starts one, so that a search knows when to give up."""
    prefixes = (entry[:end] for entry in entries for end in range(1, len(entry)))
    return Strings.of([*dict.fromkeys(map(joint.join, [*entries, *prefixes]))]).table


class Rules:
    """The steps of one analyzer. Threads share it. See ``tfidf_rules`` for the options."""

    def __init__(
        self,
        alphabet: Alphabet,
        *,
        keep: Collection[str] = (),
        keep_alphabet: Alphabet | None = None,
        segment: Callable[[str], list[str]] | None = None,
        stop_words: Collection[str] = (),
        stop_phrases: Collection[tuple[str, ...]] = (),
        stem: Callable[[bytes], bytes] | None = None,
        grams: int = WORD_GRAMS,
        lengths: Sequence[int] = (1, 1),
        **options: int,
    ) -> None:
        self.stem = stem
        self._segment = segment
        self._alphabets = [alphabet]
        self._stop_words: Table | None = None
        self.c: CData = ffi.new(_RULES, {"run_pairs": True, **options})
        self.c.alphabet, self.c.grams, self.c.stem = alphabet.c, grams, stem is not None
        self.c.shortest, self.c.longest = lengths
        if keep and keep_alphabet:
            self._keep = _with_prefixes(keep, "")
            self.c.keep, self.c.keep_count = self._keep.c, len(set(keep))
            self.c.keep_alphabet = keep_alphabet.c
            self._alphabets.append(keep_alphabet)
        if stop_words:
            self._stop_words = Strings.of(list(stop_words)).table
            self.c.stop_words = self._stop_words.c
        if stop_phrases:
            self._stop_phrases = _with_prefixes(stop_phrases, " ")
            self.c.stop_phrases = self._stop_phrases.c
            self.c.stop_phrase_count = len(set(stop_phrases))

    def answer(self, memos: CData) -> None:
        """Answer all the open questions of a ``tfidf_memos``. SEPARATOR is between them."""
        start, size = ffi.new("const uint8_t **"), ffi.new("uint64_t *")
        for topic, answerer in (
            (lib.TFIDF_ASK_CHARACTER, self._define),
            (lib.TFIDF_ASK_CLUSTER, self._alphabets[0].clusters),
            (lib.TFIDF_ASK_KEEP_CLUSTER, self._alphabets[-1].clusters),
            (lib.TFIDF_ASK_SEGMENTS, self._segments),
            (lib.TFIDF_ASK_STEM, self.stem),
        ):
            check(lib.tfidf_memos_questions(memos, topic, start, size))
            if size[0] and answerer:
                answers = answerer(ffi.buffer(start[0], size[0] - 1)[:]) + SEPARATOR
                check(lib.tfidf_memos_answer(memos, topic, answers, len(answers)))

    def stems(self, memos: CData) -> tuple[Strings, Strings]:
        """Return the words that a ``tfidf_memos`` asked about, less stop words, and their stems."""
        words = Strings.copy_of(lib.tfidf_memos_asked(memos, lib.TFIDF_ASK_STEM))
        stems = Strings.copy_of(lib.tfidf_memos_answers(memos, lib.TFIDF_ASK_STEM))
        if self._stop_words is None:
            return words, stems
        unlisted = np.flatnonzero(self._stop_words.find(words) < 0)
        return words.take(unlisted), stems.take(unlisted)

    def _define(self, characters: bytes) -> bytes:
        for alphabet in self._alphabets:
            alphabet.define(map(decode, characters.split(SEPARATOR)))
        return SEPARATOR * characters.count(SEPARATOR)

    def _segments(self, runs: bytes) -> bytes:
        assert self._segment is not None
        words = " ".join(self._segment(runs.replace(SEPARATOR, b"\n").decode()))
        return words.encode().replace(b" \n ", SEPARATOR).replace(b" ", GAP_BYTE)
