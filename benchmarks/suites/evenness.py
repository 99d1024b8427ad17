"""Every public function and command at three sizes, on German paragraphs.

The ratio is how much longer ten times the input takes.
"""

from __future__ import annotations

import csv
import io
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

import tfidf_c as t
from benchmarks.harness import Inputs, Row, best_time, duration
from tfidf_c.sklearn import (
    CountVectorizer,
    HashingVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
    from_sklearn,
    to_sklearn,
)

SIZES = 30, 3_000, 30_000  # paragraphs
QUERIES = 30
Jobs = dict[str, Callable[[], object]]


def rows(inputs: Inputs) -> Iterator[Row]:
    lines = (line for text in inputs.texts("de") for line in text.split("\n"))
    paragraphs = sorted({line for line in lines if len(line) > 30})
    random.Random(0).shuffle(paragraphs)
    times: dict[str, list[float]] = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            texts = paragraphs[:size]
            assert len(texts) == size
            for make in _textbook, _vectors, _search, _disk, _joins_and_extracts, _commands:
                for job, run in make(texts, Path(folder)).items():
                    if inputs.wants(job):
                        once = make is _commands
                        times.setdefault(job, []).append(best_time(run, 1 if once else 2, not once))
    sizes = " / ".join(f"{size:,}" for size in SIZES)
    for job, found in times.items():
        growth = f"{found[-1] / found[-2]:.1f}×"
        yield Row(job, f"de, {sizes}", " / ".join(map(duration, found)), "", growth)


def _textbook(texts: list[str], folder: Path) -> Jobs:
    text = " ".join(texts)
    tokens = t.tokenize(text)
    vocabulary = list(dict.fromkeys(tokens))
    counts = np.random.default_rng(0).poisson(0.2, (len(texts), 100))
    idf, labels = t.compute_idf(counts), list(map(str, range(len(texts))))
    return {
        "`tokenize`": partial(t.tokenize, text),
        "`compute_tf`": partial(t.compute_tf, tokens, vocabulary),
        "`compute_idf`, 100 terms": partial(t.compute_idf, counts),
        "`compute_tfidf`": partial(t.compute_tfidf, counts, idf),
        "`compute_bm25`": partial(t.compute_bm25, counts, idf),
        "`cosine_sim`": partial(t.cosine_sim, counts.ravel(), counts.ravel()),
        "`print_matrix`": lambda: t.print_matrix("", labels, None, counts, file=io.StringIO()),
        "`report`, in 10 texts": partial(t.report, [" ".join(texts[i::10]) for i in range(10)]),
        "`verify`": partial(t.verify, texts),
    }


def _vectors(texts: list[str], folder: Path) -> Jobs:
    text, path = " ".join(texts), folder / "vectorizer"
    fitted, counts = t.Vectorizer().fit(texts), CountVectorizer().fit_transform(texts)
    fitted.save(path)
    theirs = TfidfVectorizer().fit(texts)
    vectors = dict.fromkeys(fitted.vocabulary_, np.ones(50))
    rich = t.Analyzer(stemmer="german", keep=["LibreOffice Calc"], strip_accents=True)

    def in_batches() -> object:
        vectorizer = t.Vectorizer()
        for first in range(0, len(texts), 100):
            vectorizer.partial_fit(texts[first : first + 100])
        return vectorizer.idf_

    return {
        "`Analyzer()`, one text": partial(t.Analyzer(), text),
        "`Analyzer.spans`, one text": partial(t.Analyzer().spans, text),
        "`fit_transform`": lambda: t.Vectorizer().fit_transform(texts),
        "`fit_transform`, stemmer and `keep`": lambda: t.Vectorizer(rich).fit_transform(texts),
        "`partial_fit`, 100 at a time": in_batches,
        "`transform`": partial(fitted.transform, texts),
        "`Vectorizer.explain`, one text": partial(fitted.explain, text),
        "`embed`": partial(fitted.embed, texts, vectors),
        "`Vectorizer.save`": partial(fitted.save, path),
        "`Vectorizer.load`": partial(t.Vectorizer.load, path),
        "`fit_transform`, an Arrow column": partial(t.Vectorizer().fit_transform, pa.array(texts)),
        "`transform_queries`": partial(fitted.transform_queries, texts),
        "`inverse_transform`": partial(fitted.inverse_transform, fitted.transform(texts)),
        "`SparseEncoder.documents`": partial(t.SparseEncoder().documents, texts),
        "`SparseEncoder.queries`, with a model": partial(t.SparseEncoder().queries, texts, fitted),
        "`to_sklearn`, then `from_sklearn`": lambda: from_sklearn(to_sklearn(theirs)),
        "`similarity` to 30": partial(t.similarity, texts, texts[:QUERIES]),
        "`distance` to 30": partial(t.distance, texts, texts[:QUERIES]),
        "`CountVectorizer`": lambda: CountVectorizer().fit_transform(texts),
        "`TfidfVectorizer`": lambda: TfidfVectorizer().fit_transform(texts),
        "`HashingVectorizer`": lambda: HashingVectorizer().transform(texts),
        "`TfidfTransformer`": lambda: TfidfTransformer().fit_transform(counts),
    }


