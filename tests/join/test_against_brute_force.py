"""Every join gives the reference's rows, order and bits, whichever way it is computed."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from tfidf_c import groups, iter_pairs, match, neighbors, pairs
from tfidf_c._join import assignment, engine
from tfidf_c._join.blocks import block_pairs
from tfidf_c._native import join as native
from tfidf_c.reference import joins as reference


@pytest.fixture(params=["prefixes", "tiles", "small steps"])
def strategy(request, monkeypatch, cpu_path):
    """Take, on small inputs, each of the ways that the code chooses for large ones."""
    monkeypatch.setattr(engine, "PREFIXES_FROM", np.inf if request.param == "tiles" else -1)
    if request.param != "tiles":
        monkeypatch.setattr(engine, "CHAINS_FROM", -1)
    if request.param == "prefixes":
        monkeypatch.setattr(engine, "PREFIX_BUDGET", 1e6)
        monkeypatch.setattr(engine, "ONLY_PREFIXES_FROM", 0)
        monkeypatch.setattr(assignment, "EVERY_ROW_IN_ROUND", 2)
    if request.param == "small steps":
        monkeypatch.setattr(engine, "MOST_FOUND", 20)
        monkeypatch.setattr(assignment, "MOST_PROPOSALS", 1)
        monkeypatch.setattr(native, "LEAST_RANGE", 10)


WEIGHTS = {
    "ones": lambda random, size: np.ones(size),
    "counts": lambda random, size: random.integers(0, 3, size) * 1.0,
    "signed counts": lambda random, size: random.integers(-2, 3, size) * 1.0,
    "even": lambda random, size: random.uniform(0.5, 1, size),
    "signed": lambda random, size: random.normal(size=size),
    "far apart": lambda random, size: 10 ** random.uniform(-9, 0, size),
}


@st.composite
def matrices(draw, most_rows=70):
    """Rows with skewed columns, among them empty rows, copies and near copies."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    height = draw(st.sampled_from([33, 16, most_rows, 5, 2, 1, 0]))
    width = draw(st.sampled_from([40, 8, 300, 3, 1]))
    weights = WEIGHTS[draw(st.sampled_from(list(WEIGHTS)))]
    longest = min(width, draw(st.sampled_from([4, 17, 70])))
    chances = 1 / np.arange(1, width + 1)
    dense = np.zeros((height, width))
    for row in range(height):
        size = random.integers(0, longest + 1)
        if row and random.random() < 0.4:
            dense[row], size = dense[random.integers(row)], min(size, random.integers(3))
        columns = random.choice(width, size, replace=False, p=chances / chances.sum())
        dense[row, columns] = weights(random, size)
    return sparse.csr_matrix(dense[:, random.permutation(width)])


def as_dicts(matrix):
    return [
        {at: value for at, value in enumerate(row) if value} for row in matrix.toarray().tolist()
    ]


@st.composite
def cases(draw, **sizes):
    """A matrix, its rows, a threshold (often a pair's score), perhaps keys, and a measure."""
    matrix = draw(matrices(**sizes))
    rows = as_dicts(matrix)
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    measure = draw(st.sampled_from(["cosine", "cosine", "jaccard", "containment"]))
    thresholds = [0.0, 0.3, 0.8, 1.0]
    if rows:
        thresholds += [abs(reference.row_score(*random.choice(rows, 2), measure)) for _ in range(6)]
    keys = random.choice(["a", "a", "b", None], len(rows)).tolist()
    return (
        matrix,
        rows,
        draw(st.sampled_from(thresholds)),
        draw(st.sampled_from([None, None, keys])),
        measure,
    )


quick = settings(max_examples=40)
ks = st.sampled_from([1, 2, 3, 10, 10**30])


@quick
@given(cases())
def test_pairs_equal_brute_force(strategy, case):
    matrix, rows, threshold, keys, measure = case
    expected = reference.pairs(rows, threshold, keys, measure)
    assert list(pairs(matrix, threshold, measure=measure, keys=keys)) == expected
    batches = list(iter_pairs(matrix, threshold, measure=measure, keys=keys, batch_size=37))
    assert [pair for batch in batches for pair in batch] == expected
    assert all(len(batch) == 37 for batch in batches[:-1]) and all(batches)


@quick
@given(cases(), ks)
def test_neighbors_equal_brute_force(strategy, case, k):
    matrix, rows, threshold, keys, measure = case
    expected = reference.neighbors(rows, k, threshold, keys, measure)
    assert list(neighbors(matrix, k, threshold, measure=measure, keys=keys)) == expected


@quick
@given(cases())
def test_groups_equal_brute_force(strategy, case):
    matrix, rows, threshold, keys, measure = case
    for linkage in ("center", "connected"):
        found = groups(matrix, threshold, linkage=linkage, measure=measure, keys=keys)
        expected = reference.groups(rows, threshold, linkage, keys, measure)
        assert list(zip(found.label, found.score, strict=True)) == expected


