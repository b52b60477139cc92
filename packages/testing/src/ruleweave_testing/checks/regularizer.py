"""Checks for a `regularizer`: a subclass of `Regularizer`."""

import json
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from ruleweave import Graph, Limits, Schema
from ruleweave_keras import Regularizer
from ruleweave_testing import samples
from ruleweave_testing.assertions import require, require_close, require_finite
from ruleweave_testing.backend import (
    as_array,
    as_tensors,
    differentiate,
    mixed_float16,
    skip_unless_xla,
)
from ruleweave_testing.subject import Subject

_KEY = f"{samples.NODES}.{samples.TARGET}"


def is_regularizer(subject: Subject) -> None:
    """The target subclasses `Regularizer`, and is made as `cls(rules, schema, **options)`.

    Pass the keywords that are not your own, such as `limits` and `warmup`, on to the base class.
    """
    target = subject.component.load()
    require(isinstance(target, type) and issubclass(target, Regularizer), f"it is {target!r}.")
    _new(subject)


def scalar_penalty(subject: Subject) -> None:
    """`penalty` gives one finite number. Take the mean over rows or groundings."""
    found = _penalty(_new(subject), samples.irregular())
    require(found.shape == (), f"the penalty has shape {found.shape}.")
    require_finite(found, "the penalty")


def passes_predictions_on(subject: Subject) -> None:
    """As a layer, it adds a loss and returns the predictions. Write `penalty`, not `call`."""
    layer, graph = _new(subject), samples.irregular()
    found = layer(as_tensors(_guesses(graph)), as_tensors(_arrays(layer, graph)))
    require_close(as_array(found), _guesses(graph), "the layer's output")
    require(layer.losses, "it added no loss.")


def permutation_invariance(subject: Subject) -> None:
    """Reordering the nodes and edges leaves the penalty as it is.

    Take rows from the arrays of `ground`, and keep nothing of a graph in `self`.
    """
    layer, graph = _new(subject), samples.irregular()
    wanted, (moved, _) = _penalty(layer, graph), samples.shuffled(graph)
    require_close(_penalty(layer, moved), wanted, "on the reordered graph, the penalty")


def edgeless_graph(subject: Subject) -> None:
    """With no edges, and so no groundings, the penalty is finite. The mean of nothing is NaN."""
    require_finite(_penalty(_new(subject), samples.edgeless(4)), "the penalty")


def finite_gradients(subject: Subject) -> None:
    """The gradient reaches the predictions, and is finite even where they are exactly 0 or 1.

    Add a small number inside each logarithm, root and divisor.
    """
    layer, graph = _new(subject), samples.irregular()
    unsure = _guesses(graph)
    require(_train(layer, graph, unsure)[1].any(), "the gradient is zero everywhere.")
    for guesses in (unsure, np.eye(unsure.shape[1], dtype=np.float32)[unsure.argmax(axis=1)]):
        penalty, gradient = _train(layer, graph, guesses)
        require_finite(penalty, "the penalty")
        require_finite(gradient, "the gradient")


def mixed_precision(subject: Subject) -> None:
    """Under `mixed_float16`, the loss is still worked out in float32.

    Give any sublayer `dtype="float32"`.
    """
    graph, losses = samples.irregular(), []
    with mixed_float16():
        half = _new(subject)
    for layer, dtype in ((half, "float16"), (_new(subject), "float32")):
        layer(as_tensors(_guesses(graph).astype(dtype)), as_tensors(_arrays(layer, graph)))
        losses.append(sum(map(as_array, layer.losses)))
    require_close(losses[0], losses[1], "in float16, the loss", tolerance=0.01)


def xla(subject: Subject) -> None:
    """Compiled by XLA, as in training, it gives the same penalty and gradient.

    Do NumPy work in `ground`. In `penalty`, use `keras.ops` alone, with no `if` on a tensor.
    """
    layer, graph = _new(subject), samples.irregular()
    skip_unless_xla(layer)
    wanted, found = (_train(layer, graph, _guesses(graph), xla) for xla in (False, True))
    require_close(found[0], wanted[0], "compiled, the penalty", tolerance=1e-3)
    require_close(found[1], wanted[1], "compiled, the gradient", tolerance=1e-3)


def config_round_trip(subject: Subject) -> None:
    """Rebuilt from its config, as when a user's own model is loaded, it gives the same penalty.

    Add your own constructor arguments to `get_config`.
    """
    layer, graph = _new(subject), samples.irregular()
    wanted = _penalty(layer, graph)
    config = json.loads(json.dumps(keras.saving.serialize_keras_object(layer)))
    rebuilt = keras.saving.deserialize_keras_object(config, {type(layer).__name__: type(layer)})
    rebuilt.set_weights(layer.get_weights())
    require_close(_penalty(rebuilt, graph), wanted, "after rebuilding, the penalty")


def _new(subject: Subject) -> Regularizer:
    keras.utils.set_random_seed(0)
    own = {"limits": Limits(), "warmup": 10, **dict(subject.options)}
    own.pop("strength", None)
    schema = Schema.of(samples.irregular(), [samples.TARGET])
    layer: Regularizer = subject.component.load()(samples.RULES, schema, **own)
    return layer


def _guesses(graph: Graph) -> NDArray[np.float32]:
    """Return predictions that follow the nodes when they are reordered."""
    powers = np.exp(samples.features(graph)[:, : len(samples.CLASSES)])
    return np.asarray(powers / powers.sum(axis=1, keepdims=True), np.float32)


def _arrays(layer: Regularizer, graph: Graph) -> Any:
    return layer.ground(graph, {rule.name: 1.0 for rule in layer.program.rules}, None)


def _penalty(layer: Regularizer, graph: Graph) -> NDArray[np.float32]:
    return as_array(layer.penalty(*as_tensors([{_KEY: _guesses(graph)}, _arrays(layer, graph)])))


def _train(layer: Regularizer, graph: Graph, guesses: Any, xla: bool = False) -> tuple[Any, Any]:
    def call(predictions: Any, arrays: Any) -> Any:
        return layer.penalty({_KEY: predictions}, arrays)

    penalty, gradients = differentiate(call, guesses, _arrays(layer, graph), layer, xla)
    return penalty, gradients["the input"]


CHECKS = (
    is_regularizer,
    scalar_penalty,
    passes_predictions_on,
    permutation_invariance,
    edgeless_graph,
    finite_gradients,
    mixed_precision,
    xla,
    config_round_trip,
)
