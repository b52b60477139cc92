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
    new_moment |= tf.range(tf.size(rows)) == 0
    moment = tf.cumsum(tf.cast(new_moment, tf.int32)) - 1
    nodes, dates = (tf.boolean_mask(each, new_moment) for each in (nodes, when))
    first, now = tf.searchsorted(nodes, nodes)[:, None], tf.range(tf.size(nodes))[:, None]
    values = tf.gather(tf.pad(inputs, [(0, 0), (1, 0)], constant_values=1), rows)
    values = tf.math.unsorted_segment_sum(tf.cast(values, tf.float64), moment, tf.size(nodes))
    earlier = now - tf.range(1, link.depth + 1)
    known, earlier = earlier >= first, tf.maximum(earlier, first)
    ages = tf.where(known, dates[:, None] - tf.gather(dates, earlier), np.float64("inf"))
    weights = tf.cast(tf.exp(-ages[:, None] / np.array(link.spans)[:, None]), tf.float32)
    sums = tf.gather(weights @ tf.gather(tf.cast(values, tf.float32), earlier), moment)
    sums *= tf.cast(when <= tf.gather(own, rows), tf.float32)[:, None, None]
    totals = tf.math.unsorted_segment_sum(sums, rows, tf.size(own))
    count = totals[..., :1]
    found = tf.concat([tf.math.log1p(count), totals[..., 1:] / (1 + count)], axis=2)
    return tf.reshape(found, (tf.size(own), len(link.spans) * (1 + inputs.shape[1])))
