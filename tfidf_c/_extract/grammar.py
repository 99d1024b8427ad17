"""What each spelling may be in a keyword: its stem, and its kind and traits."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from tfidf_c._analysis import Analyzer, chinese
from tfidf_c._analysis.compiling import stemmer_of, stop_words_of
from tfidf_c._extract import languages
from tfidf_c._extract.scripts import HAN, HIRAGANA, KATAKANA, SOUTHEAST_ASIAN
from tfidf_c._native.extract import Kind, Trait
from tfidf_c._native.strings import decode, encode

Entry = tuple[str, int]  # a stem, and a kind with its traits

_LONGEST_ACRONYM = 3  # that is also a stop word; longer ones in capitals are nearly always stress
_HAN = re.compile(f"[{HAN}]+")
_HIRAGANA = re.compile(f"[{HIRAGANA}]")
_KATAKANA = re.compile(f"[{KATAKANA}]")
_SOUTHEAST_ASIAN = re.compile(f"[{SOUTHEAST_ASIAN}]")
_LONGEST_UNCUT = 14  # characters of Thai or its neighbours: more are a clause
# A word that jieba only guessed at, and that has one of these in it, is seldom a word.
_CHINESE_GRAMMAR = re.compile(
    "[的了着之是在于於为為与與及和或以其该該这這此每各本很太不也都就将將被把一二两兩三四五六七八九十]"
)


class Grammar:
    """An analyzer's stop words and stems, and a language's other knowledge, by folded spelling."""

    def __init__(self, analyzer: Analyzer, language: str) -> None:
        self._language = own = languages.LANGUAGES[language]
        self._japanese = language == "japanese"
        self._stem = stemmer_of(analyzer)
        endings = {
            Kind.VERB: own.verb_endings,
            Kind.WEAK: own.weak_endings,
            Kind.MODIFIER: own.modifier_endings,
        }
        self._endings = [(re.compile(f"(?:{it})$"), kind) for kind, it in endings.items() if it]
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
            Trait.ACRONYM: " ".join(short.difference(own.stressed.split())),
        }.items():
            for word in analyzer.fold(words).split():
                self._traits[word] |= trait

    def entries(self, spellings: Iterable[str]) -> dict[str, Entry]:
        found, han, others = {}, [], []
        for spelling in spellings:
            if spelling in self._listed:
                found[spelling] = spelling, self._listed[spelling] | self._traits_of(spelling)
            elif spelling.isnumeric():  # in Han numerals too
                found[spelling] = spelling, Kind.NUMBER
            elif not _HAN.fullmatch(spelling):
                others.append(spelling)
            elif self._japanese:
                found[spelling] = spelling, Trait.UNIT | (Kind.WEAK if len(spelling) == 1 else 0)
            else:
                han.append(spelling)
        if han:
            for word, tag in zip(han, chinese.parts_of_speech(han), strict=True):
                doubtful = word[0] in "每该該这這此各" or (
                    tag == "x" and _CHINESE_GRAMMAR.search(word)
                )
                grammar = _of_tag("d" if doubtful else tag, len(word) == 1)
                found[word] = word, grammar | self._traits.get(word, 0)
        stems = (
            map(decode, self._stem(list(map(encode, others)))) if self._stem and others else others
        )
        for spelling, stem in zip(others, stems, strict=True):
            found[spelling] = stem, self._of_other(spelling, stem) | self._traits_of(spelling)
        return found

    def _traits_of(self, spelling: str) -> int:
        is_clitic = len(spelling) <= self._language.longest_clitic
        return self._traits.get(spelling, 0) | self._everywhere | Trait.CLITIC * is_clitic

    def _of_other(self, spelling: str, stem: str) -> int:
        if not spelling.isalpha() and not any(map(str.isalpha, spelling)):
            return Kind.NUMBER if any(map(str.isalnum, spelling)) else Kind.STOP
        if not spelling.isascii():
            if _HIRAGANA.search(spelling):
                is_ending = not languages.JAPANESE_PARTICLES.match(spelling)
                return Kind.STOP | Trait.AFTER_VERB * is_ending
            if _KATAKANA.match(spelling):
                return Kind.CONTENT | Trait.UNIT
            if len(spelling) > _LONGEST_UNCUT and _SOUTHEAST_ASIAN.match(spelling):
                return Kind.VERB
        # The stemmer knows an ending from a root: "used" and "quickly", not "speed" or "family".
        for ending, kind in self._endings:
            if ending.search(spelling, len(stem)):
                return kind
        return Kind.CONTENT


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
