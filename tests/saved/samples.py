"""What a user may have saved, and the results that each thing gives.

``python -m tests.saved.samples FOLDER`` saves them all with the installed version. Run it once for
each release: the folders in tests/fixtures are never rewritten.
"""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import joblib

import tfidf_c
from tfidf_c import BM25, Analyzer, Index, Query, TfIdf, Vectorizer

# Each has something that a later version's default rules may read otherwise.
TEXTS = [
    "Set MAX_RETRY_COUNT and use _fresh_ yeast ____",
    "Coca-Cola sold the PS-LX350H to I.B.M. in New York",
    "AYDIN KILIÇ ve Aydın Kılıç: KIZLAR, kızlar, İstanbul",
    "إياد أسعد قرأ كتـــاب كِتَاب کتاب علي على",
    "לֶחֶם טָרִי לחם",
    "數據庫和数据库，周晓岚喜欢牛奶",
    "parseHTTPResponse in C++ was running the new pumps",
    "York Minster tours don't run; Berg_Noa runs them",
]
QUERIES = [
    *TEXTS,
    *"fresh _fresh_ retry max_retry_count cola york aydin kızlar كتاب اياد לחם 数据库 pump".split(),
]
IDS = [f"text {number}" for number in range(len(TEXTS))]
METADATA = [{"n": n, "even": n % 2 == 0, "tag": f"t{n % 3}", "half": n / 2} for n in range(8)]


def analyzers():
    return {
        "default": Analyzer(),
        "english": Analyzer(stop_words="english", stemmer="english", keep=["C++"], ngrams=(1, 2)),
        "phrases": Analyzer(stop_words=["new york", "don't", "的"], cjk="words"),
        "turkish": Analyzer(stemmer="turkish"),
        "chars": Analyzer.chars(3),
        "whitespace": Analyzer(tokens="whitespace", lowercase=False),
    }


def models():
    from tfidf_c import sklearn

    made = {}
    for name, analyzer in analyzers().items():
        made[f"{name}-analyzer"] = analyzer
        made[f"{name}-vectorizer"] = Vectorizer(analyzer).fit(TEXTS)
        weighting = TfIdf() if name == "chars" else BM25()
        index = made[f"{name}-index"] = Index(analyzer, weighting, store_text=name != "phrases")
        index.add([*TEXTS, "to be deleted"], [*IDS, "gone"], [*METADATA, {}])
        index.delete(["gone"])
    made["long-index"] = Index(fields={"title": 2, "body": 1})  # its terms have several blocks
    pages = [{"title": TEXTS[n % 2], "body": "new york " * (n % 7) + "x " * n} for n in range(600)]
    made["long-index"].add(pages)
    made["unfitted-vectorizer"] = Vectorizer(weighting=BM25(k1=1.2), min_df=2)
    made["sklearn-count"] = sklearn.CountVectorizer(ngram_range=(1, 2)).fit(TEXTS)
    made["sklearn-tfidf"] = sklearn.TfidfVectorizer(sublinear_tf=True).fit(TEXTS)
    made["sklearn-hashing"] = sklearn.HashingVectorizer(n_features=256)
    made["sklearn-transformer"] = sklearn.TfidfTransformer().fit(_counts())
    return made


def findings():
    """Return one of each result that a program might pickle."""
    index = Index(store_text=True)
    index.add(TEXTS, IDS, METADATA)
    return {
        "hits": index.search("york"),
        "document": index.get(IDS[0]),
        "explanation": index.explain("york zinc", IDS[1]),
        "snippet": index.snippet("york", IDS[1]),
        "matches": tfidf_c.match(TEXTS[:3], TEXTS),
        "groups": tfidf_c.groups([*TEXTS, TEXTS[0]], 0.9),
        "keywords": tfidf_c.keywords(TEXTS[6]),
        "summary": tfidf_c.summarize("Pumps leak. Valves stop pumps that leak.", 1),
        "report": tfidf_c.report(TEXTS[6:]),
        "weightings": [BM25(k1=1.2), TfIdf(tf="log")],
    }


def _counts():
    return [[1, 0, 2], [0, 3, 1], [1, 1, 0]]


def results(name, model):
    """Return, as JSON's types, what the model of this name gives."""
    if name.endswith("analyzer"):
        return [model(text) for text in TEXTS]
    if name.endswith("index"):
        queries = ["york", "x yeast", Query('"york new" title:cola')] if "long" in name else QUERIES
        return [
            [[hit.id, _rounded(hit.score), hit.text, hit.metadata] for hit in model.search(query)]
            for query in queries
        ]
    if name.startswith("unfitted"):
        model.fit(TEXTS)
    matrix = model.transform(_counts() if name.endswith("transformer") else QUERIES).tocoo()
    cells = zip(matrix.row.tolist(), matrix.col.tolist(), map(_rounded, matrix.data), strict=True)
    terms = {term: int(column) for term, column in getattr(model, "vocabulary_", {}).items()}
    return [terms, sorted(map(list, cells))]


def _rounded(value):
    return float(f"{value:.11g}")  # the last bits of a logarithm depend on the C library


def command(*arguments, folder):
    program = [sys.executable, "-m", "tfidf_c", *arguments]
    return subprocess.run(program, cwd=folder, check=True, capture_output=True, text=True).stdout


def searches_by_command(folder):
    found = (
        command("search", "notes.index", query, "--format", "jsonl", folder=folder).splitlines()
        for query in ("_fresh_ pumps aydin", "数据库 كتاب york")
    )
    return [[[hit["id"], _rounded(hit["score"])] for hit in map(json.loads, f)] for f in found]


def _save_by_command(folder):
    (folder / "notes").mkdir(parents=True)
    for number, text in enumerate(TEXTS):
        (folder / "notes" / f"{number}.md").write_text(text + "\n", "utf-8")
    rows = "".join(f'{n + 1},"{text}",{2020 + n}\n' for n, text in enumerate(TEXTS))
    (folder / "with-ids.csv").write_text("id,text,year\n" + rows, "utf-8")
    (folder / "numbered.csv").write_text("code,text,year\n" + rows, "utf-8")
    command("index", "notes.index", "notes", "--stemmer", "english", folder=folder)
    for table in ("with-ids", "numbered"):
        command("index", f"{table}.index", f"{table}.csv", "--column", "text", folder=folder)
    for lock in folder.glob(".*.lock"):
        lock.unlink()


def _save_shards(folder):
    from dask.bag import from_sequence

    from tfidf_c.dask import ShardedIndex

    columns = (from_sequence(column, npartitions=3) for column in (TEXTS, IDS, METADATA))
    index = ShardedIndex.build(*columns, store_text=True)
    index.save(folder)
    return index


def save_all(folder):
    folder.mkdir()
    expected = {}
    for name, model in models().items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model, protocol=4))
        joblib.dump(model, folder / f"{name}.joblib", compress=3)
        if isinstance(model, Index | Vectorizer) and not name.startswith("unfitted"):
            model.save(folder / f"{name}.tfidf")
        expected[name] = results(name, model)
    (folder / "findings.pkl").write_bytes(pickle.dumps(findings(), protocol=4))
    sharded = _save_shards(folder / "sharded")
    (folder / "sharded-index.pickle").write_bytes(pickle.dumps(sharded, protocol=4))
    expected["sharded-index"] = results("sharded-index", sharded)
    _save_by_command(folder / "command-line")
    expected["command-line"] = searches_by_command(folder / "command-line")
    (folder / "results.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    save_all(Path(sys.argv[1]))
