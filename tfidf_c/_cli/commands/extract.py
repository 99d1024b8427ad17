"""``keywords`` and ``summarize``."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

import tfidf_c
from tfidf_c._cli import options
from tfidf_c._cli.feedback import progress_bar
from tfidf_c._cli.indexing.opening import open_index
from tfidf_c._cli.reading.documents import InputDocuments, Inputs, note_shared_ids
from tfidf_c._cli.reading.settings import InputOptions
from tfidf_c._cli.writing import Output, scores

model_option = click.option(
    "--index",
    "model",
    metavar="INDEX",
    type=options.FILE,
    help="Judge how rare a word is by this index's documents.",
)


@click.command(short_help="Give each document's key words and phrases.")
@options.inputs
@options.most_option("-k", "keywords to give for a document", 10)
@options.most_option("--max-words", "words in a phrase", 3)
@model_option
@options.reading_options
@options.analysis_options
@options.output_options
def keywords(k: int, max_words: int, output: Output, **given: Any) -> None:
    """Give each document's key words and phrases, best first.

    Each document's language is found unaided, unless --language names it.

    \b
    Example:
      tfidf-c keywords notes/ -k 5
    """
    documents, shared = _read(output, **given)
    with progress_bar("Finding keywords") as progress:
        found = tfidf_c.keywords(
            documents.texts, k, max_words=max_words, progress=progress, **shared
        )
    scored = [[(keyword.term, keyword.score) for keyword in some] for some in found]
    output.write(_by_document(documents.ids, "keyword", scored))


@click.command(short_help="Give each document's most telling sentences.")
@options.inputs
@options.most_option("--sentences", "sentences to give for a document", 3)
@options.most_option("--words", "words in a summary")
@model_option
@options.reading_options
@options.analysis_options
@options.output_options
def summarize(sentences: int, words: int | None, output: Output, **given: Any) -> None:
    """Give each document's most telling sentences, in their order.

    Each document's language is found unaided, unless --language names it.

    \b
    Example:
      tfidf-c summarize article.txt --sentences 2
    """
    documents, shared = _read(output, **given)
    scored = []
    with progress_bar("Summarising") as progress:
        for text in documents.texts:
            summary = tfidf_c.summarize(text, sentences, words=words, **shared)
            scored.append([(sentence.text, sentence.score) for sentence in summary])
            progress(len(scored), len(documents.texts))
    output.write(_by_document(documents.ids, "sentence", scored))


def _read(
    output: Output,
    inputs: Sequence[str],
    settings: InputOptions,
    analysis: options.Analysis,
    model: Any,
) -> tuple[InputDocuments, dict[str, Any]]:
    """Return the documents, and the arguments that both commands give the library."""
    from tfidf_c._extract import default_analyzer, language_of

    by, cjk = analysis.get("by", "words"), analysis.get("cjk", "words")
    if by != "words" or cjk != "words" or "ngrams" in analysis:
        raise click.UsageError("This works on whole words: leave out --by, --ngrams and --cjk.")
    reader = Inputs(inputs, settings)
    output.spare(reader.paths + analysis.paths + ([model] if model else []))
    changes = options.Analysis(analysis)
    chosen = {"language": changes.pop("language", None), "keep": changes.pop("keep", ())}
    chosen["model"] = open_index(model) if model else None
    documents = reader.all()
    note_shared_ids(documents.ids)
    if changes:  # one analyzer serves every document, so the first ones decide its language
        sample = " ".join(text[:1000] for text in documents.texts[:50])
        chosen["language"] = chosen["language"] or language_of(sample)
        chosen["analyzer"] = changes.applied_to(default_analyzer(chosen["language"]))
    return documents, chosen


def _by_document(
    ids: Sequence[str], name: str, scored: list[list[tuple[Any, Any]]]
) -> dict[str, Sequence[Any]]:
    """Return a row for each find, and an empty one for a document with none."""
    rows = [
        (id, *find) for id, some in zip(ids, scored, strict=True) for find in some or [(None, None)]
    ]
    return {
        "id": [row[0] for row in rows],
        name: [row[1] for row in rows],
        "score": scores([row[2] for row in rows]),
    }
