"""Each test ends a worker of the tests' own cluster, whose nanny then starts another."""

import os
import signal

import dask.bag
import pytest
from pandas.testing import assert_frame_equal

import tfidf_c
from tests.corpus import same_bits
from tests.dask.partitioning import split
from tfidf_c import Analyzer, FormatError, Index, TfIdf, Vectorizer
from tfidf_c.dask import ShardedIndex, fit, pairs, transform

CUTS = [40, 80, 120, 160, 200]


def fatal_analyzer(flag, word, readings):
    """Split at spaces, and kill the worker that reads a word, once, after some readings of it."""
    client = os.getpid()

    def tokens(text):
        if word in text and os.getpid() != client:
            with flag.open("a") as tally:
                tally.write("x")
            if flag.stat().st_size == readings + 1:
                os.kill(os.getpid(), signal.SIGKILL)
        return text.split()

    return Analyzer(tokens)


def test_a_worker_killed_during_fit_changes_nothing(on_cluster, texts, tmp_path):
    texts = [*texts[:130], "fatal", *texts[130:]]
    analyzer, bag = fatal_analyzer(tmp_path / "read", "fatal", 0), split(texts, CUTS, "bag")
    fitted = fit(Vectorizer(analyzer, min_df=2), bag)
    assert (tmp_path / "read").stat().st_size > 1
    expected = Vectorizer(analyzer, min_df=2).fit_transform(texts)
    assert same_bits(transform(fitted, bag).compute(), expected)


def test_a_worker_killed_during_pairs_changes_nothing(on_cluster, texts, tmp_path):
    texts = [*texts[:130], "fatal", *texts[130:]]
    analyzer = fatal_analyzer(tmp_path / "read", "fatal", 1)  # once the counts are merged
    found = pairs(split(texts, CUTS, "bag"), 0.3, analyzer=analyzer).compute()
    assert (tmp_path / "read").stat().st_size > 2
    expected = tfidf_c.pairs(texts, 0.3, analyzer=analyzer).to_pandas()
    assert_frame_equal(found.reset_index(drop=True), expected, check_exact=True)


def test_what_a_killed_worker_held_comes_back_the_same_or_is_an_error(on_cluster, texts, tmp_path):
    index = Index(weighting=TfIdf())
    index.add(texts)
    built = ShardedIndex.build(split(texts, CUTS, "bag"), weighting=TfIdf())
    built.save(tmp_path)
    loaded = ShardedIndex.load(tmp_path)
    lazy = transform(Vectorizer().fit(texts), split(texts, CUTS, "bag"))
    assert built.search_many(texts) == index.search_many(texts)

    source, folder = tmp_path / "source", tmp_path / "folder"
    source.write_text("red pan\nblue pan\n")
    changed = ShardedIndex.build(dask.bag.read_text(source))
    changed.save(folder / "changed")
    source.write_text("blue pan\nred pan\n")
    ShardedIndex.build(split(["old"], [], "bag")).save(folder / "replaced")
    replaced = ShardedIndex.load(folder / "replaced")
    built.save(folder / "replaced")

    holders = {who for key, held in on_cluster.who_has().items() for who in held}
    for pid in on_cluster.run(os.getpid, workers=list(holders)).values():
        os.kill(pid, signal.SIGKILL)
    assert built.search_many(texts) == loaded.search_many(texts) == index.search_many(texts)
    assert same_bits(lazy.compute(), Vectorizer().fit_transform(texts))

    for call in lambda: changed.search("red"), lambda: changed.save(folder / "changed"):
        with pytest.raises(RuntimeError, match=r"partition 0 .* its source has changed"):
            call()
    assert [hit.id for hit in ShardedIndex.load(folder / "changed").search("red")] == [0]
    with pytest.raises(FormatError, match="load it again"):
        replaced.search("old")
