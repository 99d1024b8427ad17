"""The command as a user runs it: its own process, with pipes or a terminal."""

import os
import pty
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

import pytest

import tfidf_c

COMMAND = Path(sys.executable).with_name("tfidf-c")

pytestmark = pytest.mark.usefixtures("samples")


def installed(*arguments, status=0):
    done = subprocess.run([COMMAND, *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def on_terminal(*command):
    ours, theirs = pty.openpty()
    environment = {
        **os.environ,
        "TERM": "xterm",
        "COLUMNS": "200",
        "PYTHONUTF8": "1",
    }
    environment.pop("NO_COLOR", None)
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(ours, 1 << 16):
                shown += more
    os.close(ours)
    return shown.decode()


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "tfidf_c", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Usage: tfidf-c" in done.stdout
    assert loaded & {"click", "numpy", "scipy", "rich"} == {"click"}


@pytest.mark.skipif(not list(distributions(name="tfidf-c")), reason="pip did not install it")
def test_version_is_the_package_s():
    assert tfidf_c.__version__ in installed("--version").stdout


def test_six_index_commands_at_once_lose_nothing(write):
    paths = [
        write(f"{n}.txt", "".join(f"w{line} file{n}\n" for line in range(3000))) for n in range(6)
    ]
    running = [subprocess.Popen([COMMAND, "index", "a.index", path, "--lines"]) for path in paths]
    assert [process.wait() for process in running] == [0] * 6
    assert len(tfidf_c.Index.load("a.index")) == 18_000


def test_a_note_in_the_place_of_the_index_is_left_untouched(write):
    write("a.md", "oak")
    write("b.md", "elm")
    before = sorted(os.listdir())
    assert "not an index" in installed("index", "a.md", "b.md", status=1).stderr
    assert (Path("a.md").read_text(), sorted(os.listdir())) == ("oak", before)


def test_sync_after_editing_and_deleting_equals_a_fresh_index(write):
    installed("index", "old.index", "notes")
    os.remove("notes/puncture.md")
    write("notes/tomatoes.md", "Water the beans.")
    write("notes/beans.md", "Water the beans.")
    installed("index", "old.index", "notes", "--sync")
    installed("index", "new.index", "notes")
    old, new = (
        installed("search", f"{name}.index", "water the 茶").stdout for name in ("old", "new")
    )
    assert old == new
    assert "beans" in old


def test_a_gbk_file_needs_its_encoding_named(write):
    write("客户.csv", "名称\n青松茶叶\n".encode("gbk"))
    assert "客户.csv: " in (error := installed("dedupe", "客户.csv", status=1).stderr)
    assert "--encoding" in error
    assert "青松茶叶" in installed("dedupe", "客户.csv", "--encoding", "gbk").stdout


def test_a_closed_pipe_ends_the_command_quietly(write):
    write("a.txt", "".join(f"line {number}\n" for number in range(30_000)))
    command = [COMMAND, "dedupe", "--lines", "a.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"id,text,group,score\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_terminal_gets_a_table_with_matches_highlighted_and_no_commands(run, write):
    run("index", "a.index", write("a.md", "plum \x1b]0;title\x07 jam"))
    shown = on_terminal(COMMAND, "search", "a.index", "jam")
    assert "plum \\x1b]0;title\\x07 \x1b[1;31mjam" in shown
    assert "\x1b" not in on_terminal(COMMAND, "search", "a.index", "jam", "--format", "csv")


def test_long_work_draws_a_bar_on_a_terminal_only():
    program = "from tfidf_c._cli import feedback, main; feedback.QUIET_SECONDS = 0; main()"
    command = [sys.executable, "-c", program, "dedupe", "pets.txt", "-o", "a.csv"]
    assert "Reading" in on_terminal(*command)
    assert b"Reading" not in subprocess.run(command, capture_output=True, check=True).stderr


def test_the_demo_runs():
    environment = {**os.environ, "PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["sh", "demo.sh"], capture_output=True, encoding="utf-8", env=environment)
    assert done.returncode == 0, done.stderr
    assert "Interpretation:" in done.stdout
