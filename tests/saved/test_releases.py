"""What each release saved opens in this one, and gives the results that it gave."""

import json
import pickle
import shutil
import sys
from pathlib import Path

import joblib
import pytest

from tests.saved import samples
from tfidf_c import BM25, Index, TfIdf, Vectorizer

FIXTURES = Path(__file__).parent.parent / "fixtures"
RELEASES = sorted(path.parent for path in FIXTURES.glob("*/results.json"))
FILES = [
    path
    for release in RELEASES
    for path in sorted(release.iterdir())
    if path.suffix in (".pickle", ".joblib", ".tfidf")
]
each_file = pytest.mark.parametrize("path", FILES, ids=lambda p: f"{p.parent.name}/{p.name}")
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)

# scikit-learn warns of any pickle that another of its versions made.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def recorded(release, name):
    return json.loads((release / "results.json").read_text("utf-8"))[name]


def opened(path):
    if path.suffix == ".tfidf":
        return (Index if path.stem.endswith("index") else Vectorizer).load(path)
    return joblib.load(path) if path.suffix == ".joblib" else pickle.loads(path.read_bytes())


@each_file
def test_a_saved_model_gives_the_results_that_it_gave(path):
    assert samples.results(path.stem, opened(path)) == recorded(path.parent, path.stem)


@each_file
def test_a_saved_model_keeps_its_meaning_when_saved_again(path, tmp_path):
    model, again = opened(path), tmp_path / path.name
    if path.suffix == ".tfidf":
        model.save(again)
    elif path.suffix == ".joblib":
        joblib.dump(model, again)
    else:
        again.write_bytes(pickle.dumps(model))
    assert samples.results(path.stem, opened(again)) == recorded(path.parent, path.stem)


@each_release
def test_a_saved_sharded_index_gives_the_results_that_it_gave(release):
    from tfidf_c.dask import ShardedIndex

    index = ShardedIndex.load(release / "sharded")
    assert samples.results("sharded-index", index) == recorded(release, "sharded-index")


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="it holds Python 3.11's bytecode")
def test_an_index_that_0_1_cloudpickled_opens_whole():
    index = opened(FIXTURES / "0.1.0-english-index.cloudpickle")
    assert samples.results("english-index", index) == recorded(RELEASES[0], "english-index")


def test_a_sharded_index_that_0_1_pickled_opens_whole(tmp_path):
    index = opened(FIXTURES / "0.1.0-sharded-index.pickle")
    index.save(tmp_path)
    for each in index, pickle.loads(pickle.dumps(index)), type(index).load(tmp_path):
        assert samples.results("sharded-index", each) == recorded(RELEASES[0], "sharded-index")


@each_release
def test_an_index_made_by_command_gives_the_results_that_it_gave(release, tmp_path):
    folder = shutil.copytree(release / "command-line", tmp_path / "moved")
    assert samples.searches_by_command(folder) == recorded(release, "command-line")


@each_release
@pytest.mark.parametrize(
    ("index", "arguments"),
    [
        ("notes.index", ["notes", "--stemmer", "english"]),
        ("notes.index", ["./notes/", "--sync"]),
        ("with-ids.index", ["with-ids.csv", "--column", "text"]),
        ("numbered.index", ["numbered.csv", "--column", "text", "--sync"]),
    ],
)
def test_an_index_made_by_command_updates_without_duplicates(release, index, arguments, tmp_path):
    folder = shutil.copytree(release / "command-line", tmp_path / "moved")
    before = Index.load(folder / index).ids()
    samples.command("index", index, *arguments, folder=folder)
    assert sorted(Index.load(folder / index).ids()) == sorted(before)


@each_release
def test_pickled_results_open(release):
    found = pickle.loads((release / "findings.pkl").read_bytes())
    assert found["document"].text == samples.TEXTS[0]
    assert found["matches"].right.tolist() == [0, 1, 2]


def test_results_that_0_1_pickled_open_whole():
    found = pickle.loads((FIXTURES / "0.1.0" / "findings.pkl").read_bytes())
    assert [(hit.id, hit.metadata["n"]) for hit in found["hits"]] == [("text 7", 7), ("text 1", 1)]
    assert found["document"].text == samples.TEXTS[0]
    why = found["explanation"]
    assert ([(term.term, term.df) for term in why.terms], why.missing) == ([("york", 2)], ["zinc"])
    assert found["snippet"].spans == [(46, 50)]
    assert found["matches"].to_pandas()["right"].tolist() == [0, 1, 2]
    assert found["groups"].label.tolist() == [0, 1, 2, 3, 4, 5, 6, 7, 0]
    assert found["keywords"][0].term == "parseHTTPResponse"
    assert found["summary"][0].text == "Pumps leak."
    assert found["weightings"] == [BM25(k1=1.2), TfIdf(tf="log")]
