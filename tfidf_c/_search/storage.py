"""An index as the contents of a file. docs/index-format.md describes the arrays."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base import checks
from tfidf_c._base.container import Contents
from tfidf_c._native.segment import POSTING_ARRAYS, Segment
from tfidf_c._native.strings import Strings
from tfidf_c._search.columns import TEXT, Codec, Column
from tfidf_c._search.ids import NUMBERS, Ids, NumberIds, TextIds
from tfidf_c._search.metadata import METADATA
from tfidf_c._search.parts import Batch, Part, merged
from tfidf_c._search.snapshot import Snapshot
from tfidf_c._weighting import weighting_from_json, weighting_to_json

KIND = "Index"


def to_contents(snapshot: Snapshot, analyzer: Any, store_text: bool) -> Contents:
    """Lay the live documents out as one segment. ``analyzer`` is already JSON."""
    batch = merged(snapshot.parts)
    segment, ids = batch.segment, batch.ids
    arrays = {**_arrays("terms", segment.terms), **segment.arrays, "sizes": segment.sizes.ravel()}
    if isinstance(ids, NumberIds):
        arrays["numbers"] = ids.numbers
    else:
        arrays |= _arrays("ids", ids.strings)
    if store_text:
        arrays |= _arrays("texts", (batch.texts or Column([])).encoded())
    if batch.metadata is not None:
        records = batch.metadata.encoded()
        if len(records.data) > len("{}") * len(records):
            arrays |= _arrays("metadata", records)
    settings = {
        "analyzer": analyzer,
        "weighting": weighting_to_json(snapshot.weighting),
        "store_text": store_text,
        "next_id": snapshot.next_id,
    }
    return Contents(KIND, settings, arrays)


def from_contents(contents: Contents) -> tuple[Snapshot, bool]:
    """Check everything, and return the index's state and whether it stores text."""
    settings = contents.settings
    weighting = weighting_from_json(settings["weighting"])
    store_text = checks.flag("store_text", settings["store_text"])
    next_id = checks.whole_number("next_id", settings["next_id"], 0, NUMBERS.stop)

    sizes = contents.array("sizes", np.uint32).reshape(-1, 2)
    arrays = {name: contents.array(name, dtype) for name, dtype in POSTING_ARRAYS.items()}
    segment = Segment.checked(_strings(contents, "terms"), sizes, arrays)

    def column(name: str, codec: Codec = TEXT) -> Column:
        return Column(_strings(contents, name, len(sizes)), codec)

    ids: Ids
    if "numbers" in contents.arrays:
        ids = NumberIds(contents.array("numbers", np.int64, len(sizes)))
        if int(ids.numbers.max(initial=-1)) >= next_id:
            raise ValueError("an id is not below next_id")
    else:
        ids = TextIds(column("ids"))
    if not ids.are_distinct():
        raise ValueError("an id is there twice")
    texts = column("texts") if store_text else None
    metadata = column("metadata", METADATA) if "metadata" in contents.arrays else None
    parts = (Part.whole(Batch(segment, ids, texts, metadata)),) if len(sizes) else ()
    return Snapshot(weighting, parts, next_id), store_text


def _arrays(name: str, strings: Strings) -> dict[str, NDArray[Any]]:
    return {name: strings.data, f"{name}_offsets": strings.offsets}


def _strings(contents: Contents, name: str, count: int | None = None) -> Strings:
    offsets = contents.array(f"{name}_offsets", np.uint64, None if count is None else count + 1)
    return Strings.checked(contents.array(name, np.uint8), offsets)
