import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from tfidf_c._cli import cli

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def samples(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def write():
    def write(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def run():
    """Run a command in this process, and check its exit status."""

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(cli, arguments, input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def rows(run):
    """The results of a command, from its CSV."""
    return lambda *arguments, **options: list(
        csv.DictReader(io.StringIO(run(*arguments, **options).stdout))
    )


@pytest.fixture
def records(run):
    """The results of a command, from its JSON."""
    return lambda *arguments: json.loads(run(*arguments, "--format", "json").stdout)


@pytest.fixture
def pdf(write):
    """Write a PDF with a line of text on each page. Readers rebuild its table of objects."""

    def pdf(name, *pages):
        font = "/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >>"
        kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
        objects = ["<</Type /Catalog /Pages 2 0 R>>", f"<</Kids [{kids}] /Count {len(pages)}>>"]
        for text in pages:
            drawn = f"BT /F 9 Tf 9 700 Td ({text}) Tj ET"
            objects += [
                f"<</Type /Page /Parent 2 0 R {font} /Contents {len(objects) + 2} 0 R>>",
                f"<</Length {len(drawn)}>> stream\n{drawn}\nendstream",
            ]
        body = "".join(f"{n} 0 obj {it} endobj\n" for n, it in enumerate(objects, 1))
        return write(name, f"%PDF-1.4\n{body}trailer <</Root 1 0 R>>\n%%EOF\n")

    return pdf


@pytest.fixture
def notes(run, write):
    """Index a folder of two notes, and give what a.index then holds."""
    write("notes/a.md", "oak")
    write("notes/b.md", "elm")
    run("index", "a.index", "notes")
    return {"notes/a.md": "oak", "notes/b.md": "elm"}
