"""k3-node, in a step that XLA compiles whole. In the way `default` its layers add loops and
normalise. In `prepared` both are done beforehand, and it gets the allocator that ruleweave sets.
"""

import os
from collections.abc import Callable
from typing import Any

# Torch crashes if it is imported after TensorFlow, and k3-node imports it.
import torch  # noqa: F401  # isort: skip
import keras
import numpy as np
import tensorflow as tf
from k3_node import layers

from benchmarks.steps.case import DROPOUT, HEADS, LEARNING_RATE, Case, measure


def make(case: Case) -> Callable[[], float]:
    nodes, width = case.features.shape
    edges, default = case.edges, case.way == "default"
    if not default:
        os.environ["TF_CPU_ALLOCATOR_USE_BFC"] = "true"
        edges = np.hstack([edges, np.tile(np.arange(nodes, dtype=np.int32), (2, 1))])
    graph = [tf.constant(edges)]
    if case.layer == "gcn":
        sizes = (width, case.hidden), (case.hidden, case.classes)
        stack = [layers.GCNConv(*size, normalize=default) for size in sizes]
        if not default:
            scale = np.bincount(edges[1]).astype(np.float32) ** -0.5
            graph.append(tf.constant(scale[edges[0]] * scale[edges[1]]))
    else:
        sizes = (width, case.hidden // HEADS, HEADS), (case.hidden, case.classes, 1)
        stack = [layers.GATConv(*size, add_self_loops=default) for size in sizes]
    dropout, optimizer = keras.layers.Dropout(DROPOUT), keras.optimizers.Adam(LEARNING_RATE)
    for layer, size in zip(stack, sizes, strict=True):
        layer.build((nodes, size[0]))
    weights = [weight for layer in stack for weight in layer.trainable_variables]
    optimizer.build(weights)

    @tf.function(jit_compile=True)
    def step(states: Any, rows: Any, labels: Any, *graph: Any) -> Any:
        with tf.GradientTape() as tape:
            states = dropout(tf.nn.relu(stack[0](states, *graph)), training=True)
            logits = tf.gather(stack[1](states, *graph), rows)
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
        optimizer.apply(tape.gradient(loss, weights), weights)
        return loss

    batch = [*map(tf.constant, (case.dense, case.rows, case.labels[case.rows])), *graph]
    concrete = step.get_concrete_function(*batch)
    return lambda: float(concrete(*batch))


measure(make)
