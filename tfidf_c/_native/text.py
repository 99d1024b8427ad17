"""The rules of the text pipeline, and the answers to the questions that it asks."""

from __future__ import annotations

import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence

from tfidf_c._native.base import CData, check, ffi, lib, owned
from tfidf_c._native.strings import Strings, decode, encode

GAP: int = lib.TFIDF_GAP
WORD: int = lib.TFIDF_WORD
MARK: int = lib.TFIDF_MARK
SYMBOL: int = lib.TFIDF_SYMBOL
BLANK: int = lib.TFIDF_BLANK
COMBINING_LETTER: int = lib.TFIDF_COMBINING_LETTER
COMBINING_MARK: int = lib.TFIDF_COMBINING_MARK
SEGMENTED: int = lib.TFIDF_SEGMENTED
RUN: int = lib.TFIDF_RUN

WORD_GRAMS: int = lib.TFIDF_WORD_GRAMS
PADDED_CHARACTER_GRAMS: int = lib.TFIDF_PADDED_CHARACTER_GRAMS
CHARACTER_GRAMS: int = lib.TFIDF_CHARACTER_GRAMS

# Two bytes that UTF-8 never holds.
GAP_BYTE = b"\xff"
SEPARATOR = b"\xf8"

# What a term starts with if it has positions but no weight. No other term holds this noncharacter.
WEIGHTLESS = "\U0010ffff"

_LETTER = struct.Struct("6sBB")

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


class Alphabet:
    """A folding as C's table of characters, filled in as they turn up."""

    def __init__(self, folding: Folding) -> None:
        self._folding = folding
        self.c: CData = owned(lib.tfidf_alphabet_new(folding.lowercase), lib.tfidf_free)
        self.define(map(chr, range(128)))

    def define(self, characters: Iterable[str]) -> None:
        for character in characters:
            letter = int.from_bytes(self._letter(character), "little")
            composes = self._folding.composes(character)
            lib.tfidf_alphabet_define(self.c, ord(character), letter, composes)

    def clusters(self, clusters: list[bytes]) -> list[bytes]:
        return list(map(self._cluster, clusters))

    def _letter(self, character: str) -> bytes:
        if role := self._folding.combining_role(character):
            return _pack(role, character if self._folding.is_inert_alone(character) else "")
        letters = self._letters(character)
        roles = {role for role, _ in letters}
        folded = "".join(text for _, text in letters)
        if not roles:
            return _pack(lib.TFIDF_VANISHES, "")
        # Of several marks, the last may still change places with one that follows.
        if len(letters) > 1 and (
            len(roles) > 1 or roles & {BLANK, MARK} or len(encode(folded)) > 6
        ):
            return _pack(lib.TFIDF_EXPANDS, "")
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


def _pack(role: int, folded: str) -> bytes:
    data = GAP_BYTE if role == GAP else encode(folded)
    return _LETTER.pack(data, len(data), role)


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
        stem: Callable[[list[bytes]], list[bytes]] | None = None,
        grams: int = WORD_GRAMS,
        lengths: Sequence[int] = (1, 1),
        **options: bool,
    ) -> None:
        self._alphabets = [alphabet]
        self._segment = segment
        self._answerers = {
            lib.TFIDF_ASK_CHARACTER: self._define,
            lib.TFIDF_ASK_CLUSTER: alphabet.clusters,
            lib.TFIDF_ASK_SEGMENTS: self._segments,
        }
        self.c: CData = ffi.new("tfidf_rules *", {"run_pairs": True, **options})
        self.c.alphabet, self.c.grams = alphabet.c, grams
        self.c.shortest, self.c.longest = lengths
        if keep and keep_alphabet:
            prefixes = (entry[:end] for entry in keep for end in range(1, len(entry)))
            self._keep = Strings.of([*dict.fromkeys([*keep, *prefixes])]).table
            self.c.keep, self.c.keep_count = self._keep.c, len(set(keep))
            self.c.keep_alphabet = keep_alphabet.c
            self._alphabets.append(keep_alphabet)
            self._answerers[lib.TFIDF_ASK_KEEP_CLUSTER] = keep_alphabet.clusters
        if stop_words:
            self._stop_words = Strings.of(list(stop_words)).table
            self.c.stop_words = self._stop_words.c
        if stem:
            self.c.stem = True
            self._answerers[lib.TFIDF_ASK_STEM] = stem

    def answer(self, analyzer: CData) -> None:
        """Answer all the open questions of a ``tfidf_analyzer``."""
        start, size = ffi.new("const uint8_t **"), ffi.new("uint64_t *")
        for topic, answerer in self._answerers.items():
            check(lib.tfidf_analyzer_questions(analyzer, topic, start, size))
            if size[0]:
                questions = ffi.buffer(start[0], size[0] - 1)[:].split(SEPARATOR)
                answers = SEPARATOR.join(answerer(questions)) + SEPARATOR
                check(lib.tfidf_analyzer_answer(analyzer, topic, answers, len(answers)))

    def _define(self, characters: list[bytes]) -> list[bytes]:
        for alphabet in self._alphabets:
            alphabet.define(map(decode, characters))
        return [b""] * len(characters)

    def _segments(self, runs: list[bytes]) -> list[bytes]:
        assert self._segment is not None
        words = " ".join(self._segment(b"\n".join(runs).decode()))
        return words.encode().replace(b" ", GAP_BYTE).split(GAP_BYTE + b"\n" + GAP_BYTE)
