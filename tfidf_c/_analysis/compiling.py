"""From an analyzer's options to its pipeline."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

from tfidf_c._analysis import chinese, unicode
from tfidf_c._analysis.foldings import WordFolding, alphabet
from tfidf_c._analysis.options import Options
from tfidf_c._analysis.pipeline import Pipeline
from tfidf_c._analysis.stems import Stem, dotted_turkish_stems, stems_of
from tfidf_c._native.text import PADDED_CHARACTER_GRAMS, SEPARATOR, SHINGLES, WORD_GRAMS, Rules


def compile_options(options: Options, run_pairs: bool = True) -> Pipeline:
    folding = keep_folding = options._folding
    keep = {folding.fold(entry) for entry in options.keep}
    if isinstance(folding, WordFolding):
        keep_folding = WordFolding(folding.spelling, folding.more_letters, keep_symbols=True)
    if not _takes_tokens(options):
        keep = {" ".join(entry.split()) for entry in keep}
    stop_words, stop_phrases = _stop_words_and_phrases(options)
    chars, shingles = options.tokens == "char", options.tokens == "shingle"
    rules = Rules(
        alphabet(folding),
        keep=keep,
        keep_alphabet=alphabet(keep_folding) if keep else None,
        identifiers=options.identifiers and not (chars or shingles),
        joins_codes=chars,
        segment=chinese.cut,
        stop_words=stop_words,
        stop_phrases=stop_phrases,
        stop_grams=any(unicode.run_script(word[0]) for word in stop_words),
        stem=_stem_of(options),
        grams=PADDED_CHARACTER_GRAMS if chars else SHINGLES if shingles else WORD_GRAMS,
        lengths=options.ngrams,
        run_pairs=run_pairs,
        whole_runs=chars and not options.split_chars,
    )
    tokenize = options.tokens if callable(options.tokens) else None
    return Pipeline(rules, _takes_tokens(options), tokenize)


def stemmer_of(options: Options) -> Callable[[list[bytes]], list[bytes]] | None:
    """Return the function from folded words to their stems."""
    if (stem := _stem_of(options)) is None:
        return None
    return lambda words: stem(SEPARATOR.join(words)).split(SEPARATOR) if words else []


def _stem_of(options: Options) -> Stem | None:
    if options._folding.spelling.turkish:
        return dotted_turkish_stems
    return partial(stems_of, options.stemmer) if options.stemmer else None


def stop_words_of(options: Options) -> set[str]:
    """Return the words that are stopped wherever they stand."""
    return _stop_words_and_phrases(options)[0]


def _stop_words_and_phrases(options: Options) -> tuple[set[str], set[tuple[str, ...]]]:
    """Read the stop list's entries as texts. One with a space in it is a phrase."""
    entries, folding, given = options.stop_list, options._folding, _takes_tokens(options)
    stop_words: set[str] = set()
    phrases: set[tuple[str, ...]] = set()
    if not entries:
        return stop_words, phrases
    if isinstance(folding, WordFolding):
        folding = replace(folding, segment_han=False)
    reader = Pipeline(Rules(alphabet(folding), joins_codes=True, whole_runs=True), given)
    listing = reader.listing([[entry] for entry in entries] if given else entries)
    words = listing.spelled_out()
    for entry, (start, end) in zip(entries, pairwise(listing.starts.tolist()), strict=True):
        if end - start > 1 and len(entry.split()) > 1:
            phrases.add(tuple(words[start:end]))
        else:
            stop_words.update(words[start:end])
    return stop_words, phrases


def _takes_tokens(options: Options) -> bool:
    return options.tokens == "given" or callable(options.tokens)
