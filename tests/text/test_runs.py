"""Runs are folded by the block and counted by their pairs, and still give the reference's terms."""

import random
from collections import Counter

import pytest

from tests import strategies
from tfidf_c import Analyzer, TfIdf, Vectorizer, reference

PAGES = 0xE00 // 128, 0xE80 // 128, 0x1000 // 128, 0x1080 // 128, 0x1780 // 128, 0x3080 // 128
COUNTS = TfIdf(tf="raw", idf="none", norm=None)


def counts_of(vectorizer, matrix):
    terms = vectorizer.get_feature_names_out()
    assert matrix.has_sorted_indices
    return [dict(zip(terms[row.indices], row.data, strict=True)) for row in matrix]


def check(texts, analyzer):
    expected = [Counter(reference.analyze(text, analyzer)) for text in texts]
    vectorizer = Vectorizer(analyzer, COUNTS)
    assert counts_of(vectorizer, vectorizer.fit_transform(texts)) == expected
    for fitted in texts[:1], texts[-1:]:  # the same working memory, under other term ids
        known = set(vectorizer.fit(fitted).get_feature_names_out())
        wanted = [{term: row[term] for term in known & row.keys()} for row in expected]
        assert counts_of(vectorizer, vectorizer.transform(texts)) == wanted


@pytest.mark.parametrize(
    "analyzer",
    [Analyzer(), Analyzer(ngrams=(1, 2), keep=["ก", "aZ"], identifiers=True), Analyzer.chars(2)],
)
def test_runs_of_every_script_are_counted_as_in_the_reference(cpu_path, analyzer):
    draw = random.Random(0)
    texts = [strategies.in_one_page(draw, page, 1200) for page in PAGES]
    pieces = [*"小猫牛奶𠮷กน한", "ก่", "ที่", "\ufe00", "\u0301", "\U000e0100"]
    check([*texts, "".join(draw.choices(pieces, k=500)), "小猫𠮷" * 400, "ที่" * 700], analyzer)


def test_runs_meet_words_gaps_and_marks_wherever_the_block_ends(cpu_path):
    meetings = "a", "aก", " ก", " ่a", " ัa", "a่ก", "๚ก", "๑ก", "ລກ", "ุ่", "ุ่", "ำ", "่" * 30, "—ก"
    texts = [
        f"กก {'x' * offset} กข{meeting}{end}"
        for meeting in meetings
        for offset in range(35)
        for end in ("", "ขค" * 20)
    ]
    check(texts, Analyzer())
