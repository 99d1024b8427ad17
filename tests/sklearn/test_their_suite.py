"""scikit-learn's own tests of its text classes, from the installed package, on our classes."""

import pytest
from sklearn.feature_extraction import text

import tfidf_c.sklearn

tfidf_c.sklearn.patch()
try:
    from sklearn.feature_extraction.tests import test_text
finally:
    tfidf_c.sklearn.unpatch()

globals().update({name: test for name, test in vars(test_text).items() if name.startswith("test_")})


@pytest.fixture
def global_random_seed():
    return 42


@pytest.fixture(autouse=True, params=[False, True], ids=["imported", "patched"])
def patched(request):
    if request.param:
        tfidf_c.sklearn.patch()
    yield request.param
    tfidf_c.sklearn.unpatch()


def test_their_tests_have_our_classes(patched):
    assert test_text.TfidfVectorizer is tfidf_c.sklearn.TfidfVectorizer
    assert (text.TfidfVectorizer is tfidf_c.sklearn.TfidfVectorizer) == patched
