"""Documents as a graph of words. It is used as `format: text`, and has no public name."""

__all__: list[str] = []
