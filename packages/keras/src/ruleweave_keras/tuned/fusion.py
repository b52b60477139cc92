"""Telling XLA what to fuse into one loop, and what not to."""

from typing import Any

import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla

from ruleweave_keras.tensors import Tensor

fused = tf.function(jit_compile=True, autograph=False)


def kept(values: Tensor) -> Tensor:
    """Make XLA store values once, rather than work them out again wherever they are read."""
    return barrier(values)[0]


@tf.custom_gradient
def barrier(*values: Tensor) -> tuple[Any, Any]:
    return xla.optimization_barrier(*values), lambda *upstream: upstream


def sized_like(gradient: Any, values: Tensor) -> Tensor:
    """Make a gradient dense and of known shape, which that of a gather is not."""
    return tf.ensure_shape(tf.convert_to_tensor(gradient), values.shape)
