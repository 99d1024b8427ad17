import re

import dask.array
import dask.dataframe
import numpy as np
import pandas as pd
import pytest

from tests.corpus import same_bits
from tests.dask.partitioning import split
from tfidf_c import FormatError, Vectorizer
from tfidf_c.dask import load_matrix, save_matrix, transform

CUTS = [0, 100, 101]


@pytest.fixture
def vectorizer(texts):
    return Vectorizer().fit(texts)


OPERATIONS = {
    "sum": lambda X, w, y: X.sum(),
    "sum of columns": lambda X, w, y: X.sum(axis=0),
    "sum of rows": lambda X, w, y: X.sum(axis=-1, keepdims=True),
    "numpy's sum": lambda X, w, y: np.sum(X, axis=0),
    "mean": lambda X, w, y: X.mean(),
    "mean of columns": lambda X, w, y: X.mean(axis=0),
    "mean of rows": lambda X, w, y: X.mean(1),
    "times a vector": lambda X, w, y: X @ w,
    "times a list": lambda X, w, y: X.dot(w.tolist()),
    "times a matrix": lambda X, w, y: X @ np.outer(w, [1, 2]),
    "transposed": lambda X, w, y: X.T @ y,
    "from the left": lambda X, w, y: w @ X.T,
    "scaled and sliced": lambda X, w, y: (2 * X.astype("f8") / 4)[:, :5].sum(axis=0),
}


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_sums_and_products_are_those_of_the_dense_matrix(vectorizer, texts, operation):
    w, y = np.linspace(-1, 2, len(vectorizer.idf_)), np.arange(len(texts))
    matrix, labels = transform(
        vectorizer, split(texts, CUTS, "bag"), labels=split(y, CUTS, "series")
    )
    expected = operation(vectorizer.transform(texts).toarray(), w, y)
    for each in matrix, matrix.persist():
        np.testing.assert_allclose(
            operation(each, w, labels).compute(), expected, atol=1e-9, strict=True
        )


def test_products_with_dask_and_sparse_operands(scheduler, vectorizer, texts):
    matrix, whole = transform(vectorizer, split(texts, CUTS, "bag")), vectorizer.transform(texts)
    w = np.linspace(-1, 2, whole.shape[1])
    assert np.allclose((matrix @ dask.array.from_array(w, 50)).compute(), whole @ w)
    assert np.allclose(matrix.sum(axis=0).compute(), whole.sum(axis=0))
    assert np.allclose((matrix @ whole[:3].T).compute().toarray(), (whole @ whole[:3].T).toarray())
    with pytest.raises(ValueError, match="cannot multiply"):
        matrix @ w[1:]


def test_each_parquet_file_is_a_block_and_an_error_names_its_own(vectorizer, texts, tmp_path):
    table = pd.DataFrame({"text": pd.array(texts, "string")} | dict.fromkeys("abcde", 1.5))
    dask.dataframe.from_pandas(table, npartitions=12).to_parquet(tmp_path)
    read = dask.dataframe.read_parquet(tmp_path)
    sizes = read.map_partitions(len).compute().tolist()
    assert transform(vectorizer, read.text).compute_chunk_sizes().chunks[0] == tuple(sizes)
    bad = read.text.map_partitions(
        lambda part: part.astype(object).mask(part.index == sum(sizes[:10]) + 2, 7),
        meta=("text", object),
    )
    with pytest.raises(TypeError, match="in partition 10, row 2 is of type int"):
        transform(vectorizer, bad).compute()


def test_a_saved_matrix_loads_with_its_ids_and_labels(scheduler, texts, tmp_path):
    vectorizer = Vectorizer(dtype="f4").fit(texts)
    ids, labels = [f"№{row}" for row in range(len(texts))], np.arange(len(texts)) % 3
    columns = {"ids": split(ids, CUTS, "bag"), "labels": split(labels, CUTS, "series")}
    save_matrix(tmp_path, *transform(vectorizer, split(texts, CUTS, "bag"), **columns))
    matrix, loaded_ids, loaded_labels = load_matrix(tmp_path)
    assert matrix.shape == (len(texts), len(vectorizer.idf_))
    assert same_bits(matrix.compute(), vectorizer.transform(texts))
    assert loaded_ids.compute().tolist() == ids
    np.testing.assert_array_equal(loaded_labels.compute(), labels, strict=True)

    save_matrix(tmp_path, matrix[99:102])  # over the files that it is read from
    assert same_bits(load_matrix(tmp_path).compute(), vectorizer.transform(texts[99:102]))
    with pytest.raises(FormatError, match="load it again"):
        matrix.compute()


def test_a_damaged_block_is_named(vectorizer, texts, tmp_path):
    save_matrix(tmp_path, transform(vectorizer, split(texts, [100], "bag")))
    file, other = sorted(tmp_path.glob("block-*"))
    data = file.read_bytes()
    flipped = data[:999] + bytes([data[999] ^ 1]) + data[1000:]
    for damaged in data[:-9], flipped, other.read_bytes():
        file.write_bytes(damaged)
        with pytest.raises(FormatError, match=re.escape(str(file))):
            load_matrix(tmp_path).compute()


def test_what_did_not_come_from_transform_is_not_saved(vectorizer, tmp_path):
    texts = split(["a", "b"], [1], "series")
    matrix, ids = transform(vectorizer, texts, ids=texts)
    with pytest.raises(TypeError, match=r"save_matrix\(path, \*transform"):
        save_matrix(tmp_path, (matrix, ids))
    with pytest.raises(TypeError, match="ids must be the array that transform returned"):
        save_matrix(tmp_path, matrix, texts)
