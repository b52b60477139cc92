"""`ruleweave.graph.history` in TensorFlow."""

import numpy as np
import tensorflow as tf

from ruleweave.graph.encoding import Link
from ruleweave_keras.tensors import Tensor


def recalled(
    link: Link, nodes: Tensor, rows: Tensor, when: Tensor, own: Tensor, inputs: Tensor
) -> Tensor:
    """Return what each row recalls of `inputs`.

    Args:
        nodes: With `rows` and `when`, each edge's shared node, its row and its time.
        own: The time of each row.
    """
    order = tf.argsort(when, stable=True)
    order = tf.gather(order, tf.argsort(tf.gather(nodes, order), stable=True))
    nodes, rows, when = (tf.gather(each, order) for each in (nodes, rows, when))
    new_moment = (nodes != tf.roll(nodes, 1, 0)) | (when != tf.roll(when, 1, 0))
    runs = tf.cumsum(tf.cast(new_moment, tf.int32))
    first, now = (tf.searchsorted(each, each)[:, None] for each in (nodes, runs))
    values = tf.gather(tf.pad(inputs, [(0, 0), (1, 0)], constant_values=1), rows)
    earlier = now - tf.range(1, link.depth + 1)
    known = (earlier >= first) & (when <= tf.gather(own, rows))[:, None]
    earlier = tf.maximum(earlier, first)
    ages = tf.where(known, when[:, None] - tf.gather(when, earlier), np.float64("inf"))
    weights = tf.cast(tf.exp(-ages[:, None] / np.array(link.spans)[:, None]), tf.float32)
    totals = tf.math.unsorted_segment_sum(weights @ tf.gather(values, earlier), rows, tf.size(own))
    count = totals[..., :1]
    found = tf.concat([tf.math.log1p(count), totals[..., 1:] / (1 + count)], axis=2)
    return tf.reshape(found, (tf.size(own), len(link.spans) * (1 + inputs.shape[1])))
