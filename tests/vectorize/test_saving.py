import dataclasses
import os
import pickle

import numpy as np
import pytest

from tests.corpus import same_bits
from tfidf_c import BM25, Analyzer, FormatError, Vectorizer
from tfidf_c._base import container

TEXTS = ["The cats ran", "the cat secret", "小猫 ran \ud800"]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "model.tfidf"
    Vectorizer().fit(TEXTS).save(path)
    return path


@pytest.mark.parametrize(
    "vectorizer",
    [
        Vectorizer(),
        Vectorizer(Analyzer(stop_words="english", stemmer="english"), BM25(), max_features=2),
        Vectorizer(Analyzer(tokens="whitespace"), max_df=0.5, dtype=np.float32),
        Vectorizer(vocabulary=["ran", "cat"]),
    ],
)
def test_a_saved_or_pickled_vectorizer_is_the_same(vectorizer, path):
    expected = vectorizer.fit_transform(TEXTS)
    vectorizer.save(path)
    for loaded in Vectorizer.load(path), pickle.loads(pickle.dumps(vectorizer)):
        assert loaded.get_params() == vectorizer.get_params()
        assert loaded.vocabulary_ == vectorizer.vocabulary_
        assert same_bits(loaded.transform(TEXTS), expected)


def test_a_loaded_vectorizer_goes_on_learning(path):
    loaded = Vectorizer.load(path).partial_fit(["more cats"])
    expected = Vectorizer().fit([*TEXTS, "more cats"]).transform(TEXTS)
    assert same_bits(loaded.transform(TEXTS), expected)


def test_pruned_terms_never_reach_a_file(path):
    vectorizer = Vectorizer(min_df=2).partial_fit(TEXTS)
    vectorizer.save(path)
    assert b"secret" not in path.read_bytes() + pickle.dumps(vectorizer)
    with pytest.raises(ValueError, match="pruned"):
        Vectorizer.load(path).partial_fit(TEXTS)


def test_a_function_is_pickled_but_not_saved(path):
    vectorizer, before = Vectorizer(Analyzer(tokens=str.split)).fit(TEXTS), path.read_bytes()
    assert pickle.loads(pickle.dumps(vectorizer)).explain("cat,").oov == ["cat,"]
    with pytest.raises(ValueError, match="holds no code"):
        vectorizer.save(path)
    assert path.read_bytes() == before


def test_saving_keeps_permissions_and_links_and_leaves_nothing_else(path):
    path.chmod(0o640)
    (link := path.with_name("link")).symlink_to(path)
    Vectorizer().fit(["new"]).save(link)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o640
    assert Vectorizer.load(path).vocabulary_ == {"new": 0}
    assert sorted(os.listdir(path.parent)) == ["link", "model.tfidf"]


def test_every_cut_and_every_flipped_byte_is_refused(path):
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 0x41]) + whole[at + 1 :]:
            path.write_bytes(damaged)
            with pytest.raises(FormatError, match=r"model.tfidf: .*(damaged|not saved by)"):
                Vectorizer.load(path)


def test_a_newer_or_another_kind_of_file_says_so(path, monkeypatch):
    container.save(path, container.Contents("Index", {}, {}))
    with pytest.raises(FormatError, match="saved Index, not a saved Vectorizer"):
        Vectorizer.load(path)
    with monkeypatch.context() as patch:
        patch.setattr(container, "VERSION", 99)
        Vectorizer().fit(TEXTS).save(path)
    with pytest.raises(FormatError, match="upgrade"):
        Vectorizer.load(path)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("term_offsets", lambda offsets: offsets[::-1]),
        ("term_offsets", lambda offsets: offsets * 2),
        ("terms", lambda data: np.full_like(data, 0xFF)),
        ("terms", lambda data: np.full_like(data, 97)),
        ("df", lambda df: df + 9),
        ("df", lambda df: df[1:]),
    ],
)
def test_impossible_contents_are_refused_though_the_checksum_fits(path, name, change):
    contents = container.load(path, "Vectorizer", lambda contents: contents)
    arrays = {**contents.arrays, name: change(contents.arrays[name])}
    container.save(path, dataclasses.replace(contents, arrays=arrays))
    with pytest.raises(FormatError, match="damaged"):
        Vectorizer.load(path)
