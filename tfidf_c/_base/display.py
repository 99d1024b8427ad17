"""Showing users' text as text."""

import re
from collections.abc import Iterable
from itertools import islice

SHOWN_ROWS = 30

# Control characters, line and paragraph separators, the marks that reorder what follows them, and
# lone surrogates, which no stream can write.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    r"""Spell out whatever a terminal would obey rather than show, as in ``\x1b``."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def shortened(text: str, most: int) -> str:
    """Cut a text to at most ``most`` characters, ending in dots if any were lost."""
    return text if len(text) <= most else text[: most - 3] + "..."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def escaped(value: object) -> str:
    """Return a value as HTML that shows it as it is."""
    import html

    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    # A notebook typesets what stands between two dollar signs, unless an element parts them.
    return html.escape(harmless(text)).replace("$", "<span>$</span>")


def html_table(header: Iterable[object], rows: Iterable[Iterable[object]], caption: str) -> str:
    """Return a notebook's table of the first ``SHOWN_ROWS`` rows. Every cell is escaped."""

    def line(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escaped(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in islice(rows, SHOWN_ROWS))
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escaped(caption)}</caption>'
        f"<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    )
