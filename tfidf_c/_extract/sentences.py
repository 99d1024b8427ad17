"""Sentence bounds, from punctuation and from the layout of lines.

Each decision looks only at the words or lines beside it, so time is linear, and a stray quotation
mark cannot join the sentences after it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from tfidf_c._analysis.stop_words import STOP_LISTS
from tfidf_c._base import text_input
from tfidf_c._extract.lines import FENCES, LIST_MARK, MARKUP, STOP, WIDE, is_finished, line_breaks
from tfidf_c._extract.scripts import IDEOGRAPHIC, SOUTHEAST_ASIAN, THAI, UNSPACED

# Words that start sentences and not names. The whole lists of other languages in Latin letters
# would share too many with English names: "Van", "Sea".
_STARTERS = frozenset(STOP_LISTS["english"]).union(
    STOP_LISTS["russian"], "der die das ein eine er es sie wir le la les il elle el het een".split()
)

# Abbreviations, by what shows that their full stop does not end a sentence: nothing is needed, a
# number follows, or anything follows but a word such as "The".
_LEADING = frozenset(
    """Mr Mrs Ms Mx Dr Prof Rev Fr Hon Gov Sen Rep Pres Gen Col Maj Capt Lt Sgt Cpl Adm Det Insp
    Supt Mt Ft Messrs Mme Mlle Sra Srta Dra Dña Sig Dott Avv Ing Hr Doç MM EE Lic Profa Arq
    Yrd Uzm Cad Sok Mah Dipl डॉ प्रो vs cf Cf viz e.g E.g i.e I.e
    prof dott dhr mevr bijv bzw sog vgl ggf inkl evtl z.B d.h ул просп пер пл наб пос проф акад доц
    тов св ген инж зав зам реж полк бул оз дер напр т.е т.к Проф Акад Ул См""".split()
)
_NUMBERING = frozenset(
    """no nos nr fig figs eq eqs ref refs tab sec sect ch chap art vol vols pp ca ver ext tel
    jan feb mar apr jun jul aug sep sept oct nov dec abb abs kap bd pág pag núm blz рис табл стр гл
    ст кв""".split()
)
_OTHERS = frozenset(
    """etc al approx resp incl esp dept univ assn inc ltd co corp bros jr sr st ave blvd rd spp ph.d
    usw mio mrd str av avda ecc enz гг др пр им см тыс обл""".split()
)
_INITIALS = re.compile(r"[^\W\d](?:\.-?[^\W\d])*")
# German writes an ordinal number with a full stop: "am 3. Oktober", "im 19. Jahrhundert".
_BEFORE_ORDINAL = frozenset(
    """am im vom zum zur beim ins der die das den dem des ab bis seit ein eine einen einem einer
    ihr ihre ihren ihrem ihrer sein seine seinen seinem seiner jede jeden jeder jedes""".split()
)
_GERMAN_MONTHS = frozenset(
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()
)

_WIDE_STOPS = "。｡！？"
_WIDE_CLOSERS = "”’」』）】》〉)]"
_OPENERS = "\"'“‘„«»([*_"
_NEXT_WORD = re.compile(r"\s+[^\w\s]{0,3}(\w{0,20})(\.?)")
_FOOTNOTE = re.compile(r"\d{1,3}(?:[,–-]\d{1,3}){0,5}(?=\s+(\w))")
_SECTION_NUMBER = re.compile(r"(?:#+ )?\d{1,2}(?:\.\d{1,2}){0,5}")
_LOOK_BACK = 14  # characters: an abbreviation, or a short word and a number
_TITLE = re.compile("《[^《》\n]{0,60}》")
# Who spoke, after the closing quotation mark: “…。”村长说。 or 「…。」と言った。
_SPEECH = "说 說 道 问 問 答 喊 表示 称 稱 指出 介绍 介紹 解释 解釋 强调 強調 补充 補充 记者 記者"
_SPEAKER = re.compile(f"と|って|[^。！？，：“「]{{0,15}}(?:{_SPEECH.replace(' ', '|')})[。，]")
_SAID = re.compile(
    r"(?<=[!?][\"”’'])(?:\s+[A-Z][\w.]*){1,3}\s+(?:said|asked|replied|cried|shouted)\."
)
_LONGEST_QUOTATION = 200
# Thai has no stop but a space, which also sets off names and items. Those are shorter.
_THAI_STOP = re.compile(f" (?<=[{THAI}]{{20}} )(?=[{THAI}]{{12}})")

# A word for counting's sake: what spaces part, or a few letters of a script that has no spaces.
WORD = re.compile(
    rf"(?:[{IDEOGRAPHIC}]{{1,2}}|(?:[{SOUTHEAST_ASIAN}][^\w\s]*){{1,4}})[^\w\s]*|[^\s{UNSPACED}]+"
)
_UNSPACED = re.compile(f"[{UNSPACED}]")


def one_text(call: str, text: object) -> str:
    if not isinstance(text, str) and not text_input.is_missing(text):
        raise TypeError(f"{call} takes one text, a str, not {type(text).__name__}")
    return text if isinstance(text, str) else ""


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return each sentence's start and end. Together they hold all but the space between them."""
    spans = []
    for block_start, block_end in pairwise([0, *line_breaks(text), len(text)]):
        block = text[block_start:block_end]
        stops = [0, *_stops(block), len(block)]
        if "า" in block:  # the commonest Thai letter
            stops = sorted(stops + [stop.start() for stop in _THAI_STOP.finditer(block)])
        for start, end in pairwise(stops):
            sentence = block[start:end].lstrip()
            if sentence:
                first = block_start + end - len(sentence)
                spans.append((first, first + len(sentence.rstrip())))
    return spans


