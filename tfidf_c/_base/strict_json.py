"""JSON that every parser reads."""

import json
import math
from datetime import date
from typing import Any


def strict_json(value: Any) -> str:
    """Write dates as ISO strings, NaN and infinities as null, and lone surrogates as escapes."""
    text = json.dumps(_plain(value), ensure_ascii=False)
    return text.encode("utf-8", "backslashreplace").decode()


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.isoformat() if isinstance(value, date) else value
