"""Metadata of the kinds that loaders and splitters make, and documents to filter."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from uuid import UUID

METADATA = {
    "none": {},
    "plain": {"z": "été", "page": 3, "a": 1.0, "ok": True, "tags": ["x", 2], "day": date.min},
    "missing": {"author": None, "tags": [], "links": [None], "empty": {}, "title": ""},
    "nested": {"overlap": [{"id": "a", "range": (0, 9)}], "box": ((1.5, 2), (3, 4)), "n": {1: 2}},
    "our own names": {"$rest": "x", "$and": 1, "$": ["tuple", []], "metadata": {"$": 1}, "id": 7},
    "other types": {
        "path": Path("a/b.pdf"),
        "uuid": UUID(int=7),
        "raw": b"\xff\0",
        "price": Decimal("1.10"),
        "seen": {"x"},
        "times": [datetime(2024, 1, 2, tzinfo=timezone.utc), time(1, 2), timedelta(-1, 2, 3)],
        "big": 2**70,
    },
}

SHOP = {
    "jam": {"year": 2020, "tags": ["red", "sweet"], "maker": "Plum Tree Ltd"},
    "tart": {"year": 2022, "tags": ["sweet"], "maker": "plum tree"},
    "wine": {"year": 2024.5, "tags": [], "maker": ""},
    "cake": {"year": None},
}
