"""Showing users' text as text."""

import re

# Control characters, line and paragraph separators, the marks that reorder what follows them, and
# lone surrogates, which no stream can write.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    r"""Spell out whatever a terminal would obey rather than show, as in ``\x1b``."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def shortened(text: str, most: int) -> str:
    """Cut a text to at most ``most`` characters, ending in dots if any were lost."""
    return text if len(text) <= most else text[: most - 3] + "..."
