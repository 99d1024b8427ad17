"""Every public operation that reaches C, as a function whose results compare with ``==``."""

import io
import pickle

import numpy as np
import pyarrow as pa
from scipy.sparse import issparse

import tfidf_c
from tfidf_c import Analyzer, Index, Matches, Query, TfIdf, Vectorizer

EVERY_STEP = Analyzer(
    ngrams=(1, 2), stop_words="english", stemmer="english", cjk="words", keep=["C++"]
)


def plain(result):
    """Return a result as lists and numbers."""
    if issparse(result):
        return [result.shape, *map(plain, (result.data, result.indices, result.indptr))]
    if isinstance(result, Matches):
        return list(map(plain, (result.left, result.right, result.score)))
    if isinstance(result, tfidf_c.Groups):
        return list(map(plain, (result.label, result.score)))
    if isinstance(result, tfidf_c.Hit):
        return result.id, result.score
    if isinstance(result, np.ndarray):
        return result.tolist()
    return list(map(plain, result)) if isinstance(result, list | tuple) else result


def indexed(texts, *settings):
    """Return an index of two segments, with deletions."""
    index = Index(*settings, store_text=True)
    ids = [f"id{row}" for row in range(len(texts))]
    index.add(texts[2:], ids[2:], [{"odd": row % 2} for row in range(2, len(texts))])
    index.add(texts[:2], ids[:2])
    index.delete(["id3"])
    return index


def _textbook(texts):
    tokens = list(map(tfidf_c.tokenize, texts[:4]))
    tf = [tfidf_c.compute_tf(row, sorted(set(tokens[0]))) for row in tokens]
    idf, printed = tfidf_c.compute_idf(tf), io.StringIO()
    weights = tfidf_c.compute_tfidf(tf, idf)
    tfidf_c.print_matrix("bm25", list("abcd"), None, tfidf_c.compute_bm25(tf, idf), file=printed)
    return tfidf_c.cosine_sim(weights[0], weights[1]), printed.getvalue()


def _sklearn(name, **options):
    return lambda texts: getattr(tfidf_c.sklearn, name)(**options).fit_transform(texts)


def _table(texts):
    return {"name": [text[:12] for text in texts], "rest": [text[12:] for text in texts]}


def _keys(texts):
    return [row % 3 for row in range(len(texts))]


OF_TEXTS = {
    "spans": lambda texts: EVERY_STEP.spans(" ".join(texts[:9])),
    "characters": lambda texts: Analyzer.chars(3)(texts[0]),
    "fit_transform": lambda texts: Vectorizer(EVERY_STEP, max_features=99).fit_transform(texts),
    "similarity": lambda texts: tfidf_c.similarity(texts[:5], texts),
    "distance": lambda texts: tfidf_c.distance(texts[:5], texts, metric="manhattan"),
    "pairs": lambda texts: tfidf_c.pairs(texts, 0.5, keys=_keys(texts)),
    "iter_pairs": lambda texts: list(tfidf_c.iter_pairs(texts, 0.6)),
    "neighbors": lambda texts: tfidf_c.neighbors(texts, 3),
    "center groups": lambda texts: tfidf_c.groups(texts, 0.5),
    "connected groups": lambda texts: tfidf_c.groups(texts, 0.5, linkage="connected"),
    "match": lambda texts: tfidf_c.match(texts[:200], texts, one_to_one=True, threshold=0.5),
    "jaccard": lambda texts: tfidf_c.groups(
        texts, 0.5, measure="jaccard", analyzer=Analyzer.shingles(2)
    ),
    "containment": lambda texts: tfidf_c.match(texts[:99], texts, measure="containment"),
    "columns": lambda texts: tfidf_c.pairs(_table(texts), 0.5, columns={"name": 3, "rest": 1}),
    "link": lambda texts: tfidf_c.link({"name": texts[:4]}, {"name": texts[1:5]}),
    "resolve": lambda texts: tfidf_c.resolve({"name": texts[:4] + texts[:1]}),
    "top_terms": lambda texts: tfidf_c.top_terms(texts, _keys(texts)),
    "encoder": lambda texts: tfidf_c.SparseEncoder().documents(texts),
    "arrow": lambda texts: Vectorizer().fit_transform(pa.array(texts, pa.string_view())),
    "one text": lambda texts: tfidf_c.sklearn.CountVectorizer().fit(texts[:9]).transform(texts[:1]),
    "token_pattern": _sklearn("CountVectorizer", token_pattern=r"\b\w+\b"),
    "keywords": lambda texts: tfidf_c.keywords(texts),
    "summarize": lambda texts: tfidf_c.summarize(".\n\n".join(texts)),
    "textbook": _textbook,
    "report": lambda texts: tfidf_c.report(texts[:4]),
    "TfidfVectorizer": _sklearn("TfidfVectorizer", stop_words="english", max_features=99),
    "HashingVectorizer": _sklearn("HashingVectorizer", analyzer="char", ngram_range=(1, 2)),
}

OF_A_VECTORIZER = {
    "transform": lambda vectorizer, texts: vectorizer.transform(texts),
    "transform a stream": lambda vectorizer, texts: vectorizer.transform(iter(texts)),
    "transform one": lambda vectorizer, texts: vectorizer.transform(texts[:1]),
    "explain": lambda vectorizer, texts: vectorizer.explain(texts[0]),
    "embed": lambda vectorizer, texts: vectorizer.embed(texts, {"run0": [1, 2]}),
    "pickle": lambda vectorizer, texts: pickle.loads(pickle.dumps(vectorizer)).transform(texts[:2]),
    "keywords": lambda vectorizer, texts: tfidf_c.keywords(texts[0], model=vectorizer),
}

OF_AN_INDEX = {
    "search": lambda index, texts: index.search(texts[0]),
    "search all": lambda index, texts: index.search("run0 猫0", require_all=True),
    "search where": lambda index, texts: index.search(texts[1], where={"odd": 1}),
    "phrase": lambda index, texts: index.search(Query('"run0 猫0"~2 -cat1 (été0 OR кот0)')),
    "distinct": lambda index, texts: index.search(texts[1], distinct="odd", offset=1),
    "facets": lambda index, texts: (index.facets("odd", texts[1]), index.count(texts[1])),
    "search_many": lambda index, texts: index.search_many(texts[:600]),
    "similar": lambda index, texts: index.similar("id5", require_all=True),
    "explain": lambda index, texts: index.explain(texts[0], "id0"),
    "snippet": lambda index, texts: index.snippet(texts[0], "id0"),
    "pickle": lambda index, texts: pickle.loads(pickle.dumps(index)).search(texts[0]),
    "keywords": lambda index, texts: tfidf_c.keywords(texts[0], model=index),
}

# How each kind of object is made from texts, and what reads it.
OBJECTS = {
    "Vectorizer": (lambda texts: Vectorizer(EVERY_STEP).fit(texts), OF_A_VECTORIZER),
    "BM25 Index": (
        indexed,
        OF_AN_INDEX | {"typos": lambda index, texts: index.search(Query("ru* internatoinalis0~2"))},
    ),
    "cosine Index": (
        lambda texts: indexed(texts, Analyzer(), TfIdf()),
        OF_AN_INDEX | {"match": lambda index, texts: tfidf_c.match(texts[:99], index)},
    ),
}
