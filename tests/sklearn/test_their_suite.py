"""scikit-learn's own tests of its text classes, from the installed package, on our classes."""

import pytest
from sklearn.feature_extraction import text

import tfidf_c.sklearn

with pytest.MonkeyPatch.context() as patch:
    for name in tfidf_c.sklearn.__all__:
        patch.setattr(text, name, getattr(tfidf_c.sklearn, name))
    from sklearn.feature_extraction.tests import test_text

globals().update({name: test for name, test in vars(test_text).items() if name.startswith("test_")})


@pytest.fixture
def global_random_seed():
    return 42


def test_their_tests_have_our_classes():
    assert test_text.TfidfVectorizer is tfidf_c.sklearn.TfidfVectorizer
    assert text.TfidfVectorizer is not tfidf_c.sklearn.TfidfVectorizer
