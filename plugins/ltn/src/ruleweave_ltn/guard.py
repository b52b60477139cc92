"""The guard against collapse.

"Linked papers share a topic" is met perfectly by giving every paper one topic. The guard makes
that costly: it holds the mean prediction near the class shares that the evidence shows.
"""

import numpy as np
from keras import ops
from numpy.typing import NDArray

from ruleweave import Column
from ruleweave_keras import Tensor


def weighted_shares(labels: Column, baseline: NDArray[np.float32] | None) -> NDArray[np.float32]:
    """Return the share of each class, times how firmly to hold it. Unlabelled classes get none."""
    sizes = np.bincount(labels.values[~labels.blank].astype(np.int64), minlength=len(labels.labels))
    if not sizes.any():
        return sizes.astype(np.float32)
    if len(sizes) == 2:
        # People label as many positives as negatives, however rare the positives are.
        shares = sizes / sizes.sum() if baseline is None else baseline.mean(axis=0)
        return np.asarray(0.5 * shares, np.float32)
    # The fewer labels anchor a class, the more it needs the guard.
    firmness = np.clip(10 / sizes[sizes > 0].min(), 0.5, 5)
    return np.asarray(firmness * sizes / sizes.sum(), np.float32)


def drift(predictions: Tensor, shares: Tensor) -> Tensor:
    """Return KL(shares ‖ mean prediction), times the sum of `shares`."""
    held = ops.log(shares / ops.maximum(ops.sum(shares), 1e-7) + 1e-7)
    return ops.sum(shares * (held - ops.log(ops.mean(predictions, axis=0) + 1e-7)))
