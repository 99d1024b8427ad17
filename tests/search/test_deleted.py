"""What deleted documents leave in a file: little room, and after ``compact`` no trace."""

import random

import pytest
import zstandard

from tfidf_c import Analyzer, Index
from tfidf_c._search import snapshot_of

ENGLISH = Analyzer(stop_words="english", stemmer="english")


def found(index, query):
    return [hit.id for hit in index.search(query, 1000)]


def test_the_file_stays_within_about_twice_its_live_size(path, zipf_texts, tmp_path):
    index, texts = Index.open(path, store_text=True), zipf_texts(4000)
    index.add(texts)
    index.save(tmp_path / "live")
    for first in range(0, 4000, 100):
        index.add(texts[first : first + 100], range(first, first + 100))
        assert path.stat().st_size < 2.2 * (tmp_path / "live").stat().st_size + 2**17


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


@pytest.mark.parametrize("cache_mb", [0, 128])
def test_the_documents_around_deleted_ones_come_back_whole(path, zipf_texts, cache_mb):
    texts = zipf_texts(3000)
    texts[700:703] = "", noise(20_000), ""
    kept = {f"id{n}": (f"id{n}", text, {"url": f"/{n}"}) for n, text in enumerate(texts)}
    index = Index.open(path, store_text=True, cache_mb=cache_mb)
    index.add(texts, list(kept), [record for *_, record in kept.values()])
    for gone in ([0, 63, 64, 2999], [702, *range(1000, 1200)]):
        index.delete([kept.pop(f"id{n}")[0] for n in gone])
        index.compact()
        assert list(map(index.get, index.ids())) == list(kept.values())
        assert index.search_many(["w1"], 999).right.tolist() == [
            hit.id for hit in index.search("w1", 999)
        ]
