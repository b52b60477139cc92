"""The TensorFlow path of the primitives: kernels on `tiles`, under XLA, which build no tensor of
edges by features. Each is tested against its portable twin.
"""

import os

import tensorflow as tf

from ruleweave_keras.tensors import Tensor
from ruleweave_keras.tuned.attention import attend
from ruleweave_keras.tuned.masks import dropout
from ruleweave_keras.tuned.products import Tiles, propagate

__all__ = ["Tiles", "attend", "dropout", "propagate", "suits"]

# Reuse buffers between steps, as fresh ones cost a page fault for every 4 KB. TensorFlow reads
# these at its first operation, and would otherwise cap that allocator at 64 GB.
os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")
os.environ.setdefault("TF_CPU_BFC_MEM_LIMIT_IN_MB", str(2**24))


def suits(values: Tensor, rows: int | None = None) -> bool:
    """Tell whether work on `rows` rows like those of `values` repays the kernels."""
    if not tf.is_tensor(values) or not values.shape.is_fully_defined():
        return False
    work = (rows or values.shape[0]) * values.shape[1:].num_elements()
    # Eager calls are not compiled, and gain only where a tensor of edges would be large.
    return bool(work >= (2**24 if tf.executing_eagerly() else 2**12))
