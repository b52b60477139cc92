"""The guard against collapse.

"Linked papers share a topic" is met perfectly by giving every paper one topic. The guard makes
that costly: it holds the mean prediction near the class shares that the evidence shows.

"A fraud's neighbours are frauds" is met by doubting every fraud, and where frauds are rare, nearly
every grounding pushes that way. So the guard also weakens each push away from a rarer class.
"""

from typing import Any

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


def odds(shares: Tensor) -> Tensor:
    """Return each class's share over the largest, or ones if nothing is known."""
    return (shares + 1e-12) / (ops.max(shares) + 1e-12)


def sparing(chances: Tensor, shares: Tensor) -> Tensor:
    """Return [rows, 2] chances as they are. A gradient away from a class is scaled by its odds."""

    @ops.custom_gradient
    def spared(chances: Tensor, scales: Tensor) -> Any:
        def gradient(upstream: Tensor) -> Any:
            upstream = ops.convert_to_tensor(upstream)
            scale = ops.where(upstream[:, :1] > upstream[:, 1:], scales[0], scales[1])
            return upstream * scale, ops.zeros_like(scales)

        return chances, gradient

    return spared(chances, odds(shares))
