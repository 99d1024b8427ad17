"""``report`` and ``verify``."""

from __future__ import annotations

import os
from typing import Any

import click

import tfidf_c
from tfidf_c._cli import options
from tfidf_c._cli.feedback import import_extra, note
from tfidf_c._cli.reading.documents import Inputs
from tfidf_c._cli.reading.settings import InputOptions
from tfidf_c._cli.writing import Output, check_target, write_standard_output

PICTURE_FORMATS = ("png", "svg", "pdf", "jpg")


@click.command(short_help="Walk through TF-IDF on a few texts, step by step.")
@options.inputs
@click.option("--plot", type=options.FILE, help="Also draw heat maps: a .png, .svg, .pdf or .jpg.")
@options.reading_options
@options.analysis_options
def report(
    inputs: tuple[str, ...], plot: str | None, settings: InputOptions, analysis: options.Analysis
) -> None:
    """Walk through TF-IDF on a few texts: counts, IDF, weights and cosines.

    Texts are split at white space only. With --by words, or any other option on terms, they are
    analysed as in the other commands, which Chinese needs.

    \b
    Example:
      tfidf-c report --lines pets.txt --plot pets.png
    """
    from tfidf_c._textbook.report import describe, take_steps

    reader = Inputs(inputs, settings)
    if plot:
        format = os.path.splitext(plot)[1][1:].lower()
        if format not in PICTURE_FORMATS:
            raise click.UsageError(f"The name of a plot ends in {', '.join(PICTURE_FORMATS)}.")
        widest = check_target(plot, reader.paths + analysis.paths)
        import_extra("matplotlib", "plot", "--plot")

    analyzer = analysis.applied_to() if analysis else None
    steps = take_steps(reader.texts(), None, analyzer)
    if plot:
        from tfidf_c._cli.writing.plot import save_plot

        save_plot(steps, plot, format, widest)
    write_standard_output(describe(steps))


@click.command(short_help="Check the C core against plain Python on your texts.")
@options.inputs
@options.reading_options
@options.analysis_options
@options.weighting_option
@options.output_options
def verify(
    inputs: tuple[str, ...],
    settings: InputOptions,
    analysis: options.Analysis,
    output: Output,
    **chosen: Any,
) -> None:
    """Run the C core and its plain-Python reference on your texts, and compare the two.

    Gives the largest difference at each stage, and fails if one is more than rounding.

    \b
    Example:
      tfidf-c verify notes/ --stemmer english
    """
    reader = Inputs(inputs, settings)
    output.spare(reader.paths + analysis.paths)
    chosen = options.typed(**chosen, analyzer=analysis.applied_to())
    result = tfidf_c.verify(reader.all().texts, **chosen)
    differences = result.differences
    output.write({"stage": list(differences), "difference": list(map(float, differences.values()))})
    if not result.ok:
        raise click.ClickException("the C core and the reference disagree")
    note("The C core and the reference agree.")
