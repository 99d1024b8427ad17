"""Every kernel again, in plain Python that is written to be read. ``verify`` compares the two."""
