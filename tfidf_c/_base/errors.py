"""The package's own exceptions."""

from tfidf_c._base.naming import public


@public
class FormatError(ValueError):
    """A file is damaged, is not of the kind asked for, or comes from a newer version."""


@public
class NotFittedError(ValueError, AttributeError):
    """A vectorizer was used before it was fitted."""
