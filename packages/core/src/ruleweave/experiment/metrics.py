"""Scoring predictions against held-out labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import lazy_loader
import numpy as np
from numpy.typing import NDArray

from ruleweave.experiment.dataset import Dataset
from ruleweave.experiment.task import Score
from ruleweave.graph.graph import Split
from ruleweave.graph.labels import labels_of
from ruleweave.graph.predictions import Predictions, decide
from ruleweave.graph.schema import Schema, Target

sklearn = lazy_loader.load("sklearn")  # A mistake should not wait for it.

_BALANCED = 0.8


@dataclass(frozen=True)
class Labelled:
    """One target's labelled rows in one split.

    `main` names the metric that selects a model: `accuracy`, `r2`, or `average_precision` where
    one class has over 80% of the training rows.
    """

    target: Target
    rows: NDArray[np.int64]
    truth: NDArray[Any]
    main: str
    commonest: int

    @property
    def evidence(self) -> int:
        """The rows that tell models apart. One rare positive scores well or badly by luck."""
        if self.target.kind == "number":
            return len(self.rows)
        return max(int((self.truth != self.commonest).sum()), 1)

    def answers(self, predictions: Predictions) -> NDArray[Any]:
        """Return the predicted class or number of each row."""
        return decide(self.target, predictions).values[self.rows].astype(self.truth.dtype)

    def report(self, predictions: Predictions) -> dict[str, float]:
        """Return every metric that is defined on these rows. Repair changes no probability."""
        predicted, truth = predictions[self.target.key][self.rows], self.truth
        chosen = self.answers(predictions)
        if self.target.kind == "number":
            errors = chosen - truth
            found = {"rmse": np.sqrt(np.mean(errors**2)), "mae": np.abs(errors).mean()}
            if np.ptp(truth):
                found["r2"] = sklearn.metrics.r2_score(truth, chosen)
        else:
            found = {
                "accuracy": np.mean(chosen == truth),
                "macro_f1": sklearn.metrics.f1_score(
                    truth, chosen, average="macro", zero_division=0
                ),
                "log_loss": self._log_loss(predicted),
            }
            both = self.target.width == 2 and set(truth) == {0, 1}
            if both:
                found["roc_auc"] = sklearn.metrics.roc_auc_score(truth, predicted[:, 1])
            wanted = both or self.main == "average_precision"
            if wanted and (precision := self._average_precision(predicted)) is not None:
                found["average_precision"] = precision
        return {name: float(value) for name, value in found.items()} | {"rows": len(truth)}

    def score(self, predictions: Predictions) -> Score:
        predicted = predictions[self.target.key][self.rows]
        if self.target.kind == "number":
            loss = float(np.mean(((predicted[:, 0] - self.truth) / self.target.spread) ** 2))
            return Score(1 - loss, loss)
        if self.main == "average_precision":
            # A model that has diverged is the trainer's to report, with the term at fault.
            precision = self._average_precision(np.nan_to_num(predicted))
            return Score(precision or 0.0, self._log_loss(predicted))
        return Score(
            float(np.mean(predicted.argmax(axis=1) == self.truth)), self._log_loss(predicted)
        )

    def _log_loss(self, predicted: NDArray[np.float32]) -> float:
        known = self.truth < self.target.width
        chances = predicted[np.arange(len(known)), self.truth * known] * known
        return float(-np.log(np.maximum(chances, 1e-12)).mean())

    def _average_precision(self, predicted: NDArray[np.float32]) -> float | None:
        """Average over the classes that are here, leaving out the commonest, or `false`."""
        plain = self.target.kind == "boolean" and self.main == "accuracy"
        codes = set(self.truth[self.truth < self.target.width]) - {0 if plain else self.commonest}
        found = [
            sklearn.metrics.average_precision_score(self.truth == c, predicted[:, c]) for c in codes
        ]
        return float(np.mean(found)) if found else None


def labelled(dataset: Dataset, split: Split) -> Iterator[Labelled]:
    """Yield the targets that have labels in a split."""
    for target in dataset.schema.targets:
        column, splits = labels_of(dataset.graph, target), dataset.graph.sets[target.set].split
        if not len(rows := np.flatnonzero(~column.blank & (splits == split))):
            continue
        if target.kind == "number":
            yield Labelled(target, rows, column.values[rows], "r2", 0)
            continue
        training = column.values[~column.blank & (splits == Split.TRAIN)].astype(np.int64)
        sizes = np.bincount(training, minlength=target.width)
        main = "average_precision" if sizes.max() > _BALANCED * sizes.sum() else "accuracy"
        yield Labelled(
            target, rows, column.values[rows].astype(np.int64), main, int(sizes.argmax())
        )


@dataclass(frozen=True)
class Validator:
    """The one way in which validation labels reach a task: as a score, over all targets."""

    _targets: Sequence[Labelled]

    def __call__(self, predictions: Predictions) -> Score:
        scores = [each.score(predictions) for each in self._targets]
        weights = [each.evidence for each in self._targets]
        return Score(*np.average(scores, axis=0, weights=weights).tolist())

    @property
    def rows(self) -> dict[str, NDArray[np.int64]]:
        """The rows whose predictions are read, by each target's key."""
        return {each.target.key: each.rows for each in self._targets}

    def within(self, most: int) -> "Validator":
        """Read no more than `most` rows of a target, always the same. A rare class needs all."""

        def thinned(each: Labelled) -> Labelled:
            if len(each.rows) <= most or each.main == "average_precision":
                return each
            kept = np.sort(np.random.default_rng(0).choice(len(each.rows), most, replace=False))
            return replace(each, rows=each.rows[kept], truth=each.truth[kept])

        return Validator([*map(thinned, self._targets)])


def validator(dataset: Dataset) -> Validator | None:
    return Validator(targets) if (targets := [*labelled(dataset, Split.VAL)]) else None


def held_out_metrics(dataset: Dataset, predictions: Predictions) -> dict[str, Any]:
    """Return `test` and `val`, each with the metrics of each target."""
    return {
        split.name.lower(): {
            title(each.target, dataset.schema): each.report(predictions)
            for each in labelled(dataset, split)
        }
        for split in (Split.TEST, Split.VAL)
    }


def over_folds(folds: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Return the `count` of folds, and the `mean` and `std` over them of each test metric."""

    def summary(tests: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        values: dict[str, dict[str, list[float]]] = {}
        for test in tests:
            for target, found in test.items():
                for name in (name for name in found if name != "rows"):
                    values.setdefault(target, {}).setdefault(name, []).append(found[name])
        return {
            target: {
                n: {"mean": float(np.mean(v)), "std": float(np.std(v))} for n, v in own.items()
            }
            for target, own in values.items()
        }

    found = {"count": len(folds), "test": summary([fold["test"] for fold in folds])}
    if baselines := [fold["without_rules"]["test"] for fold in folds if "without_rules" in fold]:
        found["without_rules"] = {"test": summary(baselines)}
    return found


def title(target: Target, schema: Schema) -> str:
    """Return a target's name, after its set's if another target shares it."""
    shared = sum(other.name == target.name for other in schema.targets) > 1
    return target.key if shared else target.name
