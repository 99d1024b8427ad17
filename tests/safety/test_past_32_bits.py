"""Counts and offsets really taken past 2**31 and 2**32. `make test-huge` runs these."""

import shutil
from itertools import repeat

import numpy as np
import pytest

from tfidf_c import Index, TfIdf, Vectorizer
from tfidf_c._native.counter import RowFormat, Rows

pytestmark = pytest.mark.huge

COUNTS = TfIdf(idf="none", norm=None)
WORDS = [f"{number:03x}" for number in range(4096)]
ROWS = 2**31 // len(WORDS) + 1  # of all the words, for more than 2**31 entries
LONG = 900_000_000  # five times this is past 2**32


@pytest.fixture
def tmp_path(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)  # pytest would keep the gigabytes


def test_a_total_count_passes_32_bits(tmp_path):
    texts = [*repeat("a " * 2**20, 2**12), "b b a"]  # wrapped, the total of "a" would be 1
    Vectorizer(max_features=1).fit(texts).save(tmp_path / "model")
    loaded = Vectorizer.load(tmp_path / "model")
    assert loaded.vocabulary_ == {"a": 0}
    assert loaded._model.vocabulary.total_length == 2**32 + 3


def test_the_bytes_of_terms_pass_32_bits(tmp_path, set_threads):
    set_threads(1)
    texts = (letter * length for letter, length in zip("edcbaz", [LONG] * 5 + [3], strict=True))
    Vectorizer(weighting=COUNTS).fit(texts).save(tmp_path / "model")
    found = Vectorizer.load(tmp_path / "model").transform(["zzz zzz", "e" * LONG])
    assert found.toarray().tolist() == [[0, 0, 0, 0, 0, 2], [0, 0, 0, 0, 1, 0]]


def test_stored_texts_pass_32_bits(tmp_path):
    index = Index(store_text=True)
    index.add([*repeat("." * 2**20, 2**12), "green tea"])
    index.save(tmp_path / "index")
    del index
    [hit] = Index.load(tmp_path / "index").search("tea")
    assert (hit.id, hit.text) == (2**12, "green tea")


@pytest.fixture
def many_entries(tmp_path, monkeypatch):
    """Texts with more than 2**31 entries, whose rows go on disk to leave room for the rest."""
    in_memory = RowFormat.empty

    def empty(form, rows, entries):
        if entries < 2**31:
            return in_memory(form, rows, entries)
        columns = np.memmap(tmp_path / "columns", np.int32, "w+", shape=entries)
        values = np.memmap(tmp_path / "values", form.dtype, "w+", shape=entries)
        return Rows(np.zeros(rows + 1, np.int64), columns, values)

    monkeypatch.setattr(RowFormat, "empty", empty)
    return [*repeat(" ".join(WORDS), ROWS), "fff zzz fff"]


def test_matrix_entries_pass_31_bits(many_entries):
    matrix = Vectorizer(weighting=COUNTS, dtype=np.float32).fit_transform(many_entries)
    assert matrix.nnz == 2**31 + 4098
    assert matrix[-2].indices.tolist() == list(range(4096))
    assert (matrix[-1].indices.tolist(), matrix[-1].data.tolist()) == ([4095, 4096], [2, 1])


def test_postings_pass_31_bits(many_entries):
    index = Index(weighting=COUNTS)
    index.add(many_entries)
    assert [(hit.id, hit.score) for hit in index.search("fff zzz", 2)] == [(ROWS, 3), (0, 1)]
    assert [hit.id for hit in index.search("fff zzz", require_all=True)] == [ROWS]
    index.delete([ROWS])
    assert [hit.id for hit in index.search("fff zzz", 2)] == [0, 1]
