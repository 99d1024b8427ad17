"""One module per area. Each has ``rows(inputs)``, which yields the rows of its table."""
