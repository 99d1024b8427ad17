"""Vectorising, search, similar pairs and groups on Dask, with the results of one machine."""

from importlib.util import find_spec

if not all(map(find_spec, ("dask", "pandas", "pyarrow"))):
    raise ImportError('tfidf_c.dask needs Dask and its DataFrame: pip install "tfidf-c[dask]"')

from tfidf_c.dask._index import ShardedIndex
from tfidf_c.dask._joins import groups, pairs
from tfidf_c.dask._matrix_files import load_matrix, save_matrix
from tfidf_c.dask._vectorize import fit, transform

__all__ = ["ShardedIndex", "fit", "groups", "load_matrix", "pairs", "save_matrix", "transform"]
