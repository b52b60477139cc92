"""Documents as a graph of words."""
