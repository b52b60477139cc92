"""Where predictions and held-out labels differ."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ruleweave.report.comparison import Comparison
from ruleweave.report.figures import COLOURS, INK, chart, embedded

_MOST_CLASSES = 12
_MOST_PAIRS = 5
_MOST_POINTS = 2000


class Confusion(NamedTuple):
    """Counts of rows by label and then prediction.

    Attributes:
        pooled: How many classes share a last row and column, which `classes` does not name.
        pairs: The commonest mistakes among all classes: label, prediction and count.
    """

    classes: list[str]
    counts: list[list[int]]
    pooled: int
    pairs: list[tuple[str, str, int]]


class Scatter(NamedTuple):
    image: str
    points: int


def confusion(comparison: Comparison) -> Confusion:
    """Of too many classes, keep those with a part in the most mistakes."""
    truth, answers = comparison.held.truth, comparison.held.answers(comparison.predictions)
    names, wrong = comparison.classes, truth != answers
    present = np.union1d(truth, answers)
    kept = present
    if len(present) > _MOST_CLASSES:
        mistakes = np.bincount(np.append(truth[wrong], answers[wrong]), minlength=len(names))
        kept = np.sort(present[np.argsort(-mistakes[present], kind="stable")[: _MOST_CLASSES - 1]])
    pooled = len(present) - len(kept)
    size = len(kept) + bool(pooled)
    place = np.full(len(names), size - 1)
    place[kept] = np.arange(len(kept))
    counts = np.bincount(place[truth] * size + place[answers], minlength=size**2)
    pairs = Counter(zip(truth[wrong].tolist(), answers[wrong].tolist(), strict=True))
    return Confusion(
        [names[code] for code in kept],
        counts.reshape(size, size).tolist(),
        pooled,
        [(names[label], names[answer], n) for (label, answer), n in pairs.most_common(_MOST_PAIRS)],
    )


def scatter(comparison: Comparison) -> Scatter:
    """Plot predicted against actual numbers."""
    shown = np.random.default_rng(0).permutation(comparison.rows)[:_MOST_POINTS]
    truth = comparison.held.truth[shown]
    answers = comparison.held.answers(comparison.predictions)[shown]
    axes = chart("actual", "predicted", height=3.6)
    ends = min(truth.min(), answers.min()), max(truth.max(), answers.max())
    axes.plot(ends, ends, color=INK, linewidth=0.8)
    axes.scatter(truth, answers, s=14, color=COLOURS[0], alpha=0.6, linewidths=0)
    return Scatter(embedded(axes), len(shown))
