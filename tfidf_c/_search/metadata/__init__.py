"""Documents' metadata: stored as typed columns, and filtered by ``where``."""

from tfidf_c._search.metadata.columns import SegmentMetadata
from tfidf_c._search.metadata.filters import Filter, checked_where
from tfidf_c._search.metadata.grouping import distinct_hits, merged_facets
from tfidf_c._search.metadata.values import new_metadata
from tfidf_c._search.metadata.writing import MetadataWriter

__all__ = [
    "Filter",
    "MetadataWriter",
    "SegmentMetadata",
    "checked_where",
    "distinct_hits",
    "merged_facets",
    "new_metadata",
]
