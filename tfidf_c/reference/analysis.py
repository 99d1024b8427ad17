"""Text to terms, a step at a time."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

import Stemmer

if TYPE_CHECKING:
    from tfidf_c import Analyzer

Word = tuple[str, str]  # its kind ("word", "kept" or a run's script) and its text


def _characters(ranges: str) -> list[range]:
    bounds = (part.split("-") for part in ranges.split())
    return [range(int(ends[0], 16), int(ends[-1], 16) + 1) for ends in bounds]


IGNORABLE = _characters(
    "AD 34F 61C 115F-1160 17B4-17B5 180B-180F 200C-200F 202A-202E 2060-206F 3164 FE00-FE0F FEFF "
    "FFA0 FFF0-FFF8 1BCA0-1BCA3 1D173-1D17A E0000-E0FFF"
)
SCRIPTS = {
    "han": _characters("3005-3007 3021-3029 3038-303B 3400-4DBF 4E00-9FFF F900-FAFF 20000-3FFFF"),
    "kana": _characters("3031-3035 303C 3041-30FF 31F0-31FF 1AFF0-1B16F"),
    "hangul": _characters("1100-11FF 3131-318E A960-A97F AC00-D7FF"),
    "thai": _characters("E00-E7F"),
    "lao": _characters("E80-EFF"),
    "khmer": _characters("1780-17FF"),
    "myanmar": _characters("1000-109F A9E0-A9FF AA60-AA7F"),
}


def analyze(text: Any, analyzer: Analyzer) -> list[str]:
    """Return a text's terms, in order."""
    return next(analyze_all([text], analyzer))


def analyze_all(texts: list[Any], analyzer: Analyzer) -> Iterator[list[str]]:
    """Yield each text's terms."""
    entries = analyzer.stop_list
    stop_texts = [entries] if _takes_tokens(analyzer) else entries
    stop = {word for entry in stop_texts for _, word in _words(entry, analyzer, cut=False)}
    for text in texts:
        if callable(analyzer.tokens):
            text = list(analyzer.tokens(text)) if text else []
        stemmed = [
            (kind, _stem(word, analyzer.stemmer) if kind == "word" else word)
            for kind, word in _words_with_kept(text, analyzer)
            if kind != "word" or word not in stop
        ]
        if analyzer.tokens == "char":
            yield list(_character_grams(stemmed, *analyzer.ngrams))
        else:
            yield list(_word_grams(stemmed, *analyzer.ngrams, stop))


def fold(text: str, analyzer: Analyzer) -> str:
    """Return a string normalised as terms are."""
    normalises = analyzer.tokens in ("word", "char")
    if normalises:
        text = unicodedata.normalize("NFKC", _without_ignorables(text))
    if analyzer.lowercase:
        text = text.casefold().replace("i\u0307", "i")
    if normalises:
        text = unicodedata.normalize("NFKC", text)
    return _without_accents(text) if analyzer.strip_accents else text


def _stem(word: str, language: str | None) -> str:
    if language is None or re.search("[\ud800-\udfff]", word):
        return word
    stem: str = Stemmer.Stemmer(language, 0).stemWord(word)
    return stem or word


def _takes_tokens(analyzer: Analyzer) -> bool:
    return analyzer.tokens == "given" or callable(analyzer.tokens)


def _among(character: str, ranges: list[range]) -> bool:
    return not character.isascii() and any(ord(character) in block for block in ranges)


def _category(character: str) -> str:
    return "L" if character == "_" else unicodedata.category(character)[0].replace("N", "L")


def _without_ignorables(text: str) -> str:
    return "".join(character for character in text if not _among(character, IGNORABLE))


def _without_punctuation(text: str) -> str:
    return "".join(c for c in text if not unicodedata.category(c).startswith("P"))


def _with_marks(text: str, is_mark: Any) -> list[str]:
    """Split into characters, each with the marks that follow it."""
    starts = [at for at, character in enumerate(text) if not at or not is_mark(character)]
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


def _without_accents(text: str) -> str:
    letters = []
    for letter in _with_marks(text, unicodedata.combining):
        script = unicodedata.name(letter[0], "").partition(" ")[0]
        if letter[0].isalpha() and script in ("LATIN", "GREEK", "CYRILLIC"):
            base, *accents = list(unicodedata.normalize("NFD", letter))
            plain, _, rest = unicodedata.name(base).partition(" WITH ")
            if letter[0] in "иИйЙ" and "\u0306" in accents:
                base = unicodedata.normalize("NFC", base + "\u0306")
            elif rest == "STROKE" and re.fullmatch(r"LATIN \w+ LETTER .", plain):
                base = unicodedata.lookup(plain)
            letter = base
        letters.append(letter)
    return "".join(letters)


