"""The package's own exceptions."""


class FormatError(ValueError):
    """A file is damaged, is not of the kind asked for, or comes from a newer version."""


class NotFittedError(ValueError, AttributeError):
    """A vectorizer was used before it was fitted."""
