"""Segments: reading one, building them from texts, and merging them."""
