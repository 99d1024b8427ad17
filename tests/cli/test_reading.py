import csv
import datetime
import io
import json
import os

import click
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_c._cli.reading.documents import Inputs
from tfidf_c._cli.reading.settings import InputOptions

TABLE = [
    ["id", "name", "price"],
    ["007", "NA", "1,5"],
    ["008", 'Müller; Söhne, "Orgelbau"\nBremen', "2,5"],
    ["1e3", "青松茶叶", ""],
]
EXPECTED = {row[0]: row[1] for row in TABLE[1:]}


def read(*inputs, **settings):
    documents = Inputs(inputs, InputOptions(**settings)).all()
    return dict(zip(documents.ids, documents.texts, strict=True))


def separated(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(name, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return name


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "above",
    [
        "",
        "\ufeff",
        "\r\n\r\n",
        "Customers\r\n",
        "Customers, March{0}{0}\r\n{0}{0}\r\n",
        "sep={0}\r\n",
    ],
)
@pytest.mark.parametrize("column", [(), (" NAME",)])
def test_an_ordinary_csv_file_reads_like_a_clean_one(write, separator, above, column):
    rows = [*TABLE[:2], [], ["", " ", ""], *TABLE[2:]]
    write("客户.CSV", above.format(separator) + separated(rows, delimiter=separator))
    assert read("客户.CSV", column=column) == EXPECTED


@given(
    st.lists(st.text('ab ,;\t|"\r\n猫', max_size=12).map("x{}".format), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.booleans(),
)
def test_whatever_the_csv_module_writes_is_read_back(write, texts, separator, numbered):
    rows = [["n", "text"], *enumerate(texts)] if numbered else [["text"], *zip(texts)]
    write("a.csv", separated(rows, delimiter=separator if numbered else ","))
    assert list(read("a.csv", column=("text",)).values()) == texts


def test_prose_in_the_cells_does_not_pass_for_the_separator(write):
    write("a.csv", "name,tags\nOak,a;b;c;d\nElm,a;b;c;e\n")
    assert read("a.csv", column=("tags",)) == {"1": "a;b;c;d", "2": "a;b;c;e"}


def test_one_column_with_unquoted_commas_keeps_its_header_and_cells(write):
    write("a.csv", "name\nAcme, Inc\nBirch, Ltd\nCedar\n")
    assert list(read("a.csv", column=("name",)).values()) == ["Acme, Inc", "Birch, Ltd", "Cedar"]


def test_a_space_may_follow_each_separator(write):
    assert read(write("a.csv", 'id, text\n7, "oak, elm"\n')) == {"7": "oak, elm"}


def test_numbers_and_dates_with_a_stray_word_are_not_the_text(write):
    write("a.csv", "size,day,name\n1e3,2020-01-02T03:04Z,oak\nN/A,,elm\n2,,fir\n")
    assert list(read("a.csv").values()) == ["oak", "elm", "fir"]


def test_the_sheet_that_has_the_column_is_found():
    workbook("a.xlsx", cover=[["Made in March"]], list=[["name"], ["elm"]])
    assert read("a.xlsx", column=("name",)) == {"1": "elm"}


def test_a_very_long_cell_is_whole(write):
    text = "word,\n" * 200_000
    write("a.csv", separated([["id", "text"], ["a", text], ["b", "end"]], delimiter=";"))
    assert read("a.csv") == {"a": text, "b": "end"}


def test_rows_are_numbered_through_a_long_table(write):
    write("a.csv", "n,text\n" + "".join(f"{n},w{n}\n,\n" for n in range(1, 5001)))
    assert read("a.csv") == {str(n): f"w{n}" for n in range(1, 5001)}


def test_what_is_skipped_or_has_no_text_is_counted(write, capsys):
    write("a.csv", "Stock list\nid,name,price\n1,oak,3\n,,\n2,,4\n3,elm\n")
    assert read("a.csv") == {"1": "oak", "2": "", "3": "elm"}
    assert capsys.readouterr().err.splitlines() == [
        "a.csv: skipped 1 row above the header: 'Stock list'",
        "a.csv: read the column 'name'; --column chooses another, and --no-header reads the "
        "first row too",
        "a.csv: skipped 1 empty row",
        "a.csv: found no text in 1 row",
    ]


def test_unnamed_and_repeated_columns_are_kept_unless_empty(write):
    write("a.csv", ",text,text,\n0,oak,elm,\n")
    columns = Inputs(["a.csv"], InputOptions(column=("text",))).all().columns
    assert columns == {"id": ["1"], "column_1": ["0"], "text": ["oak"], "text_2": ["elm"]}


def test_columns_are_joined_in_the_order_given(write):
    write("a.csv", "key,first,last\nk,Ada,Oak\nl,,Elm\n")
    assert read("a.csv", column=("last", "first"), id_column="Key") == {"k": "Oak\nAda", "l": "Elm"}


def test_an_empty_id_column_option_numbers_the_rows(write):
    assert read(write("a.csv", "id,text\n7,oak\n"), id_column="") == {"1": "oak"}


@pytest.mark.parametrize("settings", [{}, {"column": ("town",)}, {"id_column": "key"}])
def test_an_unclear_or_unknown_column_gets_the_list_of_columns(write, settings):
    with pytest.raises(click.UsageError, match=r"column.*'name', 'city'"):
        read(write("a.csv", "name,city\nOak,Hull\n"), **settings)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'id,text\n1,"oak\n2,elm\n', "line 3.*quotation"),
        ("a.csv", "id,text\n1,oak\n2,elm,fir\n", "'2', 'elm', 'fir' has more cells"),
        ("a.csv", "id,text\n1,绿茶\n".encode("gbk"), "--encoding"),
        ("a.txt", "oak".encode("utf-16-be"), "--encoding"),
        ("a.csv", "id,text\n1,oak\n".encode("utf-16-le"), "--encoding"),
        ("a.jsonl", '{"text": "oak"}\n{"text": \n', "line 2"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", "7", "list of records"),
        ("a.json", '[["oak"]]', "not a list"),
        ("a.parquet", "id,text\n", "Parquet"),
        ("a.xlsx", "id,text\n", "workbook"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(write, name, content, message):
    with pytest.raises(ValueError, match=f"^{name}: .*{message}"):
        read(write(name, content))


def test_quotation_marks_can_be_ordinary_text(write):
    write("a.tsv", 'id\ttext\n1\t"Oak" he said\n')
    assert read("a.tsv", quoting=False) == {"1": '"Oak" he said'}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "gb18030"])
def test_a_bom_is_no_part_of_the_text_in_any_encoding(write, encoding):
    for name, content, expected in [
        ("a.csv", "id,text\n7,oak\n", {"7": "oak"}),
        ("a.jsonl", '"oak"', {"1": "oak"}),
        ("a.txt", "oak", {"a.txt": "oak"}),
    ]:
        write(name, f"\ufeff{content}".encode(encoding))
        assert read(name, encoding=encoding) == expected


def test_a_first_line_may_declare_the_separator(write):
    write("a.csv", "sep=;\r\nname\r\nAcme, Ltd\r\nBirch, Co\r\n")
    assert read("a.csv") == {"1": "Acme, Ltd", "2": "Birch, Co"}


@pytest.mark.parametrize("content", ["Oak\nElm\n", "Oak\n\nname\nElm\n", "7,Oak\n8,Elm\n"])
def test_a_row_that_passes_for_the_header_is_named(write, capsys, content):
    read(write("a.csv", content))
    assert "read the column 'Oak'" in capsys.readouterr().err


def test_every_format_gives_the_same_documents(write):
    records = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), "a.parquet")
    for name in (
        "a.parquet",
        write("a.tsv", separated(TABLE, delimiter="\t")),
        write("a.json", "\ufeff" + json.dumps(records)),
        write("b.json", json.dumps({"count": 3, "items": records})),
        write("a.jsonl", "\r\n\r\n".join(map(json.dumps, records))),
        workbook("a.xlsx", list=[[], [None, "Customers"], [], *([None, *row] for row in TABLE)]),
    ):
        assert read(name) == EXPECTED, name


