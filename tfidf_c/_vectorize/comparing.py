"""Every text against every other, as a dense matrix."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks, text_input, threads
from tfidf_c._base.text_input import Texts
from tfidf_c._base.threads import Progress
from tfidf_c._counts.counting import count
from tfidf_c._native.compare import DenseComparison
from tfidf_c._vectorize.model import Model
from tfidf_c._weighting import BM25, TfIdf, Weighting

MOST_CELLS = 2**30  # 8 GiB of float64
_TASK_CELLS = 2**17  # enough to outweigh a thread's hand-over, and quick to interrupt


def similarity(
    a: Texts,
    b: Texts | None = None,
    *,
    analyzer: Analyzer = Analyzer(),
    weighting: Weighting = TfIdf(),
    progress: Progress | None = None,
) -> NDArray[np.float64]:
    """Return the cosine of each text of ``a`` with each of ``b``, or of ``a`` itself.

    The texts are fitted together.

    >>> similarity(["red kettle", "blue kettle"]).round(2)
    array([[1.  , 0.34],
           [0.34, 1.  ]])
    """
    return _compare("cosine", a, b, analyzer, weighting, progress)


def distance(
    a: Texts,
    b: Texts | None = None,
    *,
    metric: str = "euclidean",
    analyzer: Analyzer = Analyzer(),
    weighting: Weighting = TfIdf(),
    progress: Progress | None = None,
) -> NDArray[np.float64]:
    """Return the "euclidean" or "manhattan" distance of each text of ``a`` to each of ``b``.

    >>> distance(["red"], ["red", "blue"], metric="manhattan")
    array([[0., 2.]])
    """
    checks.one_of("metric", metric, ("euclidean", "manhattan"))
    return _compare(metric, a, b, analyzer, weighting, progress)


def _sized(texts: Texts) -> Any:
    """Return a column as it is, to be read in place, and other texts as a list."""
    rows = text_input.rows_of(texts)
    return texts if text_input.is_column(texts) else list(rows)


def _compare(
    metric: str,
    a: Texts,
    b: Texts | None,
    analyzer: Analyzer,
    weighting: Weighting,
    progress: Progress | None,
) -> NDArray[np.float64]:
    checks.instance("analyzer", analyzer, Analyzer)
    checks.instance("weighting", weighting, TfIdf, BM25)
    checks.progress(progress)
    sides = [_sized(side) for side in ([a] if b is None else [a, b])]
    height, width = len(sides[0]), len(sides[-1])
    if height * width > MOST_CELLS:
        raise ValueError(
            f"a dense {height:,} × {width:,} result is past the limit of {MOST_CELLS:,} cells: "
            "use pairs, neighbors or match, which give only the similar rows"
        )
    tally = count(sides[0], analyzer.pipeline, then=() if b is None else sides[1])
    if tally.vocabulary.documents != sum(map(len, sides)):
        raise ValueError("a column of texts has not as many rows as its length says")
    weights = Model(analyzer, weighting, np.dtype(float), tally.vocabulary).weigh(tally)
    comparison = DenseComparison(metric, weights, weights[weights.shape[0] - width :].tocsc())
    result = np.empty((height, width))
    step = _TASK_CELLS // (width + 1) + 1

    def fill(first: int) -> int:
        comparison.fill(first, result[first : first + step])
        return min(first + step, height)

    threads.run(fill, range(0, height, step), lambda done: progress and progress(done, height))
    return result
