"""Texts to counts, and the vocabularies that number their terms."""
