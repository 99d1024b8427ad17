"""Tables as people and programs save them, and values that must come through unchanged."""

import datetime
import json
import os
import tracemalloc
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter


def sheet_of(cells, style=None):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["text", "value"])
        sheet.write("A2", "oak")
        for place, cell in cells.items():
            sheet.write(place, cell, style and book.add_format({"num_format": style}))
    return "a.xlsx"


def test_a_list_without_a_header_is_noticed_and_can_be_read(run, rows, write):
    write("a.csv", "Maple Bakery Ltd\nMaple Bakery Ltd\n")
    assert "--no-header" in run("dedupe", "a.csv", status=2).stderr
    assert [row["group"] for row in rows("dedupe", "a.csv", "--no-header", "--column=1")] == [
        "1"
    ] * 2


def test_a_column_can_be_chosen_by_number(rows, write):
    write("a.csv", "n;name\n2;oak\n1;oak\n")
    assert [row["group"] for row in rows("dedupe", "a.csv", "--column=2")] == ["1", "1"]
    assert len(rows("dedupe", "a.csv", "--column=2", "--no-header")) == 3


@pytest.mark.parametrize("cell", ['3/4" bore, green', 'a 3/4", green'])
def test_the_advice_on_a_backslashed_quotation_mark_reads_it(run, rows, write, cell):
    write("a.csv", 'name,text\nHose,"{}"\n'.format(cell.replace('"', '\\"')))
    command = "dedupe", "a.csv", "--column=text"
    assert "--backslash-escapes" in run(*command, status=1).stderr
    assert rows(*command, "--backslash-escapes")[0]["text"] == cell


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_bom_overrules_the_named_encoding(rows, write, encoding):
    write("a.csv", "\ufefftext\nCafé Müller\n".encode(encoding))
    assert rows("dedupe", "a.csv", "--encoding=cp1252")[0]["text"] == "Café Müller"


def test_records_with_a_key_each_take_memory_in_step_with_the_file(run, write):
    given = [{"id": n, "text": f"w{n}", f"key{n}": n} for n in range(2000)]
    write("a.jsonl", "\n".join(map(json.dumps, given)))
    run("dedupe", "-", input="loads what the command needs")
    tracemalloc.start()
    found = run("dedupe", "a.jsonl", "--column=text", "--format=jsonl").stdout.splitlines()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 2000**2  # a cell for each key in each row
    assert all(a.items() <= json.loads(b).items() for a, b in zip(given, found, strict=True))


def test_a_workbook_s_cells_are_read_as_shown(rows):
    book = openpyxl.Workbook()
    for row in [["text", "value"], ["a", "#N/A"], ["b", 9876543210123450.0], ["c", "x_x000D_y"]]:
        book.active.append(row)
    book.save("a.xlsx")
    found = rows("dedupe", "a.xlsx", "--column=text")
    assert [row["value"] for row in found] == ["#N/A", "9876543210123450", "x\ry"]


def test_a_cell_beyond_the_header_gets_a_column(rows):
    assert rows("dedupe", sheet_of({"D2": "far"}), "--column=text")[0]["column_4"] == "far"


def test_a_cell_far_from_the_table_is_refused(run):
    error = run("dedupe", sheet_of({"XFD1048576": "x"}), status=1).stderr
    assert "row 1,048,576 and column 16,384" in error


def test_an_impossible_date_is_named(run):
    assert "B2" in run("dedupe", sheet_of({"B2": -1e15}, "yyyy-mm-dd"), status=1).stderr


@pytest.mark.parametrize(
    ("number", "style", "value"),
    [
        (19.99, None, 19.99),
        (9876543210123450, None, 9876543210123450),
        (1e300, None, 1e300),
        (0.5, "hh:mm", datetime.time(12)),
        (1.25, "[h]:mm", datetime.timedelta(hours=30)),
        (1, "yyyy-mm-dd", datetime.datetime(1900, 1, 1)),
        (1.5, "yyyy-mm-dd hh:mm", datetime.datetime(1900, 1, 1, 12)),
        (61, "yyyy-mm-dd", datetime.datetime(1900, 3, 1)),
    ],
)
def test_a_value_goes_from_workbook_to_workbook_unchanged(run, number, style, value):
    run("dedupe", sheet_of({"B2": number}, style), "--column=text", "-o", "b.xlsx")
    assert openpyxl.load_workbook("b.xlsx").active["C2"].value == value


def test_decimals_go_into_a_workbook_as_numbers_with_all_their_digits(run):
    table = {"text": ["a"], "exact": [Decimal("19.99")], "float": [0.1 + 0.2]}
    pq.write_table(pa.table(table), "a.parquet")
    run("dedupe", "a.parquet", "-o", "b.xlsx")
    sheet = openpyxl.load_workbook("b.xlsx").active
    assert (sheet["C2"].value, sheet["D2"].value) == (19.99, 0.1 + 0.2)


@pytest.mark.parametrize(
    ("value", "kind", "shown"),
    [
        (19.99, pa.float32(), 19.99),
        ([{"a": 19.99}], pa.list_(pa.struct({"a": pa.float32()})), [{"a": 19.99}]),
        (10**9, pa.timestamp("ns"), "1970-01-01 00:00:01"),
        (10**9 + 1, pa.timestamp("ns"), "1970-01-01 00:00:01.000000001"),
        (10**9 + 1, pa.time64("ns"), "00:00:01.000000001"),
    ],
)
def test_parquet_values_are_read_as_shown(records, value, kind, shown):
    pq.write_table(pa.table({"text": ["oak"], "value": pa.array([value], kind)}), "a.parquet")
    assert records("dedupe", "a.parquet", "--column=text")[0]["value"] == shown


@pytest.mark.parametrize("options", [[], ["--column=text"]])
def test_a_spark_folder_gives_its_rows_with_their_partition_columns(records, write, options):
    table = pa.table({"id": [1, 2], "text": ["oak", "elm"], "year": [2020, 2021]})
    pq.write_to_dataset(table, "out", partition_cols=["year"])
    write("out/_SUCCESS", "")
    write(os.path.join("out", "_temporary", "log"), "x")
    found = records("dedupe", "out", *options)
    assert [(row["text"], row["year"]) for row in found] == [("oak", 2020), ("elm", 2021)]


def test_a_list_of_records_in_a_jsonl_file_names_the_option_that_reads_it(run, rows, write):
    write("a.jsonl", '[\n{"text": "oak"}\n]\n')
    assert "--input-format json\n" in run("dedupe", "a.jsonl", status=1).stderr
    assert rows("dedupe", "a.jsonl", "--input-format=json")[0]["text"] == "oak"


def test_an_ods_sheet_is_read_as_it_is_shown(records):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    seven = '<table:table-cell office:value-type="float" office:value="7"/>'
    cells = text.format("text") + text.format("size"), text.format("Café") + seven
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    with zipfile.ZipFile("a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    (row,) = records("dedupe", "a.ods")
    assert (row["text"], repr(row["size"])) == ("Café", "7")
