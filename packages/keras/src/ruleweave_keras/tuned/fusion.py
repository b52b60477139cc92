"""Telling XLA what to fuse into one loop, and what not to."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla

from ruleweave_keras.tensors import Tensor


def fused(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a kernel within a trace. Eager calls may each bring another size, and XLA never
    frees a program, so those run it as it is.
    """
    compiled = tf.function(kernel, jit_compile=True, autograph=False)

    @wraps(kernel)
    def call(*arguments: Any) -> Any:
        return (kernel if tf.executing_eagerly() else compiled)(*arguments)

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
