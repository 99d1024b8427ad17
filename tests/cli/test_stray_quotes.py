"""Two stray quotation marks are valid CSV for one cell that holds the rows between them."""

import pandas as pd
import pytest

STRAYS = [
    'id,text\nd1,oak\nd2,"elm\nd3,fir\nd4,a nail of 5"\nd5,yew\n',
    'id,text,n\nd1,oak,a\nd2,"elm,b\nd3,fir,c\nd4,nail,5"\nd5,yew,d\n',
    'text,id\noak,d1\n"elm,d2\nfir,d3\nnail",d4\nyew,d5\n',
]


@pytest.mark.parametrize("content", STRAYS)
@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_merged_rows_stop_the_command_until_it_is_told(
    run, rows, write, content, separator, ending
):
    write("a.tsv", content.replace(",", separator).replace("\n", ending))
    command = "dedupe", "a.tsv", "--column", "text"
    assert "lines 3 to 5" in run(*command, status=1).stderr
    assert [row["id"] for row in rows(*command, "--no-quoting")] == ["d1", "d2", "d3", "d4", "d5"]
    assert "quotation" not in run(*command, "--quoting").stderr


def test_merged_rows_are_found_late_in_a_file_and_with_odd_lines_among_them(run, write):
    lines = ["id\ttext", *(f"{number}\tword" for number in range(9000))]
    lines[5000:5007] = ['1\t"oak', "", "2\telm", "3", "4\tfir", "5\tash", '6\tyew"']
    write("a.tsv", "\n".join(lines))
    assert "lines 5001 to 5007" in run("dedupe", "a.tsv", status=1).stderr


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ('text\tcity\n"Oak\tHull\nElm"\tYork\n', "lines 2 to 3"),
        ('text\nAsh\n"Oak\nElm"\n', "lines 3 to 4"),
        ('id\ttext\n1\t"Dear Bo\nThanks"\n2\t"Oak\n3\tElm"\n', "lines 4 to 5"),
    ],
)
def test_rows_that_may_be_merged_get_a_note(run, write, content, place):
    assert place in run("dedupe", write("a.tsv", content), "--column", "text").stderr


@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_real_line_breaks_from_pandas_and_from_our_output_are_read_quietly(run, records, format):
    texts = ["Dear Bo\nThanks, Al", "oak\n\telm", 'a "b"\r\n\r\nc', "fir\n"]
    table = pd.DataFrame({"id": range(4), "text": texts})
    table.to_csv(f"a.{format}", sep="," if format == "csv" else "\t", index=False)
    assert "quotation" not in run("dedupe", f"a.{format}", "-o", f"b.{format}").stderr
    assert "quotation" not in run("dedupe", f"b.{format}").stderr
    assert [record["text"] for record in records("dedupe", f"b.{format}")] == texts


def after_ordinary_line_breaks(first, last, ids):
    rows = [f'"Dear Bo,\nthanks, Al",town {"ab"[n % 2]}' for n in range(100)] + ["oak,Hull"] * 900
    rows[first], rows[last] = '"oak,Hull', 'nail 5",Hull'
    lines = [f"{n},{row}" for n, row in enumerate(rows)] if ids else rows
    return "\n".join(["id,text,town" if ids else "text,town", *lines])


@pytest.mark.parametrize("ids", [True, False])
def test_many_merged_rows_are_an_error_whatever_came_before(run, write, ids):
    write("a.csv", after_ordinary_line_breaks(200, 900, ids))
    assert "lines 302 to 1002" in run("dedupe", "a.csv", "--column=text", status=1).stderr


def test_a_few_merged_rows_without_ids_are_named_whatever_came_before(run, write):
    write("a.csv", after_ordinary_line_breaks(500, 502, ids=False))
    assert "lines 602 to 604" in run("dedupe", "a.csv", "--column=text").stderr


def test_a_few_merged_rows_whose_ids_are_codes_are_an_error(run, write):
    write("a.csv", 'id,text\n9f3a1c,"oak\nb27e0d,elm\nc4d9aa,nail 5"\n')
    assert "lines 2 to 4" in run("dedupe", "a.csv", "--column=text", status=1).stderr


@pytest.mark.parametrize(("start", "status"), [("{}", 1), ("Ada", 0)])
def test_merged_rows_are_found_though_rows_leave_out_their_empty_cells(run, write, start, status):
    texts = ['"oak', *["elm" + ",x" * (n % 3) for n in range(30)], 'nail 5"']
    lines = [f"{start.format(n)},{text}" for n, text in enumerate(texts)]
    write("a.csv", "\n".join(["who,text,a,b", *lines]))
    assert "lines 2 to 33" in run("dedupe", "a.csv", "--column=text", status=status).stderr
