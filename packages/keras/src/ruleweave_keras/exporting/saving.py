"""Tracing functions of a `Feed` for inputs of any size, and writing them as a SavedModel."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import tensorflow as tf

from ruleweave import UserError
from ruleweave.experiment.exporting import Port, Signature
from ruleweave_keras.exporting.feed import Feed, identifier
from ruleweave_keras.tensors import Tensor

DEFAULT = tf.saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY
_CALLING_PYTHON = {"PyFunc", "PyFuncStateless", "EagerPyFunc"}


class Output(NamedTuple):
    """A tensor that a signature gives, with what its `Port` says."""

    name: str
    values: Tensor
    holds: str
    set: str = ""


Served = Callable[[Feed], Iterable[Output]]


def save(functions: Mapping[str, Served], into: Path) -> list[Signature]:
    """Write a signature for each function, and describe them."""
    module, signatures, traces = tf.Module(), [], {}
    for name, function in functions.items():
        signature, traces[name] = traced(name, function)
        signatures.append(signature)
    module.weights = [variable for trace in traces.values() for variable in trace.variables]
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    try:
        tf.saved_model.save(module, str(into), traces, options)
    except tf.errors.OpError as error:
        raise OSError(error.message.rpartition("; ")[2]) from error
    return signatures


def traced(name: str, function: Served) -> tuple[Signature, Any]:
    """Trace a function twice: to learn which inputs it asks for, and then with those."""
    outputs: dict[str, Port] = {}

    def call(feed: Feed) -> dict[str, Tensor]:
        found: dict[str, Tensor] = {}
        for output in function(feed):
            found[key := identifier(output.name, found)] = values = output.values
            layout = {"dtype": values.dtype.name, "shape": (*values.shape,)}
            outputs[key] = Port(name=key, holds=output.holds, set=output.set, **layout)
        return found

    asking = Feed()
    try:
        graph = tf.function(lambda: call(asking), autograph=False).get_concrete_function().graph
    except UserError:
        raise
    except Exception as error:  # A plugin's layer may fail in any way.
        cause = " ".join(str(error).split())[:300]
        raise UserError(
            "the model cannot be exported: it does not run on data of unknown size. A layer must "
            f"count rows with `keras.ops.shape`, and use no NumPy on tensors. {cause}"
        ) from error
    _refuse_python(graph.as_graph_def())
    ports = (*asking.ports.values(),)
    specs = {port.name: tf.TensorSpec(port.shape, port.dtype, port.name) for port in ports}
    trace = tf.function(lambda **given: call(Feed(given)), autograph=False)
    trace = trace.get_concrete_function(**specs)
    return Signature(name=name, inputs=ports, outputs=(*outputs.values(),)), trace


def _refuse_python(graph: Any) -> None:
    inner = (node for function in graph.library.function for node in function.node_def)
    if names := [node.name for node in (*graph.node, *inner) if node.op in _CALLING_PYTHON]:
        raise UserError(
            f"the model cannot be exported: {names[0]} calls Python, which a SavedModel does not "
            "hold. Serve `run.predict` instead."
        )
