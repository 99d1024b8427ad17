"""Times tfidf-c beside its peers. Run ``python -m benchmarks --help``."""
