"""Keywords beside YAKE and jieba.analyse, summaries beside sumy's LexRank and a text's first
sentences, and top terms beside class-based TF-IDF on scikit-learn's counts.

sumy's own tokenizer needs data that NLTK downloads, so it is given a simple one here: two regular
expressions, which also spare it time.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from statistics import fmean
from typing import Any

import numpy as np
import Stemmer

import tfidf_c
from benchmarks.harness import Inputs, Row, best_time, duration, quality, read_jsonl, versus
from tfidf_c._analysis import analyzing
from tfidf_c._extract import tagger
from tfidf_c._extract.sentences import sentence_spans

K = 10
SENTENCES = 2
_TIMED_ONCE_FROM = 5  # seconds
_stem = Stemmer.Stemmer("english").stemWords


def _yake() -> Callable[[str], list[str]]:
    import yake

    extractor = yake.KeywordExtractor(lan="en", n=3, top=K)
    return lambda text: [phrase for phrase, _ in extractor.extract_keywords(text)]


def _jieba() -> Callable[[str], list[str]]:
    import jieba.analyse

    jieba.setLogLevel(logging.ERROR)
    return lambda text: jieba.analyse.extract_tags(text, topK=K)


class _SimpleTokenizer:
    to_sentences = re.compile(r"(?<=[.!?])\s+(?=[A-Z\"“‘'])").split
    to_words = re.compile(r"[^\W\d_]+").findall


def _sumy() -> Callable[[str], str]:
    from sumy.nlp.stemmers import Stemmer as SumyStemmer
    from sumy.parsers.plaintext import PlaintextParser
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    summarizer = LexRankSummarizer(SumyStemmer("english"))
    summarizer.stop_words = get_stop_words("english")

    def summary(text: str) -> str:
        document = PlaintextParser.from_string(text, _SimpleTokenizer()).document
        return " ".join(map(str, summarizer(document, SENTENCES)))

    return summary


def _f1(found: list[list[str]], records: list[dict[str, Any]]) -> float:
    """The mean of 2 × hits / (10 + gold), where a hit is a whole phrase, stemmed."""

    def stemmed(phrases: list[str]) -> set[tuple[str, ...]]:
        return {tuple(_stem(re.findall(r"\w+", phrase.lower()))) for phrase in phrases}

    golds = [stemmed(record["keywords"]) for record in records]
    return fmean(
        2 * len(stemmed(phrases) & gold) / (K + len(gold))
        for phrases, gold in zip(found, golds, strict=True)
    )


def _rouge(summaries: list[str], records: list[dict[str, Any]]) -> float:
    from rouge_score.rouge_scorer import RougeScorer

    score = RougeScorer(["rouge1"], use_stemmer=True).score
    return fmean(
        fmean(score(gold, summary)["rouge1"].fmeasure for gold in record["summaries"])
        for summary, record in zip(summaries, records, strict=True)
    )


def _peer(make: Callable[[], Callable[[str], Any]], texts: list[str]) -> tuple[float, list[Any]]:
    """Return a peer's time for all the texts, and its results."""
    extract = make()
    results = list(map(extract, texts))
    seconds = best_time(lambda: list(map(extract, texts)), repeats=1, warm_up=False)
    if seconds < _TIMED_ONCE_FROM:
        seconds = min(seconds, best_time(lambda: list(map(extract, texts)), 2, warm_up=False))
    return seconds, results


def _first_time(job: Callable[[], object]) -> float:
    """Time a job on text that is new to us: words and Chinese runs are remembered between calls."""
    times = []
    for _ in range(3):
        tagger._cached_tagger.cache_clear()
        analyzing._compiled.cache_clear()
        tfidf_c.keywords("Loads the dictionaries. 词典")
        times.append(best_time(job, repeats=1, warm_up=False))
    return min(times)


