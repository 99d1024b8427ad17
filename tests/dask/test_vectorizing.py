import pickle
import subprocess
import sys
import tempfile
from types import SimpleNamespace

import dask
import dask.bag
import pytest
from scipy.sparse import csr_matrix

import tfidf_c
from tests.corpus import same_bits
from tests.dask.partitioning import split
from tfidf_c import BM25, Analyzer, NotFittedError, TfIdf, Vectorizer
from tfidf_c.dask import ShardedIndex, _wrapping, fit, pairs, transform

OPTIONS = {
    "defaults": {},
    "pruned": {"analyzer": Analyzer(ngrams=(1, 2)), "min_df": 2, "max_df": 0.5, "max_features": 90},
    "given": {"vocabulary": ["茶", "été0", "absent", "cat0"], "weighting": BM25(), "dtype": "f4"},
}


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
def test_the_model_and_matrix_are_one_machines(spread, texts, options):
    alone = Vectorizer(**options)
    expected = alone.fit_transform(texts)
    fitted = fit(Vectorizer(**options), spread(texts))
    assert list(fitted.vocabulary_.items()) == list(alone.vocabulary_.items())
    assert fitted.idf_.tobytes() == alone.idf_.tobytes()
    assert same_bits(transform(fitted, spread(texts)).compute(), expected)


def test_transform_is_lazy_and_has_a_csr_block_for_each_partition(scheduler, texts):
    vectorizer = Vectorizer(weighting=TfIdf(idf="plain")).fit(texts)
    transform(vectorizer, split(texts, [5], "bag").map(lambda text: 1 / 0))
    array = transform(vectorizer, split(texts, [5, 5], "bag"))
    assert [type(block) for block in dask.compute(*array.to_delayed().ravel())] == [csr_matrix] * 3
    assert array.compute_chunk_sizes().chunks == ((5, 0, 225), (len(vectorizer.idf_),))
    assert same_bits(array[7:20].compute(), vectorizer.transform(texts[7:20]))


@pytest.mark.parametrize("options", [{}, {"vocabulary": ["茶", "cat0"]}])
def test_a_fit_from_the_cluster_can_be_pickled_and_continued(on_cluster, texts, options):
    fitted = fit(Vectorizer(**options), split(texts[:100], [40], "bag"))
    expected = Vectorizer(**options).fit_transform(texts)
    for vectorizer in pickle.loads(pickle.dumps(fitted)), fitted:
        assert same_bits(vectorizer.partial_fit(texts[100:]).transform(texts), expected)


def test_a_fit_saves_the_stems_that_one_machines_does(scheduler, tmp_path):
    texts = ["running dogs", "a dog runs", "universities", "the runner ran", "runs"]
    options = {"analyzer": Analyzer(stemmer="english"), "min_df": 2}
    fit(Vectorizer(**options), split(texts, [1, 3], "bag")).save(tmp_path / "spread")
    Vectorizer(**options).fit(texts).save(tmp_path / "alone")
    saved = (tmp_path / "spread").read_bytes()
    assert saved == (tmp_path / "alone").read_bytes()
    assert (b"running" in saved, b"universities" in saved) == (True, False)


def test_a_pruned_fit_cannot_be_continued(texts):
    with pytest.raises(ValueError, match="pruned"):
        fit(Vectorizer(min_df=2), split(texts, [40], "bag")).partial_fit(texts)


def test_a_tokenizer_may_be_a_lambda_and_a_partition_a_generator(on_cluster, texts):
    analyzer = Analyzer(tokens=lambda text: text.split("0"))
    bag = split(texts, [50, 100], "bag").map_partitions(lambda part: (text for text in part))
    matrix = transform(fit(Vectorizer(analyzer), bag), bag).compute()
    assert same_bits(matrix, Vectorizer(analyzer).fit_transform(texts))


def test_the_model_reaches_each_worker_once(on_cluster, tmp_path):
    class Tokenizer:
        """Notes which copy of itself is used."""

        def __call__(self, text):
            if not vars(self):
                self.note = tempfile.mkstemp(dir=tmp_path)[1]
            return text.split()

    vectorizer = Vectorizer(Analyzer(Tokenizer())).fit(["a b"])
    vars(vectorizer.analyzer.tokens).clear()
    transform(vectorizer, dask.bag.from_sequence(["a"] * 24, npartitions=24)).compute()
    assert len(list(tmp_path.iterdir())) - 1 in (1, 2)


def test_whole_statistics_never_come_to_the_client(on_cluster, texts, monkeypatch):
    received = []

    def loads(data):
        received.append(data)
        return pickle.loads(data)

    monkeypatch.setattr(_wrapping, "pickle", SimpleNamespace(loads=loads))
    bag = split([*texts, "rarity"], [100], "bag")
    fit(Vectorizer(min_df=2), bag)
    ShardedIndex.build(bag).search("cat0")
    pairs(bag, 0.9).compute()
    assert any("绿茶".encode() in data for data in received)
    assert not any(b"rarity" in data for data in received)


def test_a_task_uses_one_thread_and_leaves_the_callers_setting(set_threads):
    set_threads(4)
    analyzer = Analyzer(tokens=lambda text: [str(tfidf_c.get_threads())])
    with dask.config.set(scheduler="synchronous"):
        assert fit(Vectorizer(analyzer), split(["a"], [], "bag")).vocabulary_ == {"1": 0}
    assert tfidf_c.get_threads() == 4


def test_a_bad_row_is_named_with_its_partition_and_the_old_fit_stays(scheduler):
    vectorizer = Vectorizer().fit(["old"])
    with pytest.raises(TypeError, match="in partition 1, row 1 is of type int"):
        fit(vectorizer, split(["a", "b", "c", 7], [2], "bag"))
    assert vectorizer.vocabulary_ == {"old": 0}


def test_a_fit_that_leaves_no_term_says_why(scheduler):
    with pytest.raises(ValueError, match="remove every term of the 2 texts"):
        fit(Vectorizer(min_df=2), split(["a", "b"], [1], "bag"))


def test_wrong_arguments_are_refused_with_the_remedy():
    series = split(["a"], [], "series")
    with pytest.raises(TypeError, match="Dask Bag or Series, not list"):
        fit(Vectorizer(), ["a"])
    with pytest.raises(TypeError, match="pass one column"):
        fit(Vectorizer(), series.to_frame("text"))
    with pytest.raises(TypeError, match="vectorizer must be Vectorizer"):
        fit(series, Vectorizer())
    with pytest.raises(NotFittedError):
        transform(Vectorizer(), series)


def test_a_missing_extra_is_named_with_its_install_command():
    program = "import sys; sys.modules['dask'] = None; import tfidf_c.dask"
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert 'pip install "tfidf-c[dask]"' in ran.stderr
