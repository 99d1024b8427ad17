"""Every kernel again, in plain Python that is written to be read. ``verify`` compares the two."""

from tfidf_c.reference.analysis import analyze as analyze
from tfidf_c.reference.dense import compute_bm25 as compute_bm25
from tfidf_c.reference.dense import compute_idf as compute_idf
from tfidf_c.reference.dense import compute_tf as compute_tf
from tfidf_c.reference.dense import compute_tfidf as compute_tfidf
from tfidf_c.reference.dense import cosine_sim as cosine_sim
from tfidf_c.reference.dense import print_matrix as print_matrix
from tfidf_c.reference.dense import tokenize as tokenize
from tfidf_c.reference.joins import groups as groups
from tfidf_c.reference.joins import match as match
from tfidf_c.reference.joins import neighbors as neighbors
from tfidf_c.reference.joins import pairs as pairs
from tfidf_c.reference.joins import row_cosine as row_cosine
from tfidf_c.reference.joins import row_score as row_score
from tfidf_c.reference.metadata import facets as facets
from tfidf_c.reference.metadata import passes as passes
from tfidf_c.reference.queries import search_queries as search_queries
from tfidf_c.reference.search import search as search
from tfidf_c.reference.vectorizing import distance as distance
from tfidf_c.reference.vectorizing import sparse_documents as sparse_documents
from tfidf_c.reference.vectorizing import sparse_queries as sparse_queries
from tfidf_c.reference.vectorizing import vectorize as vectorize
