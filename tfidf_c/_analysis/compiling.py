"""From an analyzer's options to its pipeline."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from tfidf_c._analysis import chinese, unicode
from tfidf_c._analysis.foldings import TokenFolding, WordFolding, alphabet
from tfidf_c._analysis.options import Options
from tfidf_c._analysis.pipeline import Pipeline
from tfidf_c._analysis.stems import Stem, dotted_turkish_stems
from tfidf_c._analysis.stems import stems_of as stems_of
from tfidf_c._native.text import PADDED_CHARACTER_GRAMS, WORD_GRAMS, Rules


def compile_options(options: Options, run_pairs: bool = True) -> Pipeline:
    folding = keep_folding = options._folding
    keep = {folding.fold(entry) for entry in options.keep}
    given = isinstance(folding, TokenFolding) and not folding.split
    if isinstance(folding, WordFolding):
        keep_folding = WordFolding(folding.spelling, folding.more_letters, keep_symbols=True)
    if not given:
        keep = {" ".join(entry.split()) for entry in keep}
    stop_words = stop_words_of(options)
    rules = Rules(
        alphabet(folding),
        keep=keep,
        keep_alphabet=alphabet(keep_folding) if keep else None,
        segment=chinese.cut,
        stop_words=stop_words,
        stop_grams=any(unicode.run_script(word[0]) for word in stop_words),
        stem=stemmer_of(options),
        grams=PADDED_CHARACTER_GRAMS if options.tokens == "char" else WORD_GRAMS,
        lengths=options.ngrams,
        run_pairs=run_pairs,
    )
    return Pipeline(rules, given, options.tokens if callable(options.tokens) else None)


def stemmer_of(options: Options) -> Stem | None:
    """Return the function from folded words to their stems."""
    if options._folding.spelling.turkish:
        return dotted_turkish_stems
    return partial(stems_of, options.stemmer) if options.stemmer else None


def stop_words_of(options: Options) -> list[str]:
    """Return the words that the stop list's entries would be in a text."""
    entries, folding = options.stop_list, options._folding
    if not entries:
        return []
    given = isinstance(folding, TokenFolding) and not folding.split
    if isinstance(folding, WordFolding):
        folding = replace(folding, segment_han=False)
    words = Pipeline(Rules(alphabet(folding), whole_runs=True), given)
    return words.listing([entries] if given else entries).terms.tolist()
