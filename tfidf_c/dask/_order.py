"""Putting the results of several partitions in the order of one machine's."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray


def best_first(left: NDArray[np.int64], score: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return the order by ``left`` and then falling score. Ties stay as they are.

    Complex numbers sort by one part and then the other, and a stable sort only merges runs that
    are in order already. ``lexsort`` would sort everything twice.
    """
    keys = np.empty(len(left), np.complex128)
    keys.real, keys.imag = left, -score
    return keys.argsort(kind="stable")
