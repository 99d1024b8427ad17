"""Blanks out what would be cut into false words. All else keeps its place."""

from __future__ import annotations

import re
from collections.abc import Iterable

from tfidf_c._extract import languages
from tfidf_c._extract.scripts import SOUTHEAST_ASIAN

_FENCED_CODE = re.compile(r"^ *```[^`\n]*\n(?:(?! *```).*\n)* *```", re.MULTILINE)
_ADDRESS = r"(?a:[\w\-.~:/?#@!$&*+,;=%]+)"
# Each pattern is tried only in a text that has its sign, which is far quicker to look for.
_NOT_WORDS = {
    "http": f"https?://{_ADDRESS}",
    "ftp:": f"ftp://{_ADDRESS}",
    "www.": rf"www\.{_ADDRESS}",
    "](": r"\]\([^\s()\]]*",  # where a Markdown link leads
    "<": r"""</?[a-z][a-z\d]*(?:\s+[a-z-]+="[^"<]*")*\s?/?>""",
    "&": r"&[a-z]{2,6};",
    "$": r"\$(?![\s\d])[^$\n]{1,200}(?<=[\w})])\$(?![\w{(])",  # a formula, but not two prices
    "{": r"\\(?:cite[pt]?|(?:eq)?ref|label|begin|end)\{[^{}]*\}",
    "\\": r"\\(?<![\w:\\]\\)[a-z]{2,}",  # a command of TeX
    "Fig": r"Fig(?:s?\.|ure(?= \d))",
} | dict.fromkeys(
    "¹²³⁴⁵⁶⁷⁸⁹", r"[¹²³⁴-⁹](?<=[^\W\d⁰¹²³⁴-⁹]{3}.)[⁰¹²³⁴-⁹]*"
)  # a footnote, but not km²
_PATTERNS = [(sign, re.compile(pattern)) for sign, pattern in _NOT_WORDS.items()]
_ASCII_PATTERNS = [each for each in _PATTERNS if each[0].isascii()]
_MAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
# No stop list can hold these without losing the verb "won" or the noun "haven".
_NEGATION = re.compile(r"(?:[Ww]on|[Hh]aven|[Aa]in|shan|mustn|needn)['’]t")

# jieba does not see a number, so it would join its measure word to what follows: 部手机, 年入.
# A year counts nothing: 2020台湾.
MEASURE = re.compile(
    r"([0-9０-９])(?:(?=年)|(?<!(?:19|20)(?!00)\d\d))"
    rf"[万亿千萬億多余餘]*(?:{'|'.join(languages.CHINESE_MEASURES)})"
)

_SOUTHEAST_ASIAN = re.compile(f"[{SOUTHEAST_ASIAN}]+")
# A function word is no part of a syllable: no vowel is written before it, and none after it.
_THAI_FUNCTION_WORD = "(?<![เแโใไั])(?:{})(?![ะ-ฺๅ็-๎])".format(
    "|".join(sorted(languages.THAI_FUNCTION_WORDS, key=len, reverse=True))
)
_LONGEST_LONE_RUN = 6  # characters of Thai between spaces: more are a sentence, or may be


def without_code(text: str) -> str:
    """Blank Markdown's fenced code, unless that is all there is."""
    prose = _FENCED_CODE.sub(_blank, text) if "```" in text else text
    return text if prose.isspace() else prose


def without_markup(text: str, negations: bool) -> str:
    for sign, pattern in _ASCII_PATTERNS if text.isascii() else _PATTERNS:
        if sign in text:
            text = pattern.sub(_blank, text)
    if "@" in text:
        text = _blanked_by_line(text, "@", _MAIL_ADDRESS)
    for sign in ("n't", "n’t") if negations else ():
        if sign in text:
            text = _blanked_by_line(text, sign, _NEGATION)
    return text


def _blanked_by_line(text: str, sign: str, pattern: re.Pattern[str]) -> str:
    """For a pattern that has no first character to skip to."""
    return "\n".join([pattern.sub(_blank, it) if sign in it else it for it in text.split("\n")])


def without_measures(text: str) -> str:
    return text if text.isascii() else MEASURE.sub(lambda it: it[1].ljust(len(it[0])), text)


def thai_words(text: str, keep: Iterable[str]) -> str:
    """Leave only what function words set apart, for want of a dictionary."""

    def words_of(run: re.Match[str]) -> str:
        if any(entry in run[0] for entry in keep):
            return run[0]
        words, stopped = re.subn(_THAI_FUNCTION_WORD, _blank, run[0])
        return words if stopped or len(words) <= _LONGEST_LONE_RUN else _blank(run)

    return _SOUTHEAST_ASIAN.sub(words_of, text)


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