def _keyword_rows(inputs: Inputs) -> Iterator[Row]:
    for name, peer, make, speed, f1 in (
        ("inspec", "YAKE", _yake, 20, 0.25),
        ("csl_zh", "jieba.analyse", _jieba, 2, 0.20),
    ):
        if not inputs.wants(f"keywords {name}"):
            continue
        records = read_jsonl(inputs.judged / "keywords" / f"{name}.jsonl")
        texts = [record["text"] for record in records]
        seconds, theirs = _peer(make, texts)
        for manner, job in {
            "all texts in a call": lambda texts=texts: tfidf_c.keywords(texts, K),
            "one text a call": lambda texts=texts: [tfidf_c.keywords(text, K) for text in texts],
        }.items():
            yield versus(f"keywords, {manner}", name, _first_time(job), {peer: seconds}, speed)
            ours = _f1([[keyword.term for keyword in found] for found in job()], records)
            yield quality(f"keyword F1@10, {manner}", name, ours, {peer: _f1(theirs, records)}, f1)
        weighed = partial(tfidf_c.keywords, k=K, model=tfidf_c.Vectorizer().fit(texts))
        ours = _first_time(lambda texts=texts, weighed=weighed: list(map(weighed, texts)))
        yield versus("keywords, one text a call, with a model", name, ours, {peer: seconds}, speed)


def _summary_rows(inputs: Inputs) -> Iterator[Row]:
    name = "news_writers"
    records = read_jsonl(inputs.judged / "summaries" / f"{name}.jsonl")
    texts = [record["text"] for record in records]

    def job() -> list[list[tfidf_c.Sentence]]:
        return [tfidf_c.summarize(text, SENTENCES) for text in texts]

    seconds, theirs = _peer(_sumy, texts)
    yield versus(
        "summaries, one text a call", name, _first_time(job), {"sumy LexRank": seconds}, 10
    )
    ours = [" ".join(sentence.text for sentence in summary) for summary in job()]
    leads = [text[: sentence_spans(text)[:SENTENCES][-1][1]] for text in texts]
    peers = {
        "the first two sentences": _rouge(leads, records),
        "sumy LexRank": _rouge(theirs, records),
    }
    yield quality("ROUGE-1 F, two sentences", name, _rouge(ours, records), peers, 0.37)


def _book_rows(inputs: Inputs) -> Iterator[Row]:
    """Ten times the text should take about ten times as long."""
    book = cache(lambda corpus: "\n\n".join(inputs.texts(corpus)))
    for function in (tfidf_c.keywords, tfidf_c.summarize, tfidf_c.passages):
        job = f"book-length text, {function.__name__}"
        for corpus in ("en_long_linux", "zh_docs") if inputs.wants(job) else ():
            for size in (300_000, 3_000_000):
                text = book(corpus)[:size]
                seconds = _first_time(lambda function=function, text=text: function(text))
                yield Row(job, f"{corpus}, {len(text):,} characters", duration(seconds))


def _class_tfidf(texts: list[str], labels: list[int]) -> list[list[str]]:
    """As BERTopic does it: each label's texts are one document. It stems nothing."""
    from sklearn.feature_extraction.text import CountVectorizer

    joined: dict[int, list[str]] = {}
    for text, label in zip(texts, labels, strict=True):
        joined.setdefault(label, []).append(text)
    vectorizer = CountVectorizer(stop_words="english")
    counts = vectorizer.fit_transform(map(" ".join, joined.values())).toarray()
    scores = counts * np.log(1 + counts.sum(1).mean() / counts.sum(0))
    return vectorizer.get_feature_names_out()[np.argsort(-scores)[:, :K]].tolist()


def _top_terms_rows(inputs: Inputs) -> Iterator[Row]:
    job = "top terms of 20 labels"
    for corpus in ("en_long_linux", "en_short_gcide") if inputs.wants(job) else ():
        texts = inputs.texts(corpus)
        labels = [20 * row // len(texts) for row in range(len(texts))]
        ours = _first_time(partial(tfidf_c.top_terms, texts, labels, K))
        theirs = best_time(partial(_class_tfidf, texts, labels), repeats=2, warm_up=False)
        yield versus(job, corpus, ours, {"scikit-learn": theirs}, 2)


def rows(inputs: Inputs) -> Iterator[Row]:
    if inputs.judged:
        yield from _keyword_rows(inputs)
        if inputs.wants("summaries news_writers"):
            yield from _summary_rows(inputs)
    yield from _book_rows(inputs)
    yield from _top_terms_rows(inputs)
