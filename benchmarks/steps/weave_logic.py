"""ruleweave, on "linked nodes share a class": `LogicRegularizer` with its defaults, guard included,
compiled as the trainer compiles a step.
"""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf
from keras import ops

import ruleweave as rw
from benchmarks.steps.case import Case, measure
from ruleweave_keras.compiling import compiled
from ruleweave_ltn import LogicRegularizer


def make(case: Case) -> Callable[[], float]:
    known = np.isin(np.arange(len(case.labels)), case.rows)
    graph = rw.convert.from_arrays(case.features, case.edges, y=case.labels, train_mask=known)
    (link,) = graph.edges
    rule = f"homophily: {link}(X, Y) & label(X, C) -> label(Y, C)."
    logic = LogicRegularizer(rule, rw.Schema.of(graph, ["label"]))
    # The labels are random, and might by chance give the rule no weight.
    arrays = keras.tree.map_structure(ops.convert_to_tensor, logic.ground(graph, {"homophily": 1}))
    logits = tf.Variable(case.features)

    def differentiate(arrays: dict[str, tf.Tensor]) -> tuple[tf.Tensor, tf.Tensor]:
        with tf.GradientTape() as tape:
            loss = logic.term(ops.softmax(logits), arrays, training=True)
        return loss, tape.gradient(loss, logits)

    (step,) = compiled(differentiate, [arrays], [logic])
    return lambda: float(step()[0])


measure(make)
