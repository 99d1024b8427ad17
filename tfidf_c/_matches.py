"""The result of every call that pairs rows with rows."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, MappingView, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base import checks
from tfidf_c._base.display import html_table
from tfidf_c._base.naming import public


@public
@dataclass(frozen=True, eq=False, repr=False)
class Matches:
    """Scored pairs, as three arrays of one length, ordered by ``left`` and then best first.

    ``left`` holds row numbers. ``right`` holds row numbers too, or the ids of an ``Index``.
    ``shape`` is the number of rows on each side; the second is None where ``right`` holds ids.
    ``same_rows`` says that both sides number the rows of one list.

    ``link`` also gives two dicts by column: ``weights``, the log odds that equal cells add over
    unlike ones, and ``similarity``, each pair's cosine of characters, or NaN for a missing cell.

    >>> import numpy as np
    >>> found = Matches(np.array([0, 2]), np.array([1, 0]), np.array([0.9, 0.5]), shape=(3, 2))
    >>> len(found), list(found)
    (2, [(0, 1, 0.9), (2, 0, 0.5)])
    >>> found.to_pandas(["tea", "jam", "rye"], ["Rye bread", "Teas"], unmatched=True)
       left  right  score left_text right_text
    0     0      1    0.9       tea       Teas
    1     1   <NA>    NaN       jam        NaN
    2     2      0    0.5       rye  Rye bread
    """

    left: NDArray[np.int64]
    right: NDArray[Any]
    score: NDArray[np.float64]
    shape: tuple[int, int | None]
    same_rows: bool = False
    weights: dict[Hashable, float] | None = None
    similarity: dict[Hashable, NDArray[np.float64]] | None = None

    def __len__(self) -> int:
        return len(self.score)

    def __iter__(self) -> Iterator[tuple[int, Any, float]]:
        """Yield each ``(left, right, score)``."""
        return zip(self.left.tolist(), self.right.tolist(), self.score.tolist(), strict=True)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Matches):
            return NotImplemented
        return self.shape == other.shape and all(
            np.array_equal(getattr(self, name), getattr(other, name))
            for name in ("left", "right", "score")
        )

    def __repr__(self) -> str:
        arrays = (
            f"{name}={np.array2string(getattr(self, name), threshold=8, separator=', ')}"
            for name in ("left", "right", "score")
        )
        return f"Matches({', '.join(arrays)})"

    def _repr_html_(self) -> str:
        columns = self._columns()
        return html_table(columns, zip(*columns.values(), strict=True), f"{len(self):,} pairs")

    def _columns(self) -> dict[str, NDArray[Any]]:
        own = {"left": self.left, "right": self.right, "score": self.score}
        return own | similarity_columns(self.similarity)

    def to_csr(self) -> Any:
        """Return a ``scipy.sparse.csr_matrix`` with each score at ``[left, right]``.

        Ids serve as columns if they are whole numbers from 0.
        """
        from scipy import sparse

        rows, columns = self.shape
        if len(self) and (self.right.dtype.kind not in "iu" or self.right.min() < 0):
            raise TypeError("to_csr needs row numbers, and these ids are not; use to_pandas")
        right = self.right.astype(np.int64, copy=False)
        if columns is None:
            columns = int(right.max(initial=-1)) + 1
        matrix = getattr(sparse, "csr_matrix", sparse.csr_array)  # SciPy is to drop the first
        return matrix((self.score, (self.left, right)), shape=(rows, columns))

    def to_pandas(self, left: Any = None, right: Any = None, unmatched: bool = False) -> Any:
        """Return a ``pandas.DataFrame`` of ``left``, ``right``, ``score`` and any similarities.

        Pass each side's table, column or list to set its rows beside the scores, in columns
        prefixed ``left_`` and ``right_``. Rows are taken by position; the ids of an ``Index``
        are looked up in the table's index or the mapping's keys. Where one list was compared
        with itself, ``right`` defaults to ``left``. With ``unmatched``, each left row that is in
        no pair appears once, with missing values.
        """
        import pandas as pd

        unmatched = checks.flag("unmatched", unmatched)
        frame = pd.DataFrame(self._columns())
        own = frame.shape[1]
        if right is None and left is not None and self.same_rows:
            left = right = _as_frame(left, "left")  # an iterator can be read only once
        if right is not None:
            frame = frame.join(rows_beside(right, "right", self.right, self.shape[1]))
        if unmatched:
            frame = self._with_unmatched(frame)
        if left is not None:
            rows = rows_beside(left, "left", frame["left"].to_numpy(), self.shape[0])
            frame = pd.concat([frame.iloc[:, :own], rows, frame.iloc[:, own:]], axis=1)
        return frame

    def _with_unmatched(self, frame: Any) -> Any:
        import pandas as pd

        alone = np.ones(self.shape[0], bool)
        alone[self.left] = False
        if self.same_rows:
            alone[self.right] = False
        left = np.concatenate([self.left, np.flatnonzero(alone)])
        order = np.argsort(left, kind="stable")
        # Integers become nullable, or the gaps would turn them into floats and round long ids.
        columns = [
            each.convert_dtypes() if each.dtype.kind in "iub" else each for _, each in frame.items()
        ]
        frame = pd.concat(columns, axis=1)
        return frame.reindex(order).assign(left=left[order]).reset_index(drop=True)


def similarity_columns(similarity: Mapping[Hashable, Any] | None) -> dict[str, NDArray[Any]]:
    """Name the similarities for a table: ``city_similarity``, or ``city_town_similarity``."""
    return {
        "_".join([*map(str, name if isinstance(name, tuple) else [name]), "similarity"]): values
        for name, values in (similarity or {}).items()
    }


def rows_beside(table: Any, side: str, wanted: NDArray[Any], length: int | None) -> Any:
    """Return the wanted rows of a user's table: by position, or by id if ``length`` is None."""
    frame = _as_frame(table, side)
    if length is None:
        if not frame.index.is_unique:
            raise ValueError(f"ids are looked up in the index of {side}, which has repeats")
        positions = frame.index.get_indexer(wanted)
        if (positions < 0).any():
            missing = wanted[positions < 0].tolist()[0]
            raise KeyError(f"the id {missing!r} is not in the index of {side}; use set_index")
        wanted = positions
    elif len(frame) != length:
        raise ValueError(f"{side} has {len(frame):,} rows, but {length:,} were compared")
    rows = frame.iloc[wanted].reset_index(drop=True)
    return rows.set_axis([f"{side}_{name}" for name in frame.columns], axis=1)


