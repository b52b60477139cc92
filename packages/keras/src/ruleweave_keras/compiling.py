"""Compiling a function of a batch, once however many times it is called."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import keras
import tensorflow as tf
from tensorflow.python.eager.wrap_function import WrappedFunction

_MOST_SIZES = 3


class Varied(dict[str, Any]):
    """A batch whose arrays differ in length from step to step, and so do not suit XLA."""


def compiled(
    function: Callable[[Any], Any], batches: Sequence[Any], layers: Sequence[keras.layers.Layer]
) -> list[Callable[[], Any]]:
    """Return `lambda: function(batch)` for each batch. All share one trace.

    XLA compiles for each size anew. So batches run under it if they are of one size, or are many
    and of a few sizes, unless one of `layers` says that it cannot.
    """
    flat = [tf.nest.flatten(batch) for batch in batches]
    sizes = len({tuple(tuple(tensor.shape) for tensor in tensors) for tensors in flat})
    alike, few = sizes == 1, sizes <= min(_MOST_SIZES, 1 + len(batches) // 10)
    xla = few and _suit_xla(layers)

    def call(*tensors: Any) -> Any:
        return function(tf.nest.pack_sequence_as(batches[0], tensors))

    body, flat[0] = _hoisted(call, flat[0]) if len(batches) == 1 else (call, flat[0])
    shapes = (tensor.shape if alike else (None, *tensor.shape[1:]) for tensor in flat[0])
    signature = map(tf.TensorSpec, shapes, (tensor.dtype for tensor in flat[0]))
    traced = tf.function(body, jit_compile=xla, autograph=False).get_concrete_function(*signature)
    # The flat call skips the matching of arguments, which costs as much as a small step.
    return [partial(traced._call_flat, tensors, traced.captured_inputs) for tensors in flat]


def compiled_by_shape(
    function: Callable[[Any], Any], layers: Sequence[keras.layers.Layer]
) -> Callable[[Any], Any]:
    """Return `function` for batches that are not known yet. Each new layout is traced anew."""
    traces: dict[Any, Any] = {}

    def call(batch: Any) -> Any:
        tensors = [*map(tf.convert_to_tensor, tf.nest.flatten(batch))]
        # The trace outlives this call, so it is given the batch's structure without its values.
        layout = tf.nest.map_structure(lambda _: None, batch)
        free = isinstance(batch, Varied)
        shapes = [(None, *each.shape[1:]) if free else tuple(each.shape) for each in tensors]
        key = repr(layout), *zip(shapes, (each.dtype for each in tensors), strict=True)
        if key not in traces:
            traces[key] = tf.function(
                lambda *flat: function(tf.nest.pack_sequence_as(layout, flat)),
                jit_compile=not free and _suit_xla(layers),
                autograph=False,
            ).get_concrete_function(*(tf.TensorSpec(*each) for each in key[1:]))
        return traces[key]._call_flat(tensors, traces[key].captured_inputs)

    return call


def _suit_xla(layers: Sequence[keras.layers.Layer]) -> bool:
    return all(each.supports_jit for layer in layers for each in layer._flatten_layers())


def _hoisted(function: Any, given: Sequence[Any]) -> tuple[Any, list[Any]]:
    """Work out now what follows from `given` alone. Return the rest of the function, and that.

    Such are loops and degrees, and a first layer's aggregation of features without dropout.
    """
    graph = tf.function(function, autograph=False).get_concrete_function(*given).graph
    whole = WrappedFunction(graph, None)
    inputs, ends = graph.inputs[: len(given)], [*graph.outputs, *graph.control_outputs]
    fixed = _fixed(graph, inputs, ends)
    rest = whole.prune(fixed, ends)

    def call(*values: Any) -> Any:
        outputs = rest(*values)[: len(graph.outputs)]
        return tf.nest.pack_sequence_as(graph.structured_outputs, outputs)

    return call, whole.prune(inputs, fixed)(*given)


def _fixed(graph: Any, inputs: Sequence[Any], ends: Sequence[Any]) -> list[Any]:
    """Return the last tensors on the way to `ends` that depend on `inputs`, and on no state."""
    derived = {tensor.op for tensor in inputs}
    changing: set[Any] = set()
    for op in graph.get_operations():  # In the order of their making, so each after its inputs.
        sources = {tensor.op for tensor in op.inputs}
        captured = op.type == "Placeholder" and op not in derived
        if captured or op.op_def.is_stateful or op.control_inputs or sources & changing:
            changing.add(op)
        elif sources & derived:
            derived.add(op)
    found, seen, pending = {}, set(), list(ends)
    while pending:
        end = pending.pop()
        op = end if isinstance(end, tf.Operation) else end.op
        # XLA takes no list of tensors, such as a loop reads, for an argument.
        if op in derived and end is not op and end.dtype != tf.variant:
            found[end.name] = end
        elif op not in seen:
            seen.add(op)
            pending += [*op.inputs, *op.control_inputs]
    return [*found.values()]
