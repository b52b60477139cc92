"""Telling XLA what to fuse into one loop, and what not to."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla

from ruleweave_keras.tensors import Tensor

EAGER_SIZES = 4
"""XLA never frees a program, so outside a trace a kernel is compiled for so many sizes alone."""


def fused(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a kernel for each size. Eager calls of sizes past the first few run it as it is."""
    compiled = tf.function(kernel, jit_compile=True, autograph=False)
    sizes: set[tuple[Any, ...]] = set()

    @wraps(kernel)
    def call(*arguments: Any) -> Any:
        if tf.executing_eagerly():
            size = tuple(getattr(each, "shape", each) for each in tf.nest.flatten(arguments))
            if size not in sizes and len(sizes) >= EAGER_SIZES:
                return kernel(*arguments)
            sizes.add(size)
        return compiled(*arguments)

    return call


def kept(values: Tensor) -> Tensor:
    """Make XLA store values once, rather than work them out again wherever they are read."""
    return barrier(values)[0]


@tf.custom_gradient
def barrier(*values: Tensor) -> tuple[Any, Any]:
    stored = values if tf.executing_eagerly() else xla.optimization_barrier(*values)
    return stored, lambda *upstream: upstream


def sized_like(gradient: Any, values: Tensor) -> Tensor:
    """Make a gradient dense and of known shape, which that of a gather is not."""
    return tf.ensure_shape(tf.convert_to_tensor(gradient), values.shape)