def _search(texts: list[str], folder: Path) -> Jobs:
    index, path, queries = t.Index(store_text=True), folder / "index", texts[:QUERIES]
    index.add(texts)
    index.save(path)
    return {
        "`Index.add`": lambda: t.Index().add(texts),
        "30 × `search`": lambda: [index.search(query) for query in queries],
        "`search_many` of 30": partial(index.search_many, queries),
        "30 × `similar`": lambda: [index.similar(id) for id in range(QUERIES)],
        "30 × `Index.explain`": lambda: [index.explain(query, 0) for query in queries],
        "30 × `snippet`": lambda: [index.snippet(query, 0) for query in queries],
        "`Index.save`": partial(index.save, path),
        "`Index.load`": partial(t.Index.load, path),
        "`load`, then `delete` half": lambda: t.Index.load(path).delete(range(len(texts) // 2)),
    }


def _disk(texts: list[str], folder: Path) -> Jobs:
    numbers, german = count(), t.Analyzer.language("german")
    records = [{"group": row % 50, "tags": ["a", f"t{row % 7}"]} for row in range(len(texts))]
    words = [re.findall(r"\w{4,}", f"{text} Zelle Datei") for text in texts[:QUERIES]]

    def built(given: object = texts, **options: Any) -> t.Index:
        index = t.Index.open(folder / f"{next(numbers)}.index", german, store_text=True, **options)
        index.add(given, metadata=records)
        return index

    def typed(form: str, **options: bool) -> Callable[[], object]:
        queries = [t.Query(form.format(*each), **options) for each in words]
        return lambda: [index.search(query) for query in queries]

    def each(call: Callable[[str], object]) -> Callable[[], object]:
        return lambda: [call(" ".join(some[:3])) for some in words]

    index, changed, table = built(), built(), pa.table(_table(texts))
    return {
        "`Index.open`, `add` with texts, stems and metadata": built,
        "the same with `fields`": partial(built, table, fields={"start": 3, "rest": 1}),
        "`Index.open`, one search": lambda: t.Index.open(folder / "0.index").search("Zelle"),
        "30 × a phrase": typed('"{} {}"'),
        "30 × a prefix, an exclusion": typed("{:.3}* -{}"),
        "30 × `typos=True`": typed("{}x {}", typos=True),
        "30 × `where`": each(partial(index.search, where={"$or": [{"group": 1}, {"tags": "t3"}]})),
        "30 × `distinct`": each(partial(index.search, distinct="group")),
        "30 × `count`": each(index.count),
        "30 × `facets`": each(partial(index.facets, "tags")),
        "30 × a durable `add`": each(lambda text: changed.add([text])),
        "`delete` one, `compact`": lambda: (changed.delete([next(numbers)]), changed.compact()),
    }


def _table(texts: list[str]) -> dict[str, list[str]]:
    return {"start": [text[:30] for text in texts], "rest": [text[30:] for text in texts]}


def _joins_and_extracts(texts: list[str], folder: Path) -> Jobs:
    table, shingles = _table(texts), t.Analyzer.shingles(3)
    labels = [row % 10 for row in range(len(texts))]
    return {
        "`pairs` at 0.8": partial(t.pairs, texts, 0.8),
        "`iter_pairs` at 0.8": lambda: list(t.iter_pairs(texts, 0.8)),
        "`groups` at 0.8": partial(t.groups, texts, 0.8),
        "`neighbors`": partial(t.neighbors, texts),
        "`match`, half to half": partial(t.match, texts[::2], texts[1::2]),
        "`pairs` by `columns`": partial(t.pairs, table, 0.8, columns={"start": 3, "rest": 1}),
        "`groups` by Jaccard": partial(t.groups, texts, 0.8, measure="jaccard", analyzer=shingles),
        "`pairs` by containment": partial(t.pairs, texts, 0.9, measure="containment"),
        "`link`, half to half": partial(t.link, _table(texts[::2]), _table(texts[1::2])),
        "`resolve`": partial(t.resolve, table),
        "`passages`, one text": partial(t.passages, "\n\n".join(texts)),
        "`top_terms`": partial(t.top_terms, texts, labels),
        "`keywords`": partial(t.keywords, texts),
        "`summarize`, one text": partial(t.summarize, "\n\n".join(texts)),
    }


def _commands(texts: list[str], folder: Path) -> Jobs:
    for name, cells in ("all.csv", texts), ("few.csv", texts[:QUERIES]):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(cells)])
    (folder / "one.txt").write_text("\n\n".join(texts), "utf-8")
    commands = (
        *("vectorize all.csv -o out.npz", "index index.tfidf all.csv", "search index.tfidf Zelle"),
        *("similar index.tfidf 1", "remove index.tfidf 1", "dedupe all.csv"),
        *("link few.csv all.csv", "resolve all.csv", "index passages.tfidf one.txt --passages 200"),
        *("match few.csv all.csv", "keywords all.csv", "summarize one.txt"),
        *("report one.txt", "verify all.csv"),
    )
    run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    program = [sys.executable, "-m", "tfidf_c"]
    return {f"`tfidf-c {line}`": partial(run, program + line.split()) for line in commands}
