"""A damaged file gives the right answer or FormatError, even if it is open at the time."""

import os
import random

import pytest

from tests.durability.sample import answers, answers_of, filled
from tfidf_c import FormatError, Index


def refused(expected, ask, *arguments):
    try:
        assert ask(*arguments) == expected
    except FormatError:
        return True
    return False


@pytest.mark.parametrize(("more", "step"), [(0, 3), (3000, 997)], ids=["small", "many pages"])
def test_a_flipped_byte_anywhere_gives_the_right_answer_or_an_error(more, step, tmp_path):
    path, draw = tmp_path / "index", random.Random(0)
    with filled(path, more) as index:
        expected = answers(index)
    whole, refusals = path.read_bytes(), 0
    with path.open("r+b", buffering=0) as file:
        for at in [*range(128), *range(128, len(whole), step)]:
            os.pwrite(file.fileno(), bytes([whole[at] ^ draw.randrange(1, 256)]), at)
            refusals += refused(expected, answers_of, path)
            if at % 5 == 0:
                refused(expected, lambda: answers(Index.load(path)))
            os.pwrite(file.fileno(), whole[at : at + 1], at)
    assert refusals > 50


@pytest.mark.parametrize("warm", [False, True])
def test_truncating_an_open_file_gives_the_right_answer_or_an_error(warm, tmp_path):
    path = tmp_path / "index"
    with filled(path, 3000) as index:
        expected = answers(index)
    whole = path.read_bytes()
    for size in [0, 8, 50, 100, *range(200, len(whole), len(whole) // 12), len(whole) - 1]:
        path.write_bytes(whole)
        with Index.open(path) as index:
            if warm:
                answers(index)
            os.truncate(path, size)
            assert refused(expected, answers, index) or warm or size > len(whole) // 2
        assert refused(expected, answers_of, path)


def test_a_write_does_not_build_on_a_truncated_file(tmp_path):
    with filled(tmp_path / "index", 100) as index:
        os.truncate(tmp_path / "index", 500)
        with pytest.raises(FormatError):
            index.add(["More"], ["more"])


def test_an_open_file_that_is_overwritten_does_not_step_back_or_mix(tmp_path):
    path = tmp_path / "index"
    with filled(tmp_path / "other", 2000):
        other = (tmp_path / "other").read_bytes()
    with filled(path, 3000) as index:
        older = path.read_bytes()
        index.add(["Newer pumps"], ["newer"])
        expected, newest = answers(index), path.read_bytes()
    for data in (older, other, bytes(len(newest))):
        path.write_bytes(newest)
        with Index.open(path) as index:
            len(index)
            path.write_bytes(data)
            assert refused(expected, answers, index)


def test_bytes_after_the_last_commit_are_ignored(tmp_path):
    path = tmp_path / "index"
    with filled(path) as index:
        expected = answers(index)
    path.write_bytes(path.read_bytes() * 2)
    assert answers_of(path) == answers(Index.load(path)) == expected
