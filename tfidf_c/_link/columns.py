"""A table's cells as evidence: which columns count, and which cells say nothing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._join import tables
from tfidf_c._join.tables import InputTable

Cells = dict[Hashable, list[str]]  # by column

MOST_COLUMNS = 200

_PLACEHOLDER = re.compile(
    r"\W*(n/a|n\.a|(?-i:NA)|nan|null|nil|none|unknown|missing|tbd|not (available|applicable|given)"
    r"|无|暂无|未知|不详)\W*",
    re.IGNORECASE,
)
# A column's commonest texts are placeholders too if each is in so many rows, and so many times as
# common as any other. More than a few are its categories, unless the others fill this share of it.
_PLACEHOLDER_ROWS, _STANDS_OUT, _FEW, _OTHERS = 100, 10, 3, 0.2

_SERIAL, _SERIAL_ROWS = re.compile(r"[a-zA-Z_-]*\d[\w:./+-]*( [\d:.+]+)?", re.ASCII), 20

_CODE = re.compile(r"(?<![\w./-])[a-z./-]*\d[\w./-]*", re.ASCII | re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d_]")
_CODE_PUNCTUATION = str.maketrans("", "", "_./-")
_NUMBER = re.compile(r"[$€£¥]?\s?(-?\d[\d,]{0,20}(?:\.\d+)?)\s?[$€£¥元]?")
_SAMPLE = 200  # cells that show whether a column holds numbers


def read(columns: Any, keys: Any, *sides: InputTable) -> list[Cells]:
    """Return each table's cells in the named columns, or else in all but ``id`` and the keys."""
    if isinstance(columns, Mapping):
        raise TypeError("columns must be a list of names: their weights are learnt")
    found, keyed = [], tables.key_columns(keys, *sides)
    for side, table in enumerate(sides):
        if columns is None:
            others = set(table.names) - {pair[side] for pair in keyed}
            names = [name for name in table.names if name in others and plain(name) != "id"]
        else:
            names = [pair[side] for pair in tables.listed(columns)]
        if table.rows and not names:
            raise ValueError(f"{table.role} has no column to compare, besides its id and keys")
        if len(names) > MOST_COLUMNS:
            raise ValueError(
                f"{table.role} has {len(names):,} columns to compare, and the limit is "
                f"{MOST_COLUMNS}: name those that identify a row"
            )
        found.append({name: _without_placeholders(table.texts(name)) for name in names})
    return found


def without_serials(cells: Cells) -> Cells:
    """Leave out the columns of row numbers, UUIDs and timestamps, in which even copies differ."""

    def is_serial(texts: list[str]) -> bool:
        distinct = _SERIAL_ROWS <= len(texts) == len(set(texts))
        return distinct and all(map(_SERIAL.fullmatch, texts))

    return {name: texts for name, texts in cells.items() if not is_serial(texts)} or cells


def plain(name: Hashable) -> str:
    """Return a column's name without the case and punctuation that two tables may differ in."""
    return "".join(filter(str.isalnum, str(name).casefold()))


def _without_placeholders(texts: list[str]) -> list[str]:
    counts = Counter(filter(None, texts))
    blank = set(filter(_PLACEHOLDER.fullmatch, counts))
    commonest = counts.most_common(counts.total() // _PLACEHOLDER_ROWS + 1)
    others = counts.total()
    for at, ((_, rows), (_, following)) in enumerate(pairwise([*commonest, ("", 0)])):
        others -= rows
        if rows < _PLACEHOLDER_ROWS:
            break
        are_few = at == 0 or (at < _FEW and others)
        if rows >= _STANDS_OUT * following and (are_few or others > _OTHERS * counts.total()):
            blank.update(text for text, _ in commonest[: at + 1])
    return ["" if text in blank else text for text in texts] if blank else texts


def codes(text: str) -> str:
    """Return the words that have a digit, such as years and model numbers, without punctuation."""
    return " ".join(_CODE.findall(text)).translate(_CODE_PUNCTUATION)


def worded_codes(text: str) -> str:
    """Return the codes of a cell that has a letter. A bare number or date has none."""
    return codes(text) if _LETTER.search(text) else ""


def numbers(texts: list[str]) -> NDArray[np.float64] | None:
    """Return the size of each cell's number, or 0. None, unless most cells are numbers."""
    filled = list(filter(None, texts))
    sample = filled[:: len(filled) // _SAMPLE + 1]
    if 2 * sum(map(bool, map(_NUMBER.fullmatch, sample))) <= len(sample):
        return None
    found = {text: _NUMBER.fullmatch(text) for text in set(texts)}
    sizes = {text: abs(float(n[1].replace(",", ""))) if n else 0 for text, n in found.items()}
    return np.fromiter(map(sizes.__getitem__, texts), np.float64, len(texts))
