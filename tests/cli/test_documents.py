"""PDF, docx, HTML and gzipped files, alone and in folders."""

import gzip
import sys
from pathlib import Path

import docx
import pytest

from tfidf_c._base import threads
from tfidf_c._cli.reading import extraction, opening
from tfidf_c._cli.reading.documents import Inputs
from tfidf_c._cli.reading.settings import InputOptions


def read(*inputs, **settings):
    documents = Inputs(inputs, InputOptions(**settings)).all()
    return dict(zip(documents.ids, documents.texts, strict=True))


def test_a_pdf_s_pages_are_kept_apart(pdf):
    assert read(pdf("a.PDF", "oak", "", "elm")) == {"a.PDF": "oak\f\felm"}


def test_a_docx_gives_its_paragraphs_tables_and_footer():
    document = docx.Document()
    document.add_paragraph("o").add_run("ak").bold = True
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["elm", "fir"], strict=True):
        cell.text = text
    document.sections[0].footer.paragraphs[0].text = "yew"
    document.save("a.docx")
    assert read("a.docx")["a.docx"].split() == ["oak", "elm", "fir", "yew"]


def test_html_gives_the_words_that_a_browser_shows(write):
    page = (
        "<title>Trees</title><style>p {}</style><script>var x</script><!-- no -->"
        "<p><b>O</b>ak &amp; ash</p><p>elm<br>fir</p><table><tr><td>yew<td>box</table>"
    )
    assert (
        read(write("a.html", page))["a.html"].split() == "Trees Oak & ash elm fir yew box".split()
    )


def test_html_is_read_in_the_encoding_that_it_declares_and_none_is_guessed(write):
    assert read(write("a.htm", '<meta charset="gbk">绿茶'.encode("gbk"))) == {"a.htm": "绿茶"}
    with pytest.raises(ValueError, match="--encoding"):
        read(write("a.htm", "<p>Café".encode("cp1252")))


def test_a_man_page_loses_its_markup_and_none_of_its_lines(write):
    page = '.\\" by Ada\n.TH OAK 1\n.PP\nthe \\fBoak\\fP takes \\-x\n'
    assert read(write("oak.1", page), write("oak.txt", page)) == {
        "oak.1": "\nOAK 1\n\nthe oak takes -x\n",
        "oak.txt": page,
    }


def test_any_input_may_be_gzipped(write, pdf, rows):
    write("a.pdf.gz", gzip.compress(Path(pdf("a.pdf", "oak")).read_bytes()))
    write("b.csv.gz", gzip.compress(b"id,text\n7,elm\n"))
    write("n/c.1.gz", gzip.compress(b"fir"))
    assert read("a.pdf.gz", "b.csv.gz", "n") == {"a.pdf.gz": "oak", "7": "elm", "n/c.1.gz": "fir"}
    assert rows("dedupe", "-", input=gzip.compress(b"yew"))[0]["text"] == "yew"


def test_a_file_that_unpacks_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(opening, "MOST_UNPACKED", 1 << 20)
    document = docx.Document()
    document.add_paragraph("a" * 9_000_000)
    document.save("a.docx")
    for name in "a.docx", write("a.txt.gz", gzip.compress(b"a" * 2_000_000)):
        with pytest.raises(ValueError, match="unpacks past the limit"):
            read(name)


@pytest.mark.parametrize("pooled", [False, True])
def test_unreadable_files_in_a_folder_are_named_and_skipped(
    write, pdf, capsys, monkeypatch, pooled
):
    if pooled:
        monkeypatch.setattr(extraction, "POOLED_BYTES", 0)
        monkeypatch.setattr(extraction, "BATCH_BYTES", 100)
        monkeypatch.setattr(threads, "get_threads", lambda: 2)
    key = "A" * 32
    lock = f"/Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O ({key}) /U ({key})>> /Root"
    bad = [
        write("n/locked.pdf", Path(pdf("a.pdf", "oak")).read_text().replace("/Root", lock)),
        write("n/damaged.pdf", "%PDF-1.4 oak"),
        write("n/damaged.docx", "PK"),
        write("n/cut.txt.gz", gzip.compress(b"oak" * 99)[:-9]),
        write("n/latin.txt", b"caf\xe9"),
        pdf("n/scanned.pdf", ""),
    ]
    pdf("n/whole.pdf", "elm")
    assert read("n") == {"n/whole.pdf": "elm"}
    notes = capsys.readouterr().err
    assert "password" in notes
    for name in bad:
        assert name in notes
        with pytest.raises(ValueError, match=f"^{name}: "):
            read(name)


@pytest.mark.parametrize(
    ("module", "name"),
    [("pypdfium2", "a.pdf"), ("docx", "a.docx"), ("selectolax.lexbor", "a.html")],
)
def test_the_missing_extra_is_named(run, write, monkeypatch, module, name):
    monkeypatch.setitem(sys.modules, module, None)
    write("n/b.txt", "oak")
    for result in run("dedupe", write(f"n/{name}", "x"), status=1), run("dedupe", "n"):
        assert "[documents]" in result.stderr


@pytest.mark.parametrize(
    ("include", "exclude", "names"),
    [
        (["*.md"], [], "a.md build/c.md src/d.MD"),
        (["**/*.md"], ["build/"], "a.md src/d.MD"),
        (["src"], ["d.*"], "src/e.py"),
        ([], ["n/src/*", "*.md"], "b.py"),
    ],
)
def test_globs_choose_a_folder_s_files(write, include, exclude, names):
    for name in "a.md b.py build/c.md src/d.MD src/e.py".split():
        write(f"n/{name}", "oak")
    found = read("n", include=tuple(include), exclude=tuple(exclude))
    assert list(found) == [f"n/{name}" for name in names.split()]


def test_a_file_is_read_once_however_it_is_spelt(write):
    path = Path(write("n/a.md", "oak"))
    assert len(read("n", str(path.absolute()), "n/../n")) == 1


def test_html_that_is_nested_past_the_limit_is_refused_and_a_long_page_is_not(write):
    with pytest.raises(ValueError, match="nested more than 20,000 deep"):
        read(write("a.html", "<div>" * 100_000 + "oak"))
    assert (
        read(write("a.html", "<div><p><font>oak</div>" * 21_000))["a.html"].count("oak") == 21_000
    )


def test_a_hit_in_html_has_the_line_of_its_source(run, rows, write):
    page = (
        "<!doctype html>\n<script>\nyew\n</script><!--\nyew -->\n"
        '<p title="yew"\n>Oak &amp; <b>e</b>lm,\nand <i>yew</i> too'
    )
    run("index", "a.index", write("n/a.html", page))
    assert rows("search", "a.index", "yew")[0]["line"] == "8"
    Path("n/a.html").unlink()
    assert "line" not in rows("search", "a.index", "yew")[0]


def test_a_hit_in_a_docx_has_the_page_that_word_recorded(run, rows):
    document = docx.Document()
    document.add_paragraph("oak")
    document.save("b.docx")
    cells = document.add_table(1, 2).rows[0].cells
    for paragraph in *(cell.paragraphs[0] for cell in cells), document.add_paragraph():
        paragraph.add_run().element.append(docx.oxml.OxmlElement("w:lastRenderedPageBreak"))
    document.add_paragraph("elm")
    document.save("a.docx")
    run("index", "a.index", "a.docx", "b.docx")
    hits = rows("search", "a.index", "elm") + rows("search", "a.index", "oak")
    assert [hit["page"] for hit in hits] == ["3", "", "1"]
