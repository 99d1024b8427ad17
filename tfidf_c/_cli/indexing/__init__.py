"""What the commands keep in an index. ``entries`` makes its entries of documents, and ``sources``
knows which file each came from. ``plan`` and ``updating`` bring it up to date with its inputs.
``filters`` reads --where."""