def test_json_records_may_lack_fields_or_be_plain_texts(write):
    write("a.jsonl", '{"id": 7, "text": "oak"}\n{"id": 8}\n{"id": 9, "text": null, "n": 1}\n')
    assert read("a.jsonl") == {"7": "oak", "8": "", "9": ""}
    assert read(write("a.json", '["oak", "elm"]')) == {"1": "oak", "2": "elm"}


def test_a_workbook_s_whole_numbers_have_no_decimals_and_its_sheet_can_be_chosen(capsys):
    first = [["id", "text", "day"], [7, "oak", datetime.date(2020, 1, 2)]]
    workbook("a.xlsx", first=first, second=[["text"], ["elm"]])
    assert read("a.xlsx") == {"7": "oak"}
    assert "--sheet" in capsys.readouterr().err
    assert read("a.xlsx", sheet="Second") == {"1": "elm"}
    with pytest.raises(click.UsageError, match="'first', 'second'"):
        read("a.xlsx", sheet="third")


def test_lines_are_numbered_as_in_their_file(write):
    write("a.txt", "\ufeffoak\r\n\r\n elm \rfir")
    assert read("a.txt", lines=True) == {"1": "oak", "3": "elm", "4": "fir"}
    assert list(read("./a.txt", write("b.txt", "yew"), lines=True))[-2:] == ["a.txt:4", "b.txt:1"]


