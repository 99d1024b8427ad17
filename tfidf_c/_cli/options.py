"""The options that commands share. Each decorator hands its command one value made of them."""

from __future__ import annotations

import codecs
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

import tfidf_c
from tfidf_c._cli import writing
from tfidf_c._cli.reading.settings import FORMATS, InputOptions

if TYPE_CHECKING:
    from tfidf_c import BM25, Analyzer, TfIdf

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def typed(**options: Any) -> dict[str, Any]:
    """Return the options that were typed or have a default. For the rest, the library's holds."""
    return {name: value for name, value in options.items() if value not in (None, ())}


class Analysis(dict[str, Any]):
    """The options on terms that were typed, which change a command's or an index's analyzer."""

    @property
    def paths(self) -> list[str]:
        """The files that these options read."""
        from tfidf_c._analysis.stop_words import STOP_LISTS

        words = self.get("stop_words", "none")
        return [] if words in (*STOP_LISTS, "none") else [words]

    def applied_to(self, analyzer: Analyzer | None = None) -> Analyzer:
        analyzer = analyzer or tfidf_c.Analyzer()
        changes = {name: None if value == "none" else value for name, value in self.items()}
        by, language = changes.pop("by", None), changes.pop("language", None)
        if by:
            asked = getattr(tfidf_c.Analyzer, by, tfidf_c.Analyzer)()  # chars, shingles or words
            analyzer = analyzer if analyzer.tokens == asked.tokens else asked
        for path in self.paths:
            changes["stop_words"] = _stop_words_in(path)
        try:
            return analyzer.replace(**(_preset(language) if language else {}) | changes)
        except ValueError as error:
            raise click.UsageError(str(error)) from None


def _preset(language: str) -> dict[str, Any]:
    """Return the settings that a language changes."""
    from dataclasses import fields

    preset, plain = tfidf_c.Analyzer.language(language), tfidf_c.Analyzer()
    values = {field.name: getattr(preset, field.name) for field in fields(preset)}
    return {name: value for name, value in values.items() if value != getattr(plain, name)}


def _stop_words_in(path: str) -> list[str]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read().split()
    except (OSError, UnicodeError):
        raise click.UsageError(
            f"--stop-words takes a language, none or a UTF-8 file of words, not '{path}'."
        ) from None


