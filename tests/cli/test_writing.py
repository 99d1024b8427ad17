import csv
import datetime
import io
import json
import math
import os
from pathlib import Path

import click
import openpyxl
import pytest

from tfidf_c._cli.writing import Highlighted, Output

FORMULAS = ["=1+1", "+A1", "-2+3", "+1-555-0100", "@SUM(A1)", "\t=1", " =1"]
AWKWARD = [
    "007",
    "NA",
    "-5",
    "+44 113 496",
    "-5%",
    "-£5",
    "-",
    "-1e-5",
    'a,"b"\nc',
    "lone\rreturn",
    "青松",
]


def parsed(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tsv", "\t")])
def test_formulas_become_text_and_nothing_else_changes(capsys, format, separator):
    Output(None, format).write({"=name": FORMULAS + AWKWARD})
    cells = [cell for [cell] in parsed(capsys.readouterr().out, delimiter=separator)]
    assert cells == ["'=name", *(f"'{cell}" for cell in FORMULAS), *AWKWARD]


def test_raw_output_guards_nothing(capsys):
    Output(None, "csv", raw=True).write({"name": FORMULAS})
    assert parsed(capsys.readouterr().out)[1:] == [[cell] for cell in FORMULAS]


def test_a_csv_file_is_one_that_excel_opens():
    Output("out.CSV", None).write({"name": ["青松", None], "score": [0.5, None]})
    assert Path("out.CSV").read_bytes() == "\ufeffname,score\r\n青松,0.5\r\n,\r\n".encode()


def test_json_keeps_every_value_as_it_is():
    values = [*FORMULAS, *AWKWARD, 7, None, True, ["a"], "\udcff"] * 300
    Output("out.jsonl", None).write({"value": values})
    Output("out.json", None).write({"value": values})
    expected = [{"value": value} for value in values]
    assert list(map(json.loads, Path("out.jsonl").read_bytes().splitlines())) == expected
    assert json.loads(Path("out.json").read_bytes()) == expected


def test_json_has_null_for_numbers_that_it_lacks(capsys):
    Output(None, "jsonl").write({"a": [math.nan], "b": [[math.inf]]})
    assert capsys.readouterr().out == '{"a": null, "b": [null]}\n'


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers():
    texts = ["=1+1", "{=1+1}", "007", "https://example.org", "<r>a & b</r>"]
    day = datetime.datetime(2020, 1, 2, 3, 4)
    Output("out.xlsx", None).write({"text": texts, "other": [7, 0.5, 2**60, day, math.nan]})
    text, other = openpyxl.load_workbook("out.xlsx").active.iter_cols(min_row=2)
    assert [(cell.value, cell.data_type) for cell in text] == [(cell, "s") for cell in texts]
    assert [cell.value for cell in other] == [7, 0.5, str(2**60), day, None]


@pytest.mark.parametrize(("character", "repeats"), [("x", 32_768), ("🌳", 16_384)])
def test_a_failed_write_leaves_the_old_file_and_no_other(write, character, repeats):
    write("out.xlsx", "old")
    with pytest.raises(ValueError, match="32,767"):
        Output("out.xlsx", None).write({"text": [character * repeats]})
    assert os.listdir() == ["out.xlsx"]
    assert Path("out.xlsx").read_text() == "old"


def test_an_added_column_does_not_displace_the_input_s(capsys):
    Output(None, "csv").write({"score": ["A"], "score_2": ["B"]}, {"score": [0.5]})
    assert capsys.readouterr().out == "score,score_2,score_3\nA,B,0.5\n"


def test_a_table_shows_markup_and_control_characters_as_text(capsys):
    Output(None, "table").write({"[b]\x07": ["[red]x[/] :smile: \x1b[2J\u202e"]})
    shown = capsys.readouterr().out
    assert r"[b]\x07" in shown
    assert r"[red]x[/] :smile: \x1b[2J\u202e" in shown


def test_a_table_highlights_overlapping_matches_once(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    snippet = Highlighted("\x1b喜欢\n\n牛奶吗")
    snippet.spans = [(5, 7), (5, 6), (6, 7)]
    Output(None, "table").write({"snippet": [snippet]})
    shown = capsys.readouterr().out
    assert r"\x1b喜欢 牛奶吗" in click.unstyle(shown)
    assert shown.index("欢") < shown.index("\x1b[1;31m牛") < shown.index("\x1b[0m吗")


def test_columns_that_do_not_fit_become_a_block_for_each_row(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    Output(None, "table").write({name: [f"{name} is a long enough cell"] for name in "abc"})
    lines = [line.rstrip() for line in capsys.readouterr().out.splitlines()]
    assert lines[:3] == [f"{name}  {name} is a long enough cell" for name in "abc"]


def test_a_long_table_says_that_it_is_cut(capsys):
    Output(None, "table").write({"n": range(501)})
    assert "first 500 of 501 rows" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("path", "format"), [("out.parquet", None), (None, "xlsx"), ("out.csv", "table")]
)
def test_an_output_that_cannot_be_written_is_refused_at_once(path, format):
    with pytest.raises(click.UsageError):
        Output(path, format)
