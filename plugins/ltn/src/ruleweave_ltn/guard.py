"""The guard against collapse.

"Linked papers share a topic" is met perfectly by giving every paper one topic. The guard makes
that costly: it holds the mean prediction near the class shares that the evidence shows. While
predictions are still in doubt, the slightest lean to one topic decides every row, and pays at once.
So the guard also takes back what such a rule gains from agreement by chance.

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


def chance_agreement(
    shares: NDArray[np.float32],
    baseline: NDArray[np.float32] | None,
    reads: NDArray[np.float32] | None,
) -> float:
    """Return how often two rows drawn by `reads` may share a class, by the labels or baseline.

    Where it has these very rows, its answers count too, as rules make a model surer of them.
    """
    means = [shares / shares.sum()]
    if baseline is not None:
        means.append(np.average(baseline, 0, reads))
        if reads is not None:
            means.append(np.bincount(baseline.argmax(axis=1), reads) / reads.sum())
    return float(max(np.square(each).sum() for each in means))


def crowding(predictions: Tensor, reads: Tensor, usual: Tensor) -> Tensor:
    """Return log(Σ m² / usual) or 0, times the sum of `reads`, where m is the mean by `reads`.

    That is what rows which all have one prediction gain by agreeing, in −log P. It is scaled by
    the square of their doubt: the share of m's Gini impurity that their own predictions keep.
    """
    total = ops.sum(reads)
    weighted = predictions * (reads / ops.maximum(total, 1e-12))[:, None]
    agreement = ops.sum(ops.square(ops.sum(weighted, axis=0)))
    doubt = (1 - ops.sum(weighted * predictions) + 1e-4) / (1 - agreement + 1e-4)
    excess = ops.relu(ops.log((agreement + 1e-12) / usual))
    return total * ops.stop_gradient(doubt) ** 2 * excess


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
