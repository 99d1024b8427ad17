"""The layout of lines: which are wrapped prose, and which start a heading, item or paragraph."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from tfidf_c._analysis.stop_words import STOP_LISTS
from tfidf_c._extract.scripts import IDEOGRAPHIC, THAI, UNSPACED

STOP = re.compile(
    r"""([.!?…。｡！？।॥؟۔։።][.!?…。｡！？]*)
        ((?: ["'“”‘’«»‹›)\]」』）】》〉*_¹²³⁰⁴-⁹] | \[[\w ,–-]{1,20}\](?![^\s\[]) | \[\d{1,3}\]
           | [ \xa0\u202f]»(?!\S) )*)""",
    re.VERBOSE,
)
_FINISHED = re.compile(rf"(?:{STOP.pattern})[\d,–-]*\Z | [{THAI}]\Z", re.VERBOSE)
_LONGEST_ENDING = 24  # characters, from a stop to the end of the notes after it

LIST_MARK = re.compile(
    r"(?:[-*+•‣◦]|#+|(?:\d{1,2}\.)*\d{1,2}[.)]|[a-h]\))\s|\||```|~~~|\d{1,2}、|[-=~*_]{3,}$"
)
_UNDERLINE = re.compile("[-=]{3,}")
FENCES = "```", "~~~"
MARKUP = re.compile(r"#{1,6} |\||```|~~~")
_WORD = re.compile(rf"[^\W\d]{{3}}|[{UNSPACED}]")
_FORMULA = re.compile(r"[^\W\d_]|^\(\d+\)$")  # in a line with no word: a letter, or its number
_LONGEST_FORMULA = 80

WIDE = re.compile("[\u3001-\u9fff]+")  # characters that take two columns, and no space between
_WIDE_WRAP = re.compile(rf"(?<=[{IDEOGRAPHIC}])[ \t\r]*\n[ \t]*(?=[{IDEOGRAPHIC}])")
_HYPHEN_WRAP = re.compile(r"-(?<=[^\W\d]-)[ \r]*\n[ \t]*(?!(?:and|or|und|oder) )(?=([^\W\d]+))")
_LETTERS = re.compile(r"[^\W\d]+")
_LONGEST_HALF = 30  # characters of a word before its hyphen
_FUNCTION_WORDS = frozenset(STOP_LISTS["english"])

# Text is taken to be wrapped at a width between these, with ragged lines that fill this share.
_NARROWEST_WRAP = 40
_WIDEST_WRAP = 140
_FULL_LINE = 0.75


def line_breaks(text: str) -> Sequence[int]:
    """Return the start of each line that does not simply go on from the line above."""
    lines = text.splitlines(keepends=True)
    if len(lines) < 2:
        return ()
    # A text that is mostly long lines is not wrapped, so its short lines are headings and items.
    in_long_lines = sum([length for length in map(len, lines) if length > _WIDEST_WRAP])
    narrowest = _WIDEST_WRAP if 2 * in_long_lines > len(text) else _NARROWEST_WRAP
    breaks, position, goes_on = [], 0, False
    before = above = last = ""  # the last is the last that is not blank
    for whole_line in lines:
        if (line := whole_line.strip()) and position:
            if not last or LIST_MARK.match(line) or MARKUP.match(last):
                goes_on = False
            else:
                wrapped = bool(above) and _is_wrapped(before, above, line, narrowest, goes_on)
                goes_on = wrapped or _formula_joins(last, line)
            if not goes_on:
                breaks.append(position)
        position += len(whole_line)
        before, above, last = above, line, line or last
    return breaks


def unwrapped(text: str) -> str:
    """Rejoin words that a line's end splits: at a hyphen, or anywhere in Chinese or Japanese."""
    if "\n" not in text:
        return text
    text = _dehyphenated(text)
    if text.isascii() or not _WIDE_WRAP.search(text):
        return text
    blocks = pairwise([0, *line_breaks(text), len(text)])
    return "".join([rejoined(text[start:end]) for start, end in blocks])


def rejoined(prose: str) -> str:
    """Do the same for lines that are known to go on from each other."""
    return prose if prose.isascii() or "\n" not in prose else _WIDE_WRAP.sub("", prose)


def is_finished(line: str) -> bool:
    return line[-1] in ".。" or _FINISHED.search(line[-_LONGEST_ENDING:]) is not None


def is_heading(sentence: str, following: str) -> bool:
    if sentence[0] == "#" or _UNDERLINE.fullmatch(sentence) or _UNDERLINE.fullmatch(following):
        return True
    is_bare = sentence[-1].isalnum() and "\n" not in sentence and not LIST_MARK.match(sentence)
    return is_bare and not is_finished(sentence) and is_finished(following)


def _dehyphenated(text: str) -> str:
    """The hyphen stays, unless the text has the word without it elsewhere."""
    if not _HYPHEN_WRAP.search(text):
        return text
    words = {chunk.strip(".,;:!?()\"'“”") for chunk in set(text.lower().split())}

    def joint(wrap: re.Match[str]) -> str:
        half = _LETTERS.findall(text, max(wrap.start() - _LONGEST_HALF, 0), wrap.start())[-1]
        return "" if (half + wrap[1]).lower() in words else "-"

    return _HYPHEN_WRAP.sub(joint, text)


def _is_wrapped(before: str, above: str, line: str, narrowest: int, in_prose: bool) -> bool:
    if len(above) > _WIDEST_WRAP or above[0] == "#" or LIST_MARK.fullmatch(above):
        return False
    if line[0].islower() or above[-1] in ".,，、-" or above.rsplit(None, 1)[-1] in _FUNCTION_WORDS:
        return True
    if not before and above.isascii() and above.istitle():
        return False
    # Chinese prose fills its column, however narrow.
    is_full = len(before) <= len(above) + 1 >= len(line) and WIDE.match(above[-1])
    if is_full and (
        (in_prose and len(above) == len(before)) or "，" in above + line or "。" in above + line
    ):
        return True
    # A heading or an item ends although the next word would have fitted on its line.
    next_word = line[0] if WIDE.match(line) else line.split(None, 1)[0]
    filled = _width(f"{above} {next_word}") / _FULL_LINE
    return filled >= narrowest and filled >= _width(line) and filled >= _width(before)


def _formula_joins(last: str, line: str) -> bool:
    """Whether one of two lines is a formula that is set apart, in a sentence with the other."""
    if _is_formula(line):
        return not is_finished(last)
    return (line[0].islower() or line[0] in ",.;") and _is_formula(last)


def _is_formula(line: str) -> bool:
    if len(line) > _LONGEST_FORMULA:
        return False
    if line.startswith(("$$", "\\")):  # TeX
        return True
    if _WORD.search(line):
        return " = " in line and not WIDE.search(line)
    return _FORMULA.search(line) is not None


def _width(line: str) -> int:
    if line.isascii() or not WIDE.search(line):
        return len(line)
    return (len(line) + len(line.encode("utf-8", "replace"))) // 2  # a wide character has 3 bytes
