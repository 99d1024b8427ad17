"""Bytes on disk and in memory: checksums, compression, the header, locks and the cache."""
