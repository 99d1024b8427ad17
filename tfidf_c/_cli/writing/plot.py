"""A report as two heat maps: the weights and the similarities."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from tfidf_c._base.display import harmless, shortened
from tfidf_c._base.files import replacing
from tfidf_c._cli.feedback import note
from tfidf_c._textbook.report import Steps

# Past these, a picture is too dense to read.
SHOWN_TERMS = 30
LABELLED_DOCUMENTS = 40
NUMBERED_DOCUMENTS = 12  # up to here, each cell shows its value
LABEL_CHARACTERS = 24

CELL_INCHES = 0.5
DOTS_PER_INCH = 120
BASE_FONT = "DejaVu Sans"  # comes with Matplotlib


def save_plot(steps: Steps, path: str, format: str, widest: int) -> None:
    shown = _leading_terms(steps.weights)
    terms = [_label(steps.terms[term]) for term in shown]
    documents = [
        f"{label}  {_label(text)}" for label, text in zip(steps.labels, steps.texts, strict=True)
    ]
    title = "TF-IDF weights"
    if len(terms) < len(steps.terms):
        title += f" of each document's heaviest terms ({len(terms)} of {len(steps.terms):,})"

    size = len(documents)
    side = min(size, LABELLED_DOCUMENTS / 2)
    widths = [max(len(terms), 4), max(side, 3)]
    style = {
        "font.family": _fonts_for("".join(terms + documents)),
        "text.parse_math": False,  # a $ is a dollar
        "text.usetex": False,
    }
    with rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        inches = sum(widths) * CELL_INCHES + 4, max(side, 2) * CELL_INCHES + 1.2
        figure = Figure(figsize=inches, dpi=DOTS_PER_INCH, layout="constrained")
        left, right = figure.subplots(1, 2, width_ratios=widths)
        weights = steps.weights[:, shown]
        _heat_map(left, title, weights, documents, terms, "Blues", weights.max(initial=0) or 1)
        _heat_map(
            right, "Cosine similarity", steps.cosines, steps.labels, steps.labels, "Oranges", 1
        )
        with replacing(path, widest) as file:
            figure.savefig(file, format=format)


def _leading_terms(weights: Any) -> Any:
    """Choose every document's heaviest term, then its second heaviest, and so on."""
    ranks = np.argsort(-weights, axis=1, kind="stable").argsort(axis=1)
    best_ranks = np.where(weights > 0, ranks, weights.shape[1]).min(axis=0)
    return np.sort(np.argsort(best_ranks, kind="stable")[:SHOWN_TERMS])


def _heat_map(
    axes: Any,
    title: str,
    values: Any,
    rows: Sequence[str],
    columns: Sequence[str],
    colours: str,
    top: float,
) -> None:
    axes.set_title(title)
    if not values.size:
        axes.set_axis_off()
        return
    image = axes.imshow(
        values, cmap=colours, vmin=0, vmax=top, aspect="auto", interpolation="nearest"
    )
    axes.figure.colorbar(image, pad=0.02)
    axes.set_yticks(*_ticks(rows))
    axes.set_xticks(*_ticks(columns), rotation=45, ha="right", rotation_mode="anchor")
    axes.tick_params(length=0)
    if len(rows) <= NUMBERED_DOCUMENTS:
        for row, column in zip(*np.nonzero(values), strict=True):
            value = values[row, column]
            ink = "white" if value > 0.6 * top else "black"
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=ink, size=9)


def _ticks(labels: Sequence[str]) -> tuple[range, Sequence[str]]:
    step = math.ceil(len(labels) / LABELLED_DOCUMENTS)
    return range(0, len(labels), step), labels[::step]


def _label(text: str) -> str:
    return harmless(shortened(" ".join(text.split(maxsplit=LABEL_CHARACTERS)), LABEL_CHARACTERS))


def _fonts_for(text: str) -> list[str]:
    """Name installed fonts that between them have every character of the text."""
    families = []
    missing = {ord(character) for character in text if character.isprintable()}
    upright = (
        font
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
    )
    for font in sorted(
        upright, key=lambda font: (font.name != BASE_FONT, "Sans" not in font.name, font.name)
    ):
        if not missing:
            break
        try:
            face = FT2Font(font.fname)
        except (OSError, RuntimeError):  # Matplotlib's list of fonts can be out of date
            continue
        if found := {code for code in missing if face.get_char_index(code)}:
            families.append(font.name)
            missing -= found
    if missing:
        lacking = "".join(map(chr, sorted(missing)[:5]))
        note(f"No installed font has '{lacking}', so the plot shows boxes. Try the Noto fonts.")
    return families or [BASE_FONT]
