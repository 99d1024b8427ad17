"""What every save promises: who may read the file, and what a crash leaves."""

import fcntl
import os
import signal
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tfidf_c import Index
from tfidf_c._base.files import replacing, widest_modes

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act for other users")


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def save(path, content=b"new", **options):
    with replacing(path, **options) as file:
        file.write(content)


def test_a_killed_save_s_draft_is_cleared_and_a_live_one_is_not():
    program = (
        "import os; from tfidf_c._base.files import replacing\n"
        "with replacing('a') as file: os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    assert len(os.listdir()) == 1
    with replacing("b"):
        save("a")
    assert sorted(os.listdir()) == ["a", "b"]


def test_a_copy_of_a_draft_s_descriptor_does_not_keep_the_saved_file_locked():
    with replacing("a") as file:
        copy = os.dup(file.fileno())  # as a fork makes
    with open("a") as saved:
        fcntl.flock(saved, fcntl.LOCK_EX | fcntl.LOCK_NB)
    os.close(copy)


def test_the_folder_is_synced_after_the_rename(monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((os.path.isdir(fd), os.listdir())))
    save("a")
    assert synced[-1] == (True, ["a"])


def test_a_read_only_file_is_not_replaced(write):
    os.chmod(write("a", "old"), 0o444)
    with pytest.raises(PermissionError, match="read-only"):
        save("a")
    assert Path("a").read_text() == "old"


def test_a_file_keeps_its_mode_within_the_widest(write):
    os.chmod(write("a", "old"), 0o664)
    save("a")
    assert mode("a") == 0o664
    save("a", widest=0o770)
    assert mode("a") == 0o660


@as_root
def test_root_keeps_the_owner_and_the_group(write):
    os.chown(write("a", "old"), 1234, 5678)
    save("a")
    assert (os.stat("a").st_uid, os.stat("a").st_gid) == (1234, 5678)


@as_root
@pytest.mark.parametrize("command", ["index a.index b.md", "remove a.index a.md"])
def test_members_of_a_shared_index_s_group_update_it_in_turn(command, monkeypatch):
    # Everything is imported by a rehearsal, since a member may be unable to read this Python.
    program = (
        "import os, sys; from tfidf_c._cli import cli\n"
        "def run(line): cli(line.split(), standalone_mode=False)\n"
        "run('index b.index a.md'); run(sys.argv[1].replace('a.index', 'b.index'))\n"
        "run('index a.index a.md'); os.chown('a.index', 1234, 5678); os.chmod('a.index', 0o660)\n"
        "os.setgroups([5678])\n"
        "for user, line in (2345, sys.argv[1]), (1234, 'index a.index a.md b.md'):\n"
        "    os.seteuid(0); os.setegid(user); os.seteuid(user); run(line)"
    )
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        monkeypatch.chdir(folder)
        for name in "a.md", "b.md":
            Path(name).write_text("oak")
            os.chmod(name, 0o644)
        subprocess.run([sys.executable, "-c", program, command], check=True)
        assert (os.stat("a.index").st_gid, mode("a.index")) == (5678, 0o660)
        assert len(Index.load("a.index")) == 2


@pytest.mark.parametrize("name", ["/dev/fd/{}", "link"])
def test_an_open_descriptor_is_written_where_it_stands(name):
    with open("log", "wb", buffering=0) as log:
        os.symlink(f"/dev/fd/{log.fileno()}", "link")
        log.write(b"old ")
        save(name.format(log.fileno()))
        log.write(b" last")
    assert Path("log").read_text() == "old new last"


@pytest.mark.parametrize(
    ("file", "folder", "widest"),
    [(0o644, 0o755, 0o777), (0o640, 0o755, 0o770), (0o600, 0o755, 0o700), (0o644, 0o700, 0o700)],
)
def test_the_widest_mode_follows_a_source_and_its_folder(write, file, folder, widest):
    os.chmod(write("in/a", ""), file)
    os.chmod("in", folder)
    assert list(widest_modes("out", ["in/a"])) == [widest]


@as_root
def test_another_group_s_file_is_not_shown_to_ours(write):
    os.chmod(write("a", ""), 0o640)
    os.chown("a", 0, 5678)
    assert list(widest_modes("out", ["a"])) == [0o700]


@pytest.mark.parametrize(
    "command",
    [
        "dedupe hr.csv -o new.csv",
        "dedupe hr.csv -o old.csv",
        "keywords . -o new.xlsx",
        "match old.csv hr.csv -o new.json",
        "vectorize hr.csv -o new.npz",
        "report hr.csv --plot new.svg",
    ],
)
def test_an_output_is_no_more_readable_than_its_inputs(run, write, command):
    os.chmod(write("hr.csv", "name,salary\nAda,9\n"), 0o600)
    os.chmod(write("old.csv", "name\nAda\n"), 0o644)
    run(*command.split())
    assert mode(command.split()[-1]) == 0o600


def test_output_to_dev_stdout_is_appended_to_a_log(write):
    write("a.txt", "oak")
    with open(write("log.csv", "old\n"), "a") as log:
        command = [sys.executable, "-m", "tfidf_c", "dedupe", "a.txt", "-o", "/dev/stdout"]
        subprocess.run(command, stdout=log, check=True)
    assert Path("log.csv").read_text().startswith("old\nid,text,group")


def test_sigterm_leaves_no_draft(write):
    program = (
        "import os, tfidf_c._cli as c; os.fsync = lambda _: os.kill(os.getpid(), 15); c.main()"
    )
    command = [sys.executable, "-c", program, "dedupe", write("a.txt", "oak"), "-o", "b.csv"]
    assert subprocess.run(command).returncode == 128 + signal.SIGTERM
    assert os.listdir() == ["a.txt"]
