"""A model with all its preprocessing as a SavedModel, which needs TensorFlow alone.

`cells`, `features` and `structure` say in TensorFlow what the readers, `encode` and
`graph_tensors` say in NumPy. A property test holds each pair together.
"""
