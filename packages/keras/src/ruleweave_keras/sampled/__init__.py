"""Training and predicting on a graph that is too large to take whole."""