def test_a_folder_is_walked_in_order_and_what_is_left_out_is_counted(write, capsys):
    for name in ("n/b.md", "n/a.md", "n/子/c.csv", "n/.git/d", "n/.e"):
        write(name, "oak")
    write("n/f.png", b"\x89PNG\0")
    os.symlink("..", "n/loop")
    os.mkfifo("n/pipe")
    assert list(read("./n/", "n/a.md")) == ["n/a.md", "n/b.md", "n/子/c.csv"]
    assert capsys.readouterr().err.splitlines() == [
        "Skipped 2 hidden items: 'n/.e', 'n/.git'",
        "Skipped 1 link: 'n/loop'",
        "Skipped 1 special file: 'n/pipe'",
        "Skipped 1 binary file: 'n/f.png'",
    ]


def test_utf_16_in_a_folder_is_text_and_not_binary(write):
    write("n/a.txt", "oak".encode("utf-16"))
    assert read("n") == {"n/a.txt": "oak"}


def test_with_a_column_the_tables_in_a_folder_are_merged(write):
    write("n/a.csv", "text,size\noak,1\n")
    write("n/b.csv", "age,text\n2,elm\n")
    assert Inputs(["n"], InputOptions(column=("text",))).all().columns == {
        "id": ["n/a.csv:1", "n/b.csv:1"],
        "text": ["oak", "elm"],
        "size": ["1", None],
        "age": [None, "2"],
    }


@pytest.mark.parametrize("content", ["", "\n\n", "name,city\n"])
def test_a_table_with_no_rows_has_no_documents(write, content):
    assert read(write("a.csv", content)) == {}


def test_a_column_makes_tables_of_files_with_other_names(write):
    write("a.txt", "id\tname\n1\toak\n")
    write("b", "id,name\n2,elm\n")
    assert read("a.txt", "b", column=("name",)) == {"1": "oak", "2": "elm"}
    assert list(read("a.txt", write("c.csv", "name\nfir\n"), column=("name",))) == [
        "a.txt",
        "c.csv:1",
    ]


def test_a_column_that_no_input_has_a_use_for_gets_a_note(write, capsys):
    write("n/a.txt", "name\noak")
    assert read("n", column=("name",)) == {"n/a.txt": "name\noak"}
    assert "--input-format" in capsys.readouterr().err


def test_columns_that_differ_in_letter_case_between_tables_are_one(write):
    inputs = write("a.csv", "id,Text\n1,oak\n"), write("b.csv", "TEXT,ID\nelm,2\n")
    assert Inputs(inputs, InputOptions()).all().columns == {
        "id": ["1", "2"],
        "Text": ["oak", "elm"],
    }


def test_row_numbers_take_the_place_of_no_column(write):
    write("a.csv", "id,row_id,text\n7,8,oak\n")
    columns = Inputs(["a.csv"], InputOptions(id_column="")).all().columns
    assert columns == {"row_id_2": ["1"], "id": ["7"], "row_id": ["8"], "text": ["oak"]}


def test_a_list_of_paragraphs_is_read_as_its_texts(write):
    write("a.jsonl", json.dumps({"body": ["oak\nelm", "fir"]}))
    assert read("a.jsonl") == {"1": "oak\nelm\nfir"}


@pytest.mark.parametrize("rows", ["1,text\n2,image\n", "a,image\nb,text\nc,film\n"])
def test_a_cell_that_equals_a_mistaken_column_is_not_taken_for_the_header(write, rows):
    with pytest.raises(click.UsageError, match=r"no column 'text'.*'key', 'kind'"):
        read(write("a.csv", "key,kind\n" + rows), column=("text",))


@pytest.mark.parametrize("above", ["Trees, March\n", "Date,2020\nRows,1\n", "By,Ada\nFor,Bo\n\n"])
def test_a_named_column_finds_the_header_under_rows_as_wide_as_it(write, above):
    assert read(write("a.csv", above + "id,text\n1,oak\n"), column=("text",)) == {"1": "oak"}
