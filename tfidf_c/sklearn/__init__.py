"""scikit-learn's text classes, with the same parameters and results, on the C core."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError('tfidf_c.sklearn needs scikit-learn: pip install "tfidf-c[sklearn]"')

from sklearn.feature_extraction.text import (
    ENGLISH_STOP_WORDS,
    strip_accents_ascii,
    strip_accents_unicode,
    strip_tags,
)

from tfidf_c.sklearn._count import CountVectorizer
from tfidf_c.sklearn._hashing import HashingVectorizer
from tfidf_c.sklearn._swapping import from_sklearn, patch, to_sklearn, unpatch
from tfidf_c.sklearn._tfidf import TfidfVectorizer
from tfidf_c.sklearn._transformer import TfidfTransformer

__all__ = [
    "ENGLISH_STOP_WORDS",
    "CountVectorizer",
    "HashingVectorizer",
    "TfidfTransformer",
    "TfidfVectorizer",
    "from_sklearn",
    "patch",
    "strip_accents_ascii",
    "strip_accents_unicode",
    "strip_tags",
    "to_sklearn",
    "unpatch",
]

# Pickles name these classes by their public home, so the modules behind it are free to move.
for _class in (CountVectorizer, HashingVectorizer, TfidfTransformer, TfidfVectorizer):
    _class.__module__ = __name__