def word_count(text: str) -> int:
    spaced = text.isascii() or not _UNSPACED.search(text)
    return len(text.split() if spaced else WORD.findall(text))


def are_prose(text: str, spans: list[tuple[int, int]]) -> Iterator[bool]:
    """Tell whole sentences and items from headings, fragments, tables and fenced code."""
    fenced = marked = False
    done = 0
    for start, end in spans:
        if starts_line := not done or "\n" in text[done:start]:
            fenced ^= text.startswith(FENCES, start)
            marked = MARKUP.match(text, start) is not None
        done = end
        yield not (fenced or marked) and (
            is_finished(text[start:end])
            or LIST_MARK.match(text, start) is not None
            or (end == spans[-1][1] and not starts_line)  # the last stop is often left out
        )


def _stops(block: str) -> Iterator[int]:
    """Yield the end of each sentence that punctuation closes."""
    start = len(block) - len(block.lstrip())
    quotes = counted = 0
    if "《" in block:  # a title may hold a stop
        block = _TITLE.sub(lambda title: "书" * (len(title[0]) - 1) + "》", block)
    for stop in STOP.finditer(block):
        at, end = stop.span()
        if end == len(block):
            return
        marks, closers = stop.groups()
        if marks[-1] in _WIDE_STOPS or _ends_unspaced(block, at, marks, end):
            # No space tells which side a quotation mark is on: its shape does, or else its turn.
            quotes, counted = quotes + block.count('"', counted, at), at
            end -= len(closers.lstrip(_WIDE_CLOSERS + '"' * (quotes % 2)))
            if block[end] not in "，、；,;" and not (
                closers and _speaker_follows(block, start, end)
            ):
                yield (start := end)
            continue
        if block[end].isdigit():
            end = _after_footnote(block, at, end)
        if closers and _SAID.match(block, end):
            continue
        following = _NEXT_WORD.match(block, end)
        if following and _ends_spaced(block, start, at, marks + closers, *following.groups()):
            yield end
            start = following.start(1)


def _speaker_follows(block: str, start: int, end: int) -> bool:
    """Whether a quotation ends here that no colon brought in, and who said it comes next."""
    if block[end - 1] not in '”」』"' or not _SPEAKER.match(block, end):
        return False
    return "：" not in block[max(start, end - _LONGEST_QUOTATION) : end]


def _after_footnote(block: str, at: int, end: int) -> int:
    """Pass a footnote's number, as in "fever.12 Nurses", but not a figure's, as in "Fig.2 A"."""
    word = block[max(at - _LOOK_BACK, 0) : at].rpartition(" ")[2].strip(_OPENERS + ")")
    is_word = len(word) > 2 and word[-1].isalpha() and word.lower() not in _NUMBERING
    if not is_word and not word.endswith("%"):
        return end
    note = _FOOTNOTE.match(block, end)
    return note.end() if note and note[1].isupper() else end


def _ends_unspaced(block: str, at: int, marks: str, end: int) -> bool:
    """Chinese is also written with narrow stops; "1.概述" is a numbered heading."""
    left, right = block[at - 1 : at], block[end]
    if (left + right).isascii() or marks[-1] == "…" or left.isdigit():
        return False
    return bool(WIDE.match(right) or (WIDE.match(left) and not right.islower()))


def _ends_spaced(block: str, start: int, at: int, marks: str, next_word: str, dot: str) -> bool:
    goes_on = next_word.islower() and next_word.isalpha()
    if marks in ("…", "..."):
        return bool(next_word) and not goes_on
    if marks != ".":
        return not goes_on or marks[-1] in "!?"
    behind = block[max(start, at - _LOOK_BACK) : at]
    if not behind or behind[-1].isspace():  # a stop set apart, or part of ". . ."
        return bool(next_word or not dot) and not block.startswith(" .", at + 1)
    word = behind.rsplit(None, 1)[-1].lstrip(_OPENERS)
    if word.rpartition(".-")[2] in _LEADING:  # "Dipl.-Ing."
        return False
    if word[-1:].isdigit() and (
        _SECTION_NUMBER.fullmatch(block, start, at) or _is_ordinal(behind, next_word)
    ):
        return False
    if word.lower() in _OTHERS or _INITIALS.fullmatch(word):
        is_initial = len(next_word) == 1 and dot
        return not goes_on and not is_initial and next_word.lower() in _STARTERS
    if word.lower() in _NUMBERING and any(map(str.isdigit, next_word[:2])):
        return False
    # Where sentences start with capitals, a small letter shows an abbreviation not listed here.
    return not (goes_on and block[start].isupper())


def _is_ordinal(behind: str, next_word: str) -> bool:
    *_, before, number = "", *behind.lower().split()
    if len(number) > 3 or not number.isdigit() or next_word.lower() in _STARTERS:
        return False
    return before in _BEFORE_ORDINAL or (next_word in _GERMAN_MONTHS and before not in _STARTERS)
