"""Sentence bounds, from punctuation and from the layout of lines.

Each decision looks only at the words or lines beside it, so time is linear, and a stray quotation
mark cannot join the sentences after it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tfidf_c._analysis.stop_words import STOP_LISTS

_FUNCTION_WORDS = frozenset(STOP_LISTS["english"])

# Abbreviations, by what shows that their full stop does not end a sentence: nothing is needed, a
# number follows, or anything follows but a word such as "The".
_LEADING = frozenset(
    """Mr Mrs Ms Mx Dr Prof Rev Fr Hon Gov Sen Rep Pres Gen Col Maj Capt Lt Sgt Cpl Adm Det Insp
    Supt Mt Ft Messrs Mme Mlle Sra vs cf Cf viz e.g E.g i.e I.e""".split()
)
_NUMBERING = frozenset(
    """no nos nr fig figs eq eqs ref refs tab sec sect ch chap art vol vols pp ca ver ext tel
    jan feb mar apr jun jul aug sep sept oct nov dec""".split()
)
_OTHERS = frozenset(
    """etc al approx resp incl esp dept univ assn inc ltd co corp bros jr sr st ave blvd rd
    spp ph.d""".split()
)
_INITIALS = re.compile(r"[^\W\d](?:\.-?[^\W\d])*")

_WIDE_STOPS = "。｡！？"
_WIDE_CLOSERS = "”’」』）】》〉)]"
_STOP = re.compile(
    r"""([.!?…。｡！？।॥؟۔։።][.!?…。｡！？]*)
        ((?: ["'“”‘’«»‹›)\]」』）】》〉*_¹²³⁰⁴-⁹] | \[[\w ,–-]{1,20}\](?![^\s\[]) | \[\d{1,3}\]
           | [ \xa0\u202f]»(?!\S) )*)""",
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r"\s+[^\w\s]{0,3}(\w{0,20})(\.?)")
_LONGEST_ABBREVIATION = 12
_OPENERS = "\"'“‘„«»([*_"
_LIST_MARK = re.compile(r"(?:[-*+•‣◦]|#+|\d{1,2}[.)]|[a-h]\))\s|\||```|~~~|\d{1,2}、|[-=~*_]{3,}$")

_TITLE = re.compile("《[^《》\n]{0,60}》")
WIDE = re.compile("[\u3001-\u9fff]+")  # characters that take two columns, and no space between
# A word for counting's sake: what spaces part, or a few letters of a script that has no spaces.
_IDEOGRAPHIC = "\u3005-\u3007\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar and Khmer
_UNSPACED = re.compile(f"[{_IDEOGRAPHIC}{_SOUTHEAST_ASIAN}]")
WORD = re.compile(
    rf"(?:[{_IDEOGRAPHIC}]{{1,2}}|(?:[{_SOUTHEAST_ASIAN}][^\w\s]*){{1,4}})[^\w\s]*"
    rf"|[^\s{_IDEOGRAPHIC}{_SOUTHEAST_ASIAN}]+"
)
_FENCES = "```", "~~~"
_MARKUP = re.compile(r"#{1,6} |\||```|~~~")

# Text is taken to be wrapped at a width between these, with ragged lines that fill this share.
_NARROWEST_WRAP = 40
_WIDEST_WRAP = 140
_FULL_LINE = 0.75


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return each sentence's start and end. Together they hold all but the space between them."""
    spans = []
    for block_start, block_end in pairwise([0, *line_breaks(text), len(text)]):
        block = text[block_start:block_end]
        for start, end in pairwise([0, *_stops(block), len(block)]):
            sentence = block[start:end].lstrip()
            if sentence:
                first = block_start + end - len(sentence)
                spans.append((first, first + len(sentence.rstrip())))
    return spans


def word_count(text: str) -> int:
    spaced = text.isascii() or not _UNSPACED.search(text)
    return len(text.split() if spaced else WORD.findall(text))


def are_prose(text: str, spans: list[tuple[int, int]]) -> Iterator[bool]:
    """Tell the sentences from Markdown's headings, tables and fenced code."""
    fenced = marked = False
    done = 0
    for start, end in spans:
        if not done or "\n" in text[done:start]:
            fenced ^= text.startswith(_FENCES, start)
            marked = _MARKUP.match(text, start) is not None
        done = end
        yield not (fenced or marked)


def line_breaks(text: str) -> Sequence[int]:
    """Return the start of each line that does not simply go on from the line above."""
    lines = text.splitlines(keepends=True)
    if len(lines) < 2:
        return ()
    breaks, position = [], 0
    before = above = ""
    for whole_line in lines:
        line = whole_line.strip()
        if position and line and not _is_wrapped(before, above, line):
            breaks.append(position)
        position += len(whole_line)
        before, above = above, line
    return breaks


def _is_wrapped(before: str, above: str, line: str) -> bool:
    if not above or above.startswith(("#", "|", *_FENCES)):
        return False
    if _LIST_MARK.match(line) or _LIST_MARK.fullmatch(above):
        return False
    if len(above) > _WIDEST_WRAP:
        return False
    if line[0].islower() or above[-1] in ".,，、-" or above.rsplit(None, 1)[-1] in _FUNCTION_WORDS:
        return True
    # A heading or an item ends although the next word would have fitted on its line.
    next_word = line[0] if WIDE.match(line) else line.split(None, 1)[0]
    width = max(_width(before), _width(line), _NARROWEST_WRAP)
    return _width(above) + 1 + _width(next_word) >= _FULL_LINE * width


def _width(line: str) -> int:
    if line.isascii():
        return len(line)
    return len(line) + len("".join(WIDE.findall(line, 0, _WIDEST_WRAP)))


def _stops(block: str) -> Iterator[int]:
    """Yield the end of each sentence that punctuation closes."""
    start = len(block) - len(block.lstrip())
    quotes = counted = 0
    if "《" in block:  # a title may hold a stop
        block = _TITLE.sub(lambda title: "书" * (len(title[0]) - 1) + "》", block)
    for stop in _STOP.finditer(block):
        at, end = stop.span()
        if end == len(block):
            return
        marks, closers = stop.groups()
        if marks[-1] in _WIDE_STOPS or _ends_unspaced(block, at, marks, end):
            # No space tells which side a quotation mark is on: its shape does, or else its turn.
            quotes, counted = quotes + block.count('"', counted, at), at
            end -= len(closers.lstrip(_WIDE_CLOSERS + '"' * (quotes % 2)))
            if block[end] not in "，、；,;":
                yield (start := end)
            continue
        following = _NEXT_WORD.match(block, end)
        if following and _ends_spaced(block, start, at, marks + closers, *following.groups()):
            yield end
            start = following.start(1)


def _ends_unspaced(block: str, at: int, marks: str, end: int) -> bool:
    """Chinese is also written with narrow stops; "1.概述" is a numbered heading."""
    left, right = block[at - 1 : at], block[end]
    if (left + right).isascii() or marks[-1] == "…" or left.isdigit():
        return False
    return bool(WIDE.match(right) or (WIDE.match(left) and not right.islower()))


def _ends_spaced(block: str, start: int, at: int, marks: str, next_word: str, dot: str) -> bool:
    goes_on = next_word.islower() and next_word.isalpha()
    if marks != ".":
        return not goes_on or marks[-1] in "!?"
    behind = block[max(start, at - _LONGEST_ABBREVIATION) : at]
    if not behind or behind[-1].isspace():  # a stop set apart, or part of ". . ."
        return bool(next_word or not dot) and not block.startswith(" .", at + 1)
    word = behind.rsplit(None, 1)[-1].lstrip(_OPENERS)
    if word in _LEADING or (at - start <= 2 and word.isdigit()):
        return False
    if word.lower() in _OTHERS or _INITIALS.fullmatch(word):
        is_initial = len(next_word) == 1 and dot
        return not goes_on and not is_initial and next_word.lower() in _FUNCTION_WORDS
    if word.lower() in _NUMBERING and any(map(str.isdigit, next_word[:2])):
        return False
    # Where sentences start with capitals, a small letter shows an abbreviation not listed here.
    return not (goes_on and block[start].isupper())