def _kind(character: str, separate_han: bool) -> str:
    """Return "word", a run's script, "mark", or "gap"."""
    if _category(character) != "L":
        return "mark" if _category(character) == "M" else "gap"
    script = next((name for name in SCRIPTS if _among(character, SCRIPTS[name])), "word")
    if character.isdecimal():
        return "word"
    return "kana" if script == "han" and not separate_han else script


def _split(text: str, kind_of: Any) -> list[Word]:
    """Split where the kind of character changes. A mark goes with what it follows."""
    letters = _with_marks(text, lambda character: _category(character) == "M")
    groups = groupby(letters, lambda letter: kind_of(letter[0]))
    return [(kind, "".join(group)) for kind, group in groups if kind not in ("gap", "mark")]


def _words(text: Any, analyzer: Analyzer, cut: bool) -> list[Word]:
    if analyzer.tokens not in ("word", "char"):
        tokens = text.split() if analyzer.tokens == "whitespace" else text
        return [("word", fold(token, analyzer)) for token in tokens if token]

    tidy = _without_punctuation if analyzer.tokens == "char" else str
    text = "".join(
        f" {c} " if unicodedata.decomposition(c).startswith("<fraction>") else c
        for c in tidy(_without_ignorables(text))
    )
    found = _split(text, lambda character: "word" if _category(character) == "L" else "gap")
    folded = " ".join(tidy(fold(word, analyzer)) for _, word in found)
    words = []
    for kind, word in _split(folded, lambda character: _kind(character, cut)):
        if kind == "han":
            from tfidf_c._analysis import chinese  # rjieba's cut is the definition

            words += [("word", piece) for piece in chinese.cut(word)]
        else:
            words.append((kind, word))
    return words


def _words_with_kept(text: Any, analyzer: Analyzer) -> list[Word]:
    cut = analyzer.cjk == "words"
    if not analyzer.keep:
        return _words(text, analyzer, cut)
    keep = {fold(entry, analyzer) for entry in analyzer.keep}
    if not _takes_tokens(analyzer):
        keep = {" ".join(entry.split()) for entry in keep}
    if analyzer.tokens in ("word", "char"):
        pieces, joint = _units(text, analyzer), ""
    else:
        tokens = text.split() if analyzer.tokens == "whitespace" else text
        pieces, joint = [token for token in tokens if token], " "

    def plain(start: int, end: int) -> list[Word]:
        between = pieces[start:end]
        return _words(between if _takes_tokens(analyzer) else joint.join(between), analyzer, cut)

    words: list[Word] = []
    done = at = 0
    while at < len(pieces):
        spelling, longest = "", None
        for end in range(at, len(pieces)):
            piece = pieces[end]
            if not joint and _category(piece[0]) != "L":
                piece = piece[0]  # a symbol without its marks, or one space
            piece = fold(piece, analyzer)
            spelling += joint * (end > at) + piece
            if spelling in keep:
                longest = end + 1, spelling
            if not any(entry.startswith(spelling) for entry in keep):
                break
        if longest:
            words += [*plain(done, at), ("kept", longest[1])]
            done = longest[0]
        at = max(at + 1, done)
    return words + plain(done, len(pieces))


def _units(text: str, analyzer: Analyzer) -> list[str]:
    """Split into what a kept spelling is made of: words, symbols, run characters and gaps."""
    units: list[str] = []
    last = ""
    for letter in _with_marks(_without_ignorables(text), lambda c: _category(c) == "M"):
        kind = _kind(letter[0], False)
        if kind == "mark" or (kind == "gap" and (letter[0] == " " or not letter[0].isprintable())):
            kind, letter = "space", " "
        elif kind != "gap":
            kind = _kind(fold(letter, analyzer)[0], False)
        if kind == last and kind in ("word", "space"):
            units[-1] += letter
        else:
            units.append(letter)
        last = kind
    return units


def _word_grams(words: list[Word], shortest: int, longest: int, stop: set[str]) -> Iterator[str]:
    for first, (kind, word) in enumerate(words):
        if kind in SCRIPTS:
            letters = _with_marks(word, lambda character: _category(character) == "M")
            grams = [letters[0]]
            for before, letter in pairwise(letters):
                grams += [before + letter, letter]
            yield from (gram for gram in grams if gram not in stop)
            continue
        for n in range(shortest, longest + 1):
            gram = words[first : first + n]
            if len(gram) == n and not any(kind in SCRIPTS for kind, _ in gram):
                yield " ".join(word for _, word in gram)


def _character_grams(words: list[Word], shortest: int, longest: int) -> Iterator[str]:
    for kind, word in words:
        padded = f" {word} "
        if kind == "kept":
            yield word
        elif len(padded) < shortest:
            yield padded
        else:
            for n in range(shortest, longest + 1):
                yield from (padded[at : at + n] for at in range(len(padded) - n + 1))
