"""Counting one text, as a server does. The general path's checks take longer than the text."""

from __future__ import annotations

from functools import partial
from operator import attrgetter
from typing import Any

from sklearn import get_config

from tfidf_c._analysis import Pipeline
from tfidf_c._base.text_input import SMALLEST_CHUNK
from tfidf_c._counts.sparse import csr_class, matrix_maker
from tfidf_c._native.counter import LoneRow, RowFormat
from tfidf_c._native.strings import Strings
from tfidf_c.sklearn._reading import SETTINGS, as_they_are_now

_state_of = attrgetter(*SETTINGS, "dtype", "binary", "_columns", "__class__")


class OneText:
    """What those checks concluded. It holds until an attribute changes, comes or goes."""

    def __init__(self, estimator: Any, pipeline: Pipeline, terms: Strings, form: RowFormat) -> None:
        self._state, self._names = as_they_are_now(_state_of(estimator)), list(vars(estimator))
        self._new_row = partial(LoneRow, pipeline.rules, terms.table, form)
        self._spare: list[LoneRow] = []
        self._matrix, self._array = (
            matrix_maker(csr_class(a), 1, len(terms)) for a in (False, True)
        )

    def holds_for(self, estimator: Any) -> bool:
        try:
            return _state_of(estimator) == self._state and [*estimator.__dict__] == self._names
        except ValueError:  # stop words in an array do not compare
            return False

    def transform(self, text: Any) -> Any:
        """Return None unless it is a short str."""
        if type(text) is not str or len(text) > SMALLEST_CHUNK:
            return None
        try:
            row = self._spare.pop()
        except IndexError:
            row = self._new_row()
        arrays = row.of(text)
        self._spare.append(row)
        make = self._array if get_config().get("sparse_interface") == "sparray" else self._matrix
        return arrays and make(arrays)
