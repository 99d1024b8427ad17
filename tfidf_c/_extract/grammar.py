"""What each spelling may be in a keyword: its stem, and its kind and traits."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from tfidf_c._analysis import Analyzer, chinese
from tfidf_c._analysis.compiling import stemmer_of, stop_words_of
from tfidf_c._extract import languages
from tfidf_c._extract.scripts import HAN, HIRAGANA, KATAKANA, SOUTHEAST_ASIAN
from tfidf_c._native.extract import Kind, Trait
from tfidf_c._native.strings import decode, encode

_KIND_OF_ENDING: dict[int | None, int] = {1: Kind.VERB, 2: Kind.WEAK, 3: Kind.MODIFIER}  # by group
_LONGEST_ACRONYM = 3  # that is also a stop word; longer ones in capitals are nearly always stress
_HAN = re.compile(f"[{HAN}]+")
_HIRAGANA = re.compile(f"[{HIRAGANA}]")
_KATAKANA = re.compile(f"[{KATAKANA}]")
_SOUTHEAST_ASIAN = re.compile(f"[{SOUTHEAST_ASIAN}]")
_LONGEST_UNCUT = 14  # characters of Thai or its neighbours: more are a clause
_CHINESE_DETERMINERS = "每该該这這此各"
# A word that jieba only guessed at, and that has one of these in it, is seldom a word.
_CHINESE_GRAMMAR = re.compile(
    "[的了着之是在于於为為与與及和或以其该該这這此每各本很太不也又都就将將被把一二两兩三四五六七八九十]"
)
# jieba's words of time include names, such as 春节 and 唐朝. The others have one of these in them.
_CHINESE_TIME = re.compile(
    "[一二两兩三四五六七八九十半首次年月日天夜晚午晨时時期代今昨明现現当當近前后後初末来來去早"
    "先平往正上下中刚剛刻间間本在未]"
)


class Tags(NamedTuple):
    """By spelling."""

    grammar: dict[str, int]  # a kind with its traits
    stems: dict[str, str]  # only those that are not the spelling itself


class Grammar:
    """An analyzer's stop words and stems, and a language's other knowledge, by folded spelling."""

    def __init__(self, analyzer: Analyzer, language: str) -> None:
        own = languages.LANGUAGES[language]
        self._japanese = language == "japanese"
        self._stem = stemmer_of(analyzer)
        endings = own.verb_endings, own.weak_endings, own.modifier_endings
        self._ending = re.compile("|".join(f"({it or '(?!)'})$" for it in endings)).search
        self._longest_clitic = own.longest_clitic
        self._everywhere = Trait.CAPITAL_IF_NOUN * own.capitalises_nouns

        def folded(words: Iterable[str]) -> list[str]:
            return [" ".join(analyzer.fold(word).split()) for word in words]

        stop_words = [*stop_words_of(analyzer), *folded(stop_phrases(analyzer))]
        self._listed = dict.fromkeys(folded(own.unfit.split()), Kind.VERB)
        self._listed |= dict.fromkeys(stop_words, Kind.STOP)
        self._listed |= dict.fromkeys(folded(analyzer.keep), Kind.CONTENT | Trait.KEPT)
        self._traits: defaultdict[str, int] = defaultdict(int)
        short = {word for word in stop_words if 1 < len(word) <= _LONGEST_ACRONYM}
        for trait, words in {
            Trait.CONNECTOR: own.connectors,
            Trait.LOOSE_CONNECTOR: own.loose_connectors,
            Trait.BEFORE_VERB: f"{own.before_verb} {languages.CHINESE.before_verb}",
            Trait.AFTER_VERB: f"{own.after_verb} {languages.CHINESE.after_verb}",
            Trait.AFTER_NOUN: languages.CHINESE.after_noun,
            Trait.ELIDED: own.elided,
            Trait.PROPER: own.proper,
            Trait.BOUND: own.titles,
            Trait.UNIT: languages.UNITS,
            Trait.ACRONYM: " ".join(short.difference(own.stressed.split())),
        }.items():
            for word in analyzer.fold(words).split():
                self._traits[word] |= trait

    def tags(self, spellings: Iterable[str]) -> Tags:
        grammar, han, others = {}, [], []
        for spelling in spellings:
            if spelling in self._listed:
                grammar[spelling] = self._listed[spelling] | self._traits_of(spelling)
            elif spelling.isnumeric():  # in Han numerals too
                grammar[spelling] = Kind.NUMBER
            elif spelling.isascii() or not _HAN.fullmatch(spelling):
                others.append(spelling)
            elif self._japanese:
                grammar[spelling] = Trait.UNIT | (Kind.WEAK if len(spelling) == 1 else 0)
            else:
                han.append(spelling)
        for word, tag in zip(han, chinese.parts_of_speech(han) if han else (), strict=True):
            if word[0] in _CHINESE_DETERMINERS or (tag == "x" and _CHINESE_GRAMMAR.search(word)):
                tag = "d"
            elif tag == "t" and len(word) > 1 and not _CHINESE_TIME.search(word):
                tag = "n"
            grammar[word] = _of_tag(tag, len(word) == 1) | self._traits.get(word, 0)
        found: Iterable[str] = others
        if self._stem and others:
            found = map(decode, self._stem(list(map(encode, others))))
        stems = {}
        for spelling, stem in zip(others, found, strict=True):
            own = self._traits_of(spelling)
            if not (spelling.isascii() and spelling.isalpha()):
                own |= _of_characters(spelling)
            # The stemmer knows an ending from a root: "used" and "quickly", not "speed".
            if not own & Kind.BITS and (ending := self._ending(spelling, len(stem))):
                own |= _KIND_OF_ENDING[ending.lastindex]
            grammar[spelling] = own
            if stem != spelling:
                stems[spelling] = stem
        return Tags(grammar, stems)

    def _traits_of(self, spelling: str) -> int:
        traits = self._traits.get(spelling, 0) | self._everywhere
        return traits | Trait.CLITIC if len(spelling) <= self._longest_clitic else traits


def _of_characters(spelling: str) -> int:
    if not any(map(str.isalpha, spelling)):
        return Kind.NUMBER if any(map(str.isalnum, spelling)) else Kind.STOP
    if spelling < "\u0e00":  # the scripts below come later
        return Kind.CONTENT
    if _HIRAGANA.search(spelling):
        is_ending = not languages.JAPANESE_PARTICLES.match(spelling)
        return Kind.STOP | Trait.AFTER_VERB * is_ending
    if _KATAKANA.match(spelling):
        return Kind.CONTENT | Trait.UNIT
    is_clause = len(spelling) > _LONGEST_UNCUT and _SOUTHEAST_ASIAN.match(spelling)
    return Kind.VERB if is_clause else Kind.CONTENT


def stop_phrases(analyzer: Analyzer) -> list[str]:
    return [entry for entry in analyzer.stop_list if len(entry.split()) > 1]


@cache
def _of_tag(tag: str, one_character: bool) -> int:
    """Return the kind and traits for one of jieba's tags."""
    if tag in ("a", "b", "z"):  # adjectives
        return Kind.MODIFIER
    if tag == "q":  # measure words, many of which are nouns too
        return Kind.CONTENT | Trait.BOUND | Trait.UNIT
    if tag[0] in "mt":  # numerals and words of time
        return Kind.WEAK | Trait.BOUND | Trait.UNIT
    if tag == "ad" or tag[0] in "dcprfuyeo":  # adverbs and function words
        return Kind.WEAK | Trait.BOUND
    if not one_character:
        return Kind.WEAK if tag == "v" else Kind.CONTENT
    is_noun = tag[0] == "n" or tag in ("j", "k", "x")  # also abbreviations, suffixes and rare ones
    return (Kind.CONTENT if is_noun else Kind.WEAK) | Trait.BOUND * (tag != "n") | Trait.UNIT
