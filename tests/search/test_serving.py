"""The example of several workers runs, and long batches of queries can be stopped."""

import re
import subprocess
import sys
from pathlib import Path

from tfidf_c import Index
from tfidf_c._search import queries


def test_the_example_of_several_workers_runs(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "serving.md").read_text("utf-8")
    [example] = re.findall(r"```py\n(.*?)```", page, re.DOTALL)
    (tmp_path / "example.py").write_text(example)
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True)
    assert len(Index.load(tmp_path / "pages.index")) == 3


def test_whole_pages_are_searched_few_enough_at_a_time_for_ctrl_c(zipf_texts, set_threads):
    index, done = Index(), []
    index.add(["w1 w2"] * 100_000)
    set_threads(1)
    pages = [" ".join(zipf_texts(200, seed)) for seed in range(8)] * 10
    index.search_many(pages, progress=lambda count, total: done.append(count))
    most = max(after - before for before, after in zip([0, *done], done, strict=False))
    assert most * min(map(len, pages)) * len(index) <= queries.TASK_WORK
