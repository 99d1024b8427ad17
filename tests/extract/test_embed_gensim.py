import numpy as np
import pytest

import tfidf_c

gensim = pytest.importorskip("gensim")

TOPICS = [["cat", "dog", "pet", "fur", "paw"], ["tax", "bank", "loan", "debt", "cash"]]


@pytest.fixture(scope="module")
def vectors():
    random = np.random.default_rng(0)
    sentences = [random.choice(topic, 6).tolist() for topic in TOPICS * 300]
    return gensim.models.Word2Vec(sentences, vector_size=16, workers=1, seed=0, sample=0).wv


@pytest.fixture(scope="module")
def vectorizer():
    return tfidf_c.Vectorizer().fit(["cat dog pet fur paw", "tax bank loan debt cash", "cat emu"])


def test_embedding_is_the_weighted_mean_of_the_known_words(vectors, vectorizer):
    idf = dict(zip(vectorizer.get_feature_names_out(), vectorizer.idf_, strict=True))
    weights = {"cat": 2 * idf["cat"], "tax": idf["tax"]}
    mean = sum(w * vectors[word].astype(float) for word, w in weights.items()) / sum(
        weights.values()
    )
    found = vectorizer.embed(["Cat cat tax emu yak", "emu yak", ""], vectors)
    assert found[0] == pytest.approx(mean, abs=1e-6)
    assert found.shape == (3, 16)
    assert not found[1:].any()


def test_keyed_vectors_and_a_mapping_agree(vectors, vectorizer):
    mapping = {word: vectors[word] for word in vectors.index_to_key}
    texts = ["cat dog", "loan fur fur"]
    assert vectorizer.embed(texts, vectors) == pytest.approx(vectorizer.embed(texts, mapping))


def test_texts_on_one_topic_are_close_without_a_shared_word(vectors, vectorizer):
    pets, more_pets, money = vectorizer.embed(["cat dog", "fur paw", "tax loan"], vectors)
    assert tfidf_c.cosine_sim(pets, more_pets) > tfidf_c.cosine_sim(pets, money) + 0.3
