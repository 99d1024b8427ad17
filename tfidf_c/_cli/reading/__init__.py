"""The one reader: ``files`` finds the inputs, ``formats`` parses tables (CSV through ``separated``
and ``quotes``), ``grid`` and ``layout`` find their headers and columns, and ``documents`` makes
documents of it all."""

from tfidf_c._cli.reading.documents import ID_ADVICE, Documents, Reader
from tfidf_c._cli.reading.settings import FORMATS, Settings

__all__ = ["FORMATS", "ID_ADVICE", "Documents", "Reader", "Settings"]
