"""Texts to weighted vectors: the ``Vectorizer``, and dense comparisons of its rows."""

from tfidf_c._vectorize.comparing import distance as distance
from tfidf_c._vectorize.comparing import similarity as similarity
from tfidf_c._vectorize.vectorizer import Vectorizer as Vectorizer
