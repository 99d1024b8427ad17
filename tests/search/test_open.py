"""An index on disk: options, handles, transactions, memory and traces."""

import copy
import multiprocessing
import os
import pickle
import random
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import zstandard

from tfidf_c import BM25, Analyzer, FormatError, Index, Query, TfIdf
from tfidf_c._base import container
from tfidf_c._search import changes, shard_of, snapshot_of
from tfidf_c._search.segments import building, merging
from tfidf_c._search.store import blobs, cache

FIRST_RELEASE = Path(__file__).parent.parent / "fixtures" / "0.1.0"
ENGLISH = Analyzer(stop_words="english", stemmer="english")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "index"


def found(index, query):
    return [hit.id for hit in index.search(query, 1000)]


def test_options_come_from_the_file_and_others_are_refused(path):
    options = {"weighting": TfIdf(), "store_text": True, "positions": False, "fields": {"a": 2}}
    Index.open(path, ENGLISH, **options).close()
    index = Index.open(path, store_text=True)
    assert {name: getattr(index, name) for name in options} == options
    assert index.analyzer == ENGLISH
    others = {"weighting": BM25(), "store_text": False, "positions": True, "fields": {"a": 1}}
    for name, value in (others | {"analyzer": Analyzer()}).items():
        with pytest.raises(ValueError, match=f"was made with {name}="):
            Index.open(path, **{name: value})


def test_a_readonly_index_is_neither_made_nor_changed(path):
    with pytest.raises(FileNotFoundError):
        Index.open(path, readonly=True)
    Index.open(path, mode=0o600).add(["tea"])
    assert path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(PermissionError, match="readonly"):
        Index.open(path, readonly=True).add(["jam"])


@pytest.mark.parametrize("contents", [b"", b"a shopping list\n" * 20])
def test_another_kind_of_file_is_refused_and_left_alone(path, contents):
    path.write_bytes(contents)
    with pytest.raises(FormatError, match=r"index: the file (was not saved by|is empty)"):
        Index.open(path)
    assert path.read_bytes() == contents


def test_a_hit_outlives_its_document_its_file_and_its_index(path, monkeypatch):
    monkeypatch.setattr(blobs, "SMALL_BLOB", 0)
    descriptors = len(os.listdir("/dev/fd"))
    with Index.open(path, store_text=True) as index:
        index.add(["plum jam"], ["jam"], [{"n": 1}])
        [hit] = index.search("plum")
        index.add(["rye"], ["jam"])
        index.compact()
    path.unlink()
    assert (hit.id, hit.text, hit.metadata) == ("jam", "plum jam", {"n": 1})
    with pytest.raises(ValueError, match="closed"):
        index.search("plum")
    del hit
    assert len(os.listdir("/dev/fd")) == descriptors