def check_encoding(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    if name is None:
        return None
    try:
        "a".encode(name)  # refuses codecs that are not for text, such as base64
    except (LookupError, UnicodeError):
        raise click.BadParameter(f"there is no text encoding '{name}'") from None
    return codecs.lookup(name).name


def _separator(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    separator = "\t" if given in ("tab", r"\t") else given
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise click.BadParameter("it must be one character, or 'tab'")
    return separator


def _ngrams(context: click.Context, option: click.Parameter, given: str | None) -> Any:
    if given is None:
        return None
    shortest, dash, longest = given.partition("-")
    try:
        return int(shortest), int(longest if dash else shortest)
    except ValueError:
        raise click.BadParameter(
            "it must be a length, such as 2, or a range, such as 1-2"
        ) from None


def _weighting(
    context: click.Context, option: click.Parameter, given: str | None
) -> TfIdf | BM25 | None:
    if given is None:
        return None
    name, _, listed = given.lower().partition(":")
    kinds: dict[str, Any] = {"tfidf": tfidf_c.TfIdf, "bm25": tfidf_c.BM25}
    if name not in kinds:
        raise click.BadParameter(
            "it must be tfidf or bm25, with any settings as in bm25:k1=1.2,b=0.5"
        )
    known = vars(kinds[name]())
    settings: dict[str, Any] = {}
    try:
        for setting in filter(None, listed.split(",")):
            key, _, value = map(str.strip, setting.partition("="))
            if key not in known:
                raise ValueError(f"{name} has the settings {', '.join(known)}, not '{key}'")
            if not isinstance(known[key], str) and key != "norm":
                settings[key] = float(value)
            else:
                settings[key] = None if (key, value) == ("norm", "none") else value
        made: TfIdf | BM25 = kinds[name](**settings)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
    return made


def _gathered(name: str, build: Callable[..., object], **options: dict[str, Any]) -> Decorator:
    """Add options to a command, which gets ``build`` of their values as its argument ``name``."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def gather(**arguments: Any) -> None:
            value = build(**{key: arguments.pop(key) for key in options})
            command(**arguments, **{name: value})

        decorated: Callable[..., None] = gather
        for key, settings in reversed(options.items()):
            settings = dict(settings)
            flags = settings.pop("flags", [f"--{key.replace('_', '-')}"])
            decorated = click.option(*flags, key, **settings)(decorated)
        return decorated

    return decorate


def _value(metavar: str, help: str, **more: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": help, **more}


def _switch(name: str, help: str) -> dict[str, Any]:
    """Describe a pair of flags, whose value is None unless one is typed."""
    return {"flags": [f"--{name}/--no-{name}"], "default": None, "help": help}


FILE = click.Path(dir_okay=False, readable=False)

index_argument = click.argument("path", metavar="INDEX", type=FILE)
inputs = click.argument(
    "inputs", metavar="INPUT...", nargs=-1, required=True, type=click.Path(readable=False)
)

reading_options = _gathered(
    "settings",
    InputOptions,
    lines={"is_flag": True, "help": "Take each non-empty line of a text file as a document."},
    column=_value(
        "NAME",
        "The column of a table that holds the text. Repeat it to join several.",
        multiple=True,
    ),
    id_column=_value(
        "NAME", "The column of ids. By default the one named id, or else the rows are numbered."
    ),
    no_header={
        "is_flag": True,
        "help": "A table's first row is data. Choose columns by number: --column 1.",
    },
    sheet=_value("NAME", "The sheet of a workbook. By default the first."),
    encoding=_value(
        "NAME",
        "The inputs' encoding, if it is not UTF-8: gbk, cp1252, utf-16...",
        default="utf-8",
        callback=check_encoding,
    ),
    input_format=_value(
        "FORMAT",
        f"What the inputs are, if their names do not say: {', '.join(FORMATS)}.",
        type=click.Choice(FORMATS),
    ),
    separator=_value(
        "CHARACTER",
        "What lies between CSV cells. A comma, semicolon, tab or | is found unaided.",
        callback=_separator,
    ),
    quoting=_switch("quoting", "Trust the quotation marks in CSV and TSV, or read them as text."),
    backslash_escapes={"is_flag": True, "help": 'In CSV and TSV, read \\" as a quotation mark.'},
    include=_value(
        "GLOB",
        "Read only a folder's files that match, such as '*.pdf'. Repeat it for more.",
        multiple=True,
    ),
    exclude=_value(
        "GLOB",
        "Leave out a folder's files and folders that match. Repeat it for more.",
        multiple=True,
    ),
)

analysis_options = _gathered(
    "analysis",
    lambda **options: Analysis(typed(**options)),
    language=_value(
        "NAME",
        "Use this language's stop words and stems: english, chinese, german...",
        type=str.lower,
    ),
    by={
        "type": click.Choice(["words", "chars", "shingles"]),
        "help": "Take words, runs of three characters (they forgive typos) or runs of five words.",
    },
    ngrams=_value(
        "N[-M]",
        "How many words or characters make a term: 1-2 is words and pairs of words.",
        callback=_ngrams,
    ),
    stemmer=_value("LANGUAGE", "Reduce words to their stems: english, german...", type=str.lower),
    stop_words=_value("LIST", "Words to ignore: a language's, or a file of them."),
    cjk={
        "type": click.Choice(["grams", "words"]),
        "help": "Cut Chinese into characters and their pairs, or into dictionary words.",
    },
    keep=_value(
        "TERM", "A spelling that stays one term, such as C++. Repeat it for more.", multiple=True
    ),
    letters=_value("CHARACTERS", "More characters that count as letters, such as _."),
    identifiers=_switch("identifiers", "Also find parse and response in parseResponse."),
    simplify=_switch("simplify", "Let traditional Chinese meet simplified."),
    fold_variants=_switch(
        "fold-variants", "Let spellings meet: Arabic and Hebrew vowels, ı and i."
    ),
    split_chars=_switch("split-chars", "With --by chars, let punctuation separate words."),
)

weighting_option = click.option(
    "--weighting",
    metavar="NAME[:SETTINGS]",
    callback=_weighting,
    help="tfidf or bm25, with any settings: tfidf:tf=log,idf=plain or bm25:k1=1.2.",
)

output_options = _gathered(
    "output",
    writing.Output,
    file={
        "flags": ["-o", "--output"],
        "type": click.Path(dir_okay=False, readable=False, allow_dash=True),
        "help": "Write the results to a .csv, .tsv, .jsonl, .json or .xlsx file.",
    },
    format=_value(
        "FORMAT",
        f"{', '.join(writing.FORMATS)}. By default a table on a terminal, and else csv.",
        type=click.Choice(writing.FORMATS),
    ),
    raw={
        "is_flag": True,
        "help": "In CSV and TSV, put no apostrophe before text that a spreadsheet would run.",
    },
)


def most_option(flag: str, of: str, default: int | None = None) -> Decorator:
    shown = _value("N", f"The most {of}.", default=default, show_default=True)
    return click.option(flag, type=click.IntRange(1), **shown)


def threshold_option(default: float | None, help: str) -> Decorator:
    shown = _value("T", help, default=default, show_default=True)
    return click.option("--threshold", type=click.FloatRange(0, 1), **shown)
