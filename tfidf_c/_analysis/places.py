"""Where the tokens that a user's function gave stand in their text."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_SEARCH = 1000  # characters ahead; with no bound, tokens that are not there cost N²


def places_in(text: str, tokens: Sequence[str]) -> NDArray[np.uint32]:
    """Map each offset in the tokens, joined by spaces, to the text. A token not there is empty."""
    places: list[int] = []
    at, lowered = 0, _lowered(text)  # many tokenizers change the case
    for token in tokens:
        found = lowered.find(_lowered(token), at, at + len(token) + _SEARCH)
        places += [at] * (len(token) + 1) if found < 0 else range(found, found + len(token) + 1)
        at = places[-1]
    return np.array(places, np.uint32)


def _lowered(text: str) -> str:
    """Lower a text so that each character keeps its place, whatever its neighbours."""
    return text.replace("İ", "i").lower().replace("ς", "σ")