def test_an_index_that_dies_in_a_reference_cycle_does_not_crash(path):
    program = """
import gc, sys
from tfidf_c import Index
Index.open(sys.argv[1], store_text=True).add(["plum jam"], ["jam"], [{"n": 1}])
for opener in (Index.load, Index.open):
    cycle = [index := opener(sys.argv[1]), *index.search("plum", where={"n": 1})[0]]
    cycle.append(cycle)
    del index, cycle
    gc.collect()
"""
    ended = subprocess.run([sys.executable, "-c", program, path], capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_a_handle_follows_a_save_of_another_index(path):
    index, other = Index.open(path), Index(ENGLISH)
    index.add(["pumps"])
    other.add(["running"], ["run"])
    other.save(path)
    assert (index.analyzer, found(index, "runs")) == (ENGLISH, ["run"])


def test_an_older_copy_written_over_an_open_file_is_damage(path):
    index = Index.open(path)
    index.add(["tea"])
    older = path.read_bytes()
    index.add(["jam"])
    path.write_bytes(older)
    with pytest.raises(FormatError, match="overwritten"):
        len(index)


def test_saving_over_a_file_that_has_changed_since_it_was_loaded_is_refused(path, tmp_path):
    Index().save(path)
    first, second = Index.load(path), Index.load(path)
    for text in ("tea", "jam"):
        first.add([text])
        first.save(path)
    with pytest.raises(ValueError, match=r"Index\.open"):
        second.save(path)
    second.save(tmp_path / "elsewhere")
    assert len(Index.load(path)) == 2


def add_one_at_a_time(index, name):
    for number in range(100):
        index.add([f"{name} {number}"])


def test_two_processes_that_add_one_at_a_time_lose_nothing(path):
    index, context = Index.open(path), multiprocessing.get_context("fork")
    writers = [context.Process(target=add_one_at_a_time, args=(index, name)) for name in "ab"]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert index.ids() == list(range(200))
    assert len(found(index, "a")) == len(found(index, "b")) == 100


def test_a_copy_or_pickle_of_an_open_index_is_another_handle_on_its_file(path):
    index = Index.open(path)
    copy.copy(index).add(["tea"])
    pickle.loads(pickle.dumps(index)).add(["jam"])
    assert len(index) == 2


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_transaction_is_unseen_by_other_threads_and_survives_a_failed_step(path, on_disk):
    index, seen = Index.open(path) if on_disk else Index(), []
    with index.transaction():
        index.add(["tea"])
        with pytest.raises(ZeroDivisionError), index.transaction():
            index.add(["jam"])
            index.add(str(1 / n) for n in (1, 0))
        reader = threading.Thread(target=lambda: seen.append(len(index)))
        reader.start()
        reader.join()
    assert (seen, index.ids()) == ([0], [0])


def test_closing_inside_a_transaction_does_not_report_its_commit_as_failed(path):
    index = Index.open(os.fsencode(path))
    with index.transaction():
        index.add(["tea"])
        index.close()
    assert Index.open(path).ids() == [0]


def test_a_hit_of_a_large_transaction_that_failed_says_so(path, monkeypatch):
    monkeypatch.setattr(changes, "_IN_MEMORY", 0)
    index = Index.open(path, store_text=True)
    with pytest.raises(ZeroDivisionError), index.transaction():
        index.add(["tea"])
        [hit] = index.search("tea")
        raise ZeroDivisionError
    with pytest.raises(ValueError, match="transaction that failed"):
        tuple(hit)


def test_a_second_handle_does_not_wait_for_its_own_threads_transaction(path):
    with Index.open(path).transaction(), pytest.raises(RuntimeError, match="wait for itself"):
        Index.open(path).add(["tea"])


def test_a_writer_does_not_commit_to_a_file_that_has_been_removed(path):
    index = Index.open(path)
    with pytest.raises(FileNotFoundError), index.transaction():
        index.add(["tea"])
        path.unlink()
    assert not path.exists()


@pytest.fixture
def many_segments(monkeypatch):
    monkeypatch.setattr(building, "LARGEST_TASK", 1)
    monkeypatch.setattr(building, "_RUN_OCCURRENCES", 1000)
    monkeypatch.setattr(building, "LARGEST_SEGMENT", 100_000)
    monkeypatch.setattr(merging, "LARGEST_SEGMENT", 100_000)
    monkeypatch.setattr(merging, "_RANGE_BYTES", 3000)


@pytest.mark.parametrize("id_of", [lambda n: n * 7919 % 20011 - 2**63, "id {}".format, None])
def test_a_stream_of_many_segments_equals_one_list(path, zipf_texts, request, id_of, set_threads):
    texts = zipf_texts(9000, vocabulary=5000)
    ids = id_of and list(map(id_of, range(len(texts))))
    records = [{"n": n % 7} for n in range(len(texts))]
    whole = Index(store_text=True)
    added = whole.add(texts, ids, records)
    request.getfixturevalue("many_segments")
    set_threads(1)
    streamed = Index.open(path, store_text=True, cache_mb=0.1)
    assert streamed.add(iter(texts), ids and iter(ids), iter(records)) == added
    assert len(snapshot_of(streamed).segments) > 2
    assert streamed.delete(added[::3]) == whole.delete(added[::3])
    for _ in range(2):
        for query in ("w1 w2 w77", Query('"w1 w2"'), Query("w12*")):
            assert streamed.search(query, 50, where={"n": 3}) == whole.search(
                query, 50, where={"n": 3}
            )
        assert streamed.similar(added[-1]) == whole.similar(added[-1])
        streamed.compact()


@pytest.mark.parametrize(
    ("ids", "message"),
    [([*range(8999), 5], "id 5 is given twice"), (range(8999), "for 8,999"), (range(9001), "more")],
)
def test_a_stream_that_fails_at_its_end_adds_nothing(
    path, zipf_texts, many_segments, set_threads, ids, message
):
    set_threads(1)
    index = Index.open(path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        index.add(iter(zipf_texts(9000)), iter(ids))
    assert (len(index), path.read_bytes()) == (0, before)


def test_the_file_stays_within_about_twice_its_live_size(path, zipf_texts, tmp_path):
    index, texts = Index.open(path, store_text=True), zipf_texts(4000)
    index.add(texts)
    index.save(tmp_path / "live")
    for first in range(0, 4000, 100):
        index.add(texts[first : first + 100], range(first, first + 100))
        assert path.stat().st_size < 2.2 * (tmp_path / "live").stat().st_size + 2**17


def test_the_cache_stays_within_its_limit(path, zipf_texts):
    index = Index.open(path, store_text=True, cache_mb=0.25)
    texts = zipf_texts(5000, vocabulary=5000)
    index.add(texts)
    snapshot, seen = snapshot_of(index), set()
    for text in texts[:500]:
        seen.update(hit.text for hit in index.search(text))
        assert snapshot.cache.postings().size[0] <= 2**18
        assert sum(map(sys.getsizeof, snapshot.segments[0].texts.values())) <= 2**18 / 6
    assert sum(map(sys.getsizeof, seen)) > 2**18


def test_a_batch_of_queries_starts_a_new_cache_whenever_one_is_full(path, zipf_texts, monkeypatch):
    index, texts = Index.open(path, cache_mb=0.02), zipf_texts(2000, longest=4, vocabulary=5000)
    index.add(texts)
    made, make = [], cache.PostingsCache
    monkeypatch.setattr(cache, "PostingsCache", lambda limit: made.append(make(limit)) or made[-1])
    hits = list(index.search_many(texts[:250], 3))
    assert len(made) > 2
    assert max(each.size[0] for each in made) < 0.04 * 2**20
    assert hits == list(Index.load(path).search_many(texts[:250], 3))


def everything_in(data):
    """Return a file's bytes, and those of every compressed frame in it."""
    pieces = [b"\x28\xb5\x2f\xfd" + each for each in data.split(b"\x28\xb5\x2f\xfd")[1:]]
    return data + b"".join(
        zstandard.ZstdDecompressor().decompressobj().decompress(p) for p in pieces
    )


@pytest.mark.parametrize("store_text", [False, True])
@pytest.mark.parametrize("ngrams", [(1, 1), (2, 2)])
def test_compacting_leaves_no_trace_even_after_a_merge(path, store_text, ngrams):
    index = Index.open(path, ENGLISH.replace(ngrams=ngrams), store_text=store_text)
    index.add(["zebras connectedness", "connect pumps"], ["xid", "kept"], [{"yak": "quagga"}, {}])
    secrets = [b"zebra", b"xid", b"yak", b"quagga", *[b"edness"] * store_text]
    assert all(secret in everything_in(path.read_bytes()) for secret in secrets)
    index.delete(["xid"])
    index.add(["more pumps"] * 3, list("abc"))
    assert len(snapshot_of(index).segments) == 1
    index.compact()
    assert not any(secret in everything_in(path.read_bytes()) for secret in secrets)
    assert found(index, "connects pump")[0] == "kept"


@pytest.mark.parametrize("store_text", [False, True])
def test_saved_stems_win_over_another_version_of_the_stemmer(path, store_text):
    with Index.open(path, ENGLISH, store_text=store_text) as index:
        index.add(["the university added an organization", "gone"])
    program = """
import sys, Stemmer
class Other:
    def __init__(self, *arguments): pass
    def stemWords(self, words): return [word[:2] for word in words]
    def stemWord(self, word): return word[:2]
Stemmer.Stemmer = Other
from tfidf_c import Index, Query
index = Index.open(sys.argv[1])
assert index.analyzer("university") == ["un"]
index.add(["university town"])
index.delete([1])
for _ in range(2):
    for word, ids in {"university": [2, 0], "added": [0], "organization": [0]}.items():
        assert [hit.id for hit in index.search(word)] == ids, word
    assert index.search(Query('"university added"'))[0].id == 0
    index.compact()
"""
    subprocess.run([sys.executable, "-c", program, path], check=True)


def test_opening_format_1_changes_nothing_and_the_first_write_migrates_it(path):
    shutil.copy(FIRST_RELEASE / "default-index.tfidf", path)
    before, index = path.read_bytes(), Index.open(path)
    ids = index.ids()
    with index.transaction():
        index.delete([])
    assert path.read_bytes() == before
    index.delete(ids[:1])
    assert path.read_bytes()[8] == 2
    assert Index.load(path).ids() == ids[1:]


def test_format_1_without_texts_keeps_its_stems_apart_from_words(path):
    arrays = {
        "terms": np.frombuffer(b"accidaccident", np.uint8),
        "terms_offsets": np.array([0, 5, 13], np.uint64),
        "starts": np.array([0, 1, 2], np.uint64),
        "rows": np.array([0, 1], np.uint32),
        "counts": np.ones(2, np.uint8),
        "large_counts": np.empty(0, np.uint32),
        "sizes": np.ones(4, np.uint32),
        "numbers": np.arange(2),
    }
    settings = snapshot_of(Index(ENGLISH)).settings.to_json() | {"next_id": 2}
    container.save(path, container.Contents("Index", settings, arrays))
    index = Index.load(path)
    for each in (index, shard_of(index, corpus=snapshot_of(index).vocabulary())):
        assert (found(each, "accident"), found(each, "accidental")) == ([0], [1])
        assert found(each, Query("acci*")) == [0, 1]


def noise(size, seed=0, letters="0123456789abcdef"):
    return "".join(random.Random(seed).choices(letters, k=size))


# The text, id and metadata of a document that is large in just one way.
LARGE = {
    "words": lambda size, n: (noise(size, n, "abcde "), f"x{n}", {}),
    "one long word": lambda size, n: (noise(size, n), f"x{n}", {}),
    "a text of no words": lambda size, n: (noise(size, n, "!#$%&()*+,-./:;<"), f"x{n}", {}),
    "id": lambda size, n: ("tea", noise(size, n), {}),
    "value": lambda size, n: ("tea", f"x{n}", {"shared": noise(size, n)}),
    "nested value": lambda size, n: ("tea", f"x{n}", {"own": {"in": [noise(size, n)]}}),
    "list": lambda size, n: ("tea", f"x{n}", {"own": list(map(ord, noise(size, n)))}),
    "field name": lambda size, n: ("tea", f"x{n}", {noise(size, n): 1}),
    "many fields": lambda size, n: ("tea", f"x{n}", {f"{n} {m}": m for m in range(size // 100)}),
}


@pytest.mark.parametrize("count", [1, 200], ids=["one huge", "a tenth large"])
@pytest.mark.parametrize("kind", LARGE)
def test_deleting_large_documents_among_small_ones_gives_their_room_back(path, kind, count):
    documents = [("tea", str(n), {"shared": "long, but stored once " * 50}) for n in range(2000)]
    large = [LARGE[kind](600_000 // count, n) for n in range(count)]
    documents[5 :: 2000 // count] = large
    Index.open(path, store_text=kind != "one long word").add(*zip(*documents, strict=True))
    assert path.stat().st_size > 2**18
    for first in range(0, count, 20):
        Index.open(path).delete([id for _, id, _ in large[first : first + 20]])
    Index.open(path).save(path.with_name("live"))
    assert path.stat().st_size < 2.2 * path.with_name("live").stat().st_size + 2**16 + 2**14


PAGES = {"title": ["Pump", None, "Valve valve"], "body": ["a valve", "pump pump", "of a pump"]}
RECORDS = [dict(zip(PAGES, values, strict=True)) for values in zip(*PAGES.values(), strict=True)]


@pytest.mark.parametrize("positions", [True, False])
@pytest.mark.parametrize(
    "table", [lambda _: iter(RECORDS), dict, pd.DataFrame, pl.DataFrame, pa.table]
)
@pytest.mark.parametrize("weighting", [BM25(), TfIdf(tf="augmented")])
def test_fields_score_as_if_each_were_written_so_many_times(weighting, table, positions):
    fielded = Index(ENGLISH, weighting, positions=positions, fields={"title": 3, "body": 1})
    fielded.add(table(PAGES))
    repeated = Index(ENGLISH, weighting)
    repeated.add(f"{each['title'] or ''} " * 3 + each["body"] for each in RECORDS)
    assert fielded.search("pump valves") == repeated.search("pump valves")
    assert fielded.similar(0) == repeated.similar(0)


def test_a_text_with_fields_comes_back_as_a_new_dict():
    index = Index(store_text=True, fields={"title": 3, "body": 1})
    index.add([*RECORDS, {"body": "tea", "other": 5}])
    index.get(0).text.clear()
    assert [index.get(id).text for id in (0, 3)] == [RECORDS[0], {"title": "", "body": "tea"}]


@pytest.mark.parametrize(
    ("texts", "error", "message"),
    [
        (["pump"], TypeError, "row 0 is of type str, not a dict"),
        ({"title": "pump", "body": ""}, TypeError, "a table, or a list of dicts"),
        ([{"title": "a"}, {"Title": "pump"}], ValueError, "row 1 has none of the fields"),
        ([{"title": "a"}, {"title": 5}], TypeError, "row 1 is of type int"),
        (pd.DataFrame({"title": ["a"]}), ValueError, "no column 'body'"),
    ],
)
def test_texts_that_do_not_fit_the_fields_are_refused(texts, error, message):
    with pytest.raises(error, match=message):
        Index(fields={"title": 3, "body": 1}).add(texts)
