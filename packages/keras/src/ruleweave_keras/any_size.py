"""Calling a model on many small inputs of different sizes, at the price of one trace."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import ops

EAGER_CALLS = 10
"""A trace takes about as long as this many calls without one."""
_MOST_VALUES = 2**19
"""On more, Python's share of the time is small, and layers save memory by knowing the sizes."""


class AnySize:
    """Maps a nest of arrays to a nest of arrays by `function`, which it traces once that pays.

    The trace takes any number of rows. It is not compiled, as XLA would keep a program for each.

    Attributes:
        traces: One for each layout, such as dense or sparse features; `None` where tracing failed.
    """

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function, self.calls = function, 0
        self.traces: dict[Any, Any] = {}

    def __call__(self, inputs: Any) -> Any:
        arrays = keras.tree.flatten(inputs)
        self.calls += (small := sum(each.size for each in arrays) <= _MOST_VALUES)
        repeated = small and self.calls > EAGER_CALLS and keras.config.backend() == "tensorflow"
        if repeated and (trace := self._trace(inputs, arrays)):
            outputs = trace(arrays)
        else:
            outputs = self.function(keras.tree.map_structure(ops.convert_to_tensor, inputs))
        return keras.tree.map_structure(ops.convert_to_numpy, outputs)

    def _trace(self, inputs: Any, arrays: list[np.ndarray]) -> Any:
        layout = keras.tree.map_structure(lambda _: 0, inputs)
        if (key := (repr(layout), *((a.shape[1:], a.dtype) for a in arrays))) not in self.traces:
            self.traces[key] = _traced(self.function, layout, arrays)
        return self.traces[key]


def _traced(function: Callable[[Any], Any], layout: Any, arrays: list[np.ndarray]) -> Any:
    import tensorflow as tf
    from tensorflow.python.eager import context

    def flat(*tensors: Any) -> Any:
        return function(keras.tree.pack_sequence_as(layout, tensors))

    specs = (tf.TensorSpec((None, *each.shape[1:]), each.dtype) for each in arrays)
    try:
        trace = tf.function(flat, autograph=False).get_concrete_function(*specs)
    except Exception:  # A layer that needs to know its sizes still works without a trace.
        return None
    # Grappler would turn x / c into x · (1 / c), and the last bit would depend on earlier calls.
    config = tf.compat.v1.ConfigProto(allow_soft_placement=True)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    as_traced = context.FunctionCallOptions(config_proto=config)

    def call(given: list[np.ndarray]) -> Any:
        usual = (eager := context.context()).function_call_options
        eager.function_call_options = as_traced
        try:
            return trace._call_flat([*map(tf.constant, given)], trace.captured_inputs)
        finally:
            eager.function_call_options = usual

    return call
