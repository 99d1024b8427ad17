"""Vectorising, search and similar pairs on Dask, with the results of one machine."""

from importlib.util import find_spec

if not all(map(find_spec, ("dask", "pandas", "pyarrow"))):
    raise ImportError('tfidf_c.dask needs Dask and its DataFrame: pip install "tfidf-c[dask]"')

from tfidf_c.dask._index import ShardedIndex
from tfidf_c.dask._pairs import pairs
from tfidf_c.dask._vectorize import fit, transform

__all__ = ["ShardedIndex", "fit", "pairs", "transform"]
