"""The one reader. ``files`` finds the inputs and ``opening`` unpacks and decodes them.
``extraction`` gives a whole file's text. ``separated``, ``records``, ``parquet`` and ``workbook``
parse tables, whose headers and columns ``grid`` and ``layout`` find. ``documents`` makes documents
of it all."""
