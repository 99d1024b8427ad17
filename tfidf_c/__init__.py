"""Exact, fast TF-IDF and BM25: vectorise, search, de-duplicate, match and summarise text."""

from importlib import import_module
from typing import TYPE_CHECKING

# Each name is imported when first used, so the command line starts without NumPy or SciPy.
_EXPORTS = {
    "_analysis": "Analyzer",
    "_textbook.steps": (
        "compute_bm25 compute_idf compute_tf compute_tfidf cosine_sim print_matrix tokenize"
    ),
    "_base.errors": "FormatError NotFittedError",
    "_extract": "Keyword Passage Sentence keywords passages summarize top_terms",
    "_join": "Groups groups iter_pairs match neighbors pairs",
    "_link": "link resolve",
    "_matches": "Matches",
    "_textbook.report": "report",
    "_search": "Document Explanation Hit Index Query Snippet TermShare",
    "_base.threads": "get_threads set_threads",
    "_vectorize": "SparseEncoder SparseVector Vectorizer distance similarity",
    "_textbook.verify": "verify",
    "_weighting": "BM25 TfIdf",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if TYPE_CHECKING:
    from tfidf_c._analysis import Analyzer as Analyzer
    from tfidf_c._base.errors import FormatError as FormatError
    from tfidf_c._base.errors import NotFittedError as NotFittedError
    from tfidf_c._base.threads import get_threads as get_threads
    from tfidf_c._base.threads import set_threads as set_threads
    from tfidf_c._extract import Keyword as Keyword
    from tfidf_c._extract import Passage as Passage
    from tfidf_c._extract import Sentence as Sentence
    from tfidf_c._extract import keywords as keywords
    from tfidf_c._extract import passages as passages
    from tfidf_c._extract import summarize as summarize
    from tfidf_c._extract import top_terms as top_terms
    from tfidf_c._join import Groups as Groups
    from tfidf_c._join import groups as groups
    from tfidf_c._join import iter_pairs as iter_pairs
    from tfidf_c._join import match as match
    from tfidf_c._join import neighbors as neighbors
    from tfidf_c._join import pairs as pairs
    from tfidf_c._link import link as link
    from tfidf_c._link import resolve as resolve
    from tfidf_c._matches import Matches as Matches
    from tfidf_c._search import Document as Document
    from tfidf_c._search import Explanation as Explanation
    from tfidf_c._search import Hit as Hit
    from tfidf_c._search import Index as Index
    from tfidf_c._search import Query as Query
    from tfidf_c._search import Snippet as Snippet
    from tfidf_c._search import TermShare as TermShare
    from tfidf_c._textbook.report import report as report
    from tfidf_c._textbook.steps import compute_bm25 as compute_bm25
    from tfidf_c._textbook.steps import compute_idf as compute_idf
    from tfidf_c._textbook.steps import compute_tf as compute_tf
    from tfidf_c._textbook.steps import compute_tfidf as compute_tfidf
    from tfidf_c._textbook.steps import cosine_sim as cosine_sim
    from tfidf_c._textbook.steps import print_matrix as print_matrix
    from tfidf_c._textbook.steps import tokenize as tokenize
    from tfidf_c._textbook.verify import verify as verify
    from tfidf_c._vectorize import SparseEncoder as SparseEncoder
    from tfidf_c._vectorize import SparseVector as SparseVector
    from tfidf_c._vectorize import Vectorizer as Vectorizer
    from tfidf_c._vectorize import distance as distance
    from tfidf_c._vectorize import similarity as similarity
    from tfidf_c._weighting import BM25 as BM25
    from tfidf_c._weighting import TfIdf as TfIdf
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name in ("dask", "haystack", "langchain", "llama_index", "reference", "sklearn"):
            return import_module(f"tfidf_c.{name}")
        if name == "__version__":
            return import_module("importlib.metadata").version("tfidf-c")
        if name not in _HOMES:
            raise AttributeError(f"module 'tfidf_c' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"tfidf_c.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