def _as_frame(table: Any, side: str) -> Any:
    import pandas as pd

    if hasattr(table, "to_pandas"):
        # Polars and Arrow would turn a column of integers with a gap into floats.
        on_arrow = type(table).__module__.partition(".")[0] in ("polars", "pyarrow")
        table = table.to_pandas(integer_object_nulls=True) if on_arrow else table.to_pandas()
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, list) and table and all(isinstance(row, Mapping) for row in table):
        return pd.DataFrame(
            {
                name: _as_series([row.get(name) for row in table], side)
                for name in dict.fromkeys(name for row in table for name in row)
            }
        )
    if not isinstance(table, pd.Series):
        table = _as_series(table, side)
    return table.to_frame("text" if table.name in (None, "") else table.name)


def _as_series(values: Any, side: str) -> Any:
    import pandas as pd

    unordered = isinstance(values, Set) and not isinstance(values, MappingView)
    if unordered or isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{side} must be a table, a column or a list, not {type(values).__name__}")
    values = values if isinstance(values, Mapping) else list(values)
    series = pd.Series(values)
    if series.dtype.kind == "f" and series.abs().max() >= 2**53:  # a gap made floats of long ids
        exact = pd.Series(values, dtype=object)
        if pd.api.types.infer_dtype(exact) in ("integer", "integer-na"):
            return exact
    return series
