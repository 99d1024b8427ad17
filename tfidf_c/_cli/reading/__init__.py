"""The one reader. ``files`` finds the inputs and ``opening`` unpacks and decodes them.
``extraction`` gives a whole file's text. ``separated``, ``records``, ``parquet`` and ``workbook``
parse tables, whose headers and columns ``grid`` and ``layout`` find. ``documents`` makes documents
of it all."""

from tfidf_c._cli.reading.documents import ID_ADVICE, InputDocuments, Inputs
from tfidf_c._cli.reading.settings import FORMATS, InputOptions

__all__ = ["FORMATS", "ID_ADVICE", "InputDocuments", "InputOptions", "Inputs"]