@quick
@given(cases(), ks, st.sampled_from([0.5, 0.2, 0.8, 0, 1]))
def test_match_equals_brute_force(strategy, case, k, share):
    matrix, rows, threshold, keys, measure = case
    cut = int(share * len(rows))
    keys = (keys[:cut], keys[cut:]) if keys else None
    for one_to_one in (False, True):
        found = match(
            matrix[:cut],
            matrix[cut:],
            k,
            threshold,
            measure=measure,
            keys=keys,
            one_to_one=one_to_one,
        )
        assert list(found) == reference.match(
            rows[:cut], rows[cut:], k, threshold, keys, one_to_one, measure
        )


@settings(max_examples=10)
@given(cases())
def test_the_pairs_of_blocks_are_the_pairs_of_the_whole(strategy, case):
    matrix, rows, threshold, _, measure = case
    cut = len(rows) // 3
    first, second = matrix[:cut], matrix[cut:]
    found = [
        *block_pairs(first, None, threshold, measure=measure),
        *(
            (i, cut + j, score)
            for i, j, score in block_pairs(first, second, threshold, measure=measure)
        ),
        *(
            (cut + i, cut + j, score)
            for i, j, score in block_pairs(second, None, threshold, measure=measure)
        ),
    ]
    assert sorted(found) == sorted(reference.pairs(rows, threshold, None, measure))


@pytest.mark.parametrize(("height", "width"), [(12, 1500), (3, 70_000)])
@pytest.mark.parametrize("measure", ["cosine", "containment"])
def test_very_long_rows_equal_brute_force(strategy, height, width, measure):
    random = np.random.default_rng(0)
    present = random.random((height, width)) < np.linspace(1, 0.3, height)[:, None] ** 0.3
    matrix = sparse.csr_matrix(random.uniform(0.9, 1, present.shape) * present)
    assert list(neighbors(matrix, 3, measure=measure)) == reference.neighbors(
        as_dicts(matrix), 3, measure=measure
    )


@pytest.mark.parametrize("keys", [None, [0, 1] * 22])
@pytest.mark.parametrize("measure", ["cosine", "jaccard", "containment"])
def test_short_rows_against_long_ones_equal_brute_force(strategy, keys, measure):
    random = np.random.default_rng(0)
    present = random.random((44, 600)) < np.repeat([0.9, 0.005], [4, 40])[:, None]
    matrix = sparse.csr_matrix(random.normal(1, size=present.shape) * present)
    assert list(neighbors(matrix, 3, keys=keys, measure=measure)) == reference.neighbors(
        as_dicts(matrix), 3, keys=keys, measure=measure
    )


@pytest.fixture(scope="module")
def many_rows():
    """Rows that span several tiles, and all their positive scores by way of SciPy's product."""
    random = np.random.default_rng(1)
    height, length = 9000, 8
    columns = (random.random((height, length)) ** 1.5 * 20_000).astype(int)
    columns[:, 0] = np.where(random.random(height) < 0.11, 0, columns[:, 0])  # a dense column
    copies = random.integers(height, size=(2, height))
    for to, source, kept in zip(*copies, random.integers(length + 1, size=height), strict=True):
        columns[to, :kept] = columns[source, :kept]
    rows = np.arange(height).repeat(length)
    matrix = sparse.csr_matrix((np.ones(rows.size), (rows, columns.ravel())))
    dots = (matrix @ matrix.T).tocoo()  # whole numbers, so exact in any order
    squares = dots.diagonal()
    scores = np.rint(dots.data / np.sqrt(squares[dots.row] * squares[dots.col]) * 1e12) / 1e12
    order = np.lexsort((dots.col, -scores, dots.row))
    return matrix, np.array([dots.row, dots.col, scores])[:, order]


@pytest.mark.parametrize("prefixes_from", [-1, np.inf])
@pytest.mark.parametrize("threads", [1, 3])
def test_many_rows_equal_the_full_product(
    many_rows, prefixes_from, threads, cpu_path, set_threads, monkeypatch
):
    monkeypatch.setattr(engine, "PREFIXES_FROM", prefixes_from)
    monkeypatch.setattr(native, "LEAST_RANGE", 1000)
    set_threads(threads)
    matrix, everything = many_rows
    left, right, score = everything
    for threshold in (0.25, 0.75):
        found = pairs(matrix, threshold)
        expected = everything[:, (left < right) & (score >= threshold)]
        assert np.array_equal([found.left, found.right, found.score], expected)

    others = everything[:, left != right]
    places = np.arange(others.shape[1]) - np.searchsorted(others[0], others[0])
    found = neighbors(matrix, 5)
    assert np.array_equal([found.left, found.right, found.score], others[:, places < 5])

    links = pairs(matrix, 0.5).to_csr()
    _, components = sparse.csgraph.connected_components(links, directed=False)
    firsts = np.unique(components, return_index=True)[1]
    assert np.array_equal(groups(matrix, 0.5, linkage="connected").label, firsts[components])

    centers = list(range(matrix.shape[0]))
    for i, j in everything[:2, (right < left) & (score >= 0.5)].T.astype(int).tolist():
        if centers[i] == i and centers[j] == j:
            centers[i] = j
    assert groups(matrix, 0.5).label.tolist() == centers
