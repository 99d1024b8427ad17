"""Texts to weighted vectors: the ``Vectorizer``, the ``SparseEncoder``, and dense comparisons."""

from tfidf_c._vectorize.comparing import distance as distance
from tfidf_c._vectorize.comparing import similarity as similarity
from tfidf_c._vectorize.encoding import SparseEncoder as SparseEncoder
from tfidf_c._vectorize.encoding import SparseVector as SparseVector
from tfidf_c._vectorize.vectorizer import Vectorizer as Vectorizer
