"""One target on one split, without and with rules, and whether the difference could be noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isclose

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, stdtr

from ruleweave.experiment.metrics import Labelled, labelled, title
from ruleweave.experiment.outcome import Outcome
from ruleweave.graph.graph import Split
from ruleweave.graph.labels import labels_of
from ruleweave.graph.predictions import Predictions

_SIGNIFICANCE = 0.05
_FOLDS = 10
_LOSSES = ("log_loss", "rmse", "mae")


@dataclass(frozen=True, eq=False)
class Comparison:
    """The kept model against the baseline, on the same labelled rows.

    Attributes:
        split: `test` or `validation`.
        classes: The name of each code in `held.truth`, with classes that training never saw.
        before: The baseline's metrics; empty, as `baseline` is, if there is nothing to compare.
        among: How many targets are scored on this split.
    """

    name: str
    split: str
    held: Labelled
    classes: tuple[str, ...]
    predictions: Predictions
    baseline: Predictions
    after: Mapping[str, float]
    before: Mapping[str, float]
    among: int

    @property
    def numeric(self) -> bool:
        return self.held.target.kind == "number"

    @property
    def rows(self) -> int:
        return len(self.held.rows)

    @property
    def metric(self) -> str:
        """The metric that selects models, unless these rows leave it undefined."""
        fallback = "rmse" if self.numeric else "accuracy"
        return self.held.main if self.held.main in self.after else fallback

    def change(self, metric: str) -> float:
        """Return how far the rules moved a metric. The rounding of a sum is no move."""
        before = self.before.get(metric, after := self.after[metric])
        return 0.0 if isclose(before, after, rel_tol=1e-12) else after - before

    def direction(self, metric: str | None = None) -> int:
        """Return 1 if the rules made a metric better, -1 if worse, and otherwise 0."""
        change = self.change(metric := metric or self.metric)
        return int(np.sign(-change if metric in _LOSSES else change))

    @cached_property
    def gains(self) -> NDArray[np.float64]:
        """How far each row's error fell: 1 if fixed and -1 if broken, or the squared error's."""
        return self._errors(self.baseline) - self._errors(self.predictions)

    @property
    def fixed(self) -> int:
        return int((self.gains > 0).sum())

    @property
    def broken(self) -> int:
        return int((self.gains < 0).sum())

    @cached_property
    def paired_test(self) -> tuple[str, float]:
        """The name and two-sided p-value of a test of the difference in `metric`."""
        if self.numeric:
            return "paired t-test of squared errors", _t_test(self.direction() * self.gains)
        if self.metric == "average_precision":
            gains = self.direction() * self._fold_gains()
            return "paired t-test over disjoint parts of the rows", _t_test(gains)
        tail = bdtr(min(self.fixed, self.broken), self.fixed + self.broken, 0.5)
        return "exact McNemar test", min(2 * float(tail), 1.0)

    @property
    def significant(self) -> bool:
        """Among many targets one would pass by luck, so they share the 5% (Bonferroni)."""
        return self.direction() != 0 and self.paired_test[1] < _SIGNIFICANCE / self.among

    def _errors(self, predictions: Predictions) -> NDArray[np.float64]:
        answers, truth = self.held.answers(predictions), self.held.truth
        return np.asarray((answers - truth) ** 2 if self.numeric else answers != truth, np.float64)

    def _fold_gains(self) -> NDArray[np.float64]:
        """Average precision is no mean over rows, so stratified parts stand in for them."""
        held = self.held
        order = np.argsort(held.truth, kind="stable")
        count = min(_FOLDS, int((held.truth != held.commonest).sum()))
        parts = (order[start::count] for start in range(count))
        folds = [replace(held, rows=held.rows[part], truth=held.truth[part]) for part in parts]
        return np.array(
            [f.score(self.predictions).quality - f.score(self.baseline).quality for f in folds]
        )


def compare(outcome: Outcome) -> list[Comparison]:
    """Return each target that has test labels, then each that has validation labels."""
    dataset, found = outcome.dataset, []
    baseline = (outcome.fit.baseline or {}) if rules_used(outcome) else {}
    for split, key, word in ((Split.TEST, "test", "test"), (Split.VAL, "val", "validation")):
        for held in (scored := [*labelled(dataset, split)]):
            name = title(held.target, dataset.schema)
            after = outcome.metrics[key][name]
            before = outcome.metrics["without_rules"][key][name] if baseline else {}
            classes = labels_of(dataset.graph, held.target).labels
            results = outcome.predictions, baseline, after, before
            found.append(Comparison(name, word, held, classes, *results, len(scored)))
    return found


def decisive(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Keep one comparison a target: on its test rows if it has any."""
    first: dict[str, Comparison] = {}
    for each in comparisons:
        first.setdefault(each.name, each)
    return [*first.values()]


def rules_used(outcome: Outcome) -> bool:
    """Tell whether any rule had a part in the model that was kept, or repaired a prediction."""
    if any(outcome.metrics.get("repair", {}).get("changed", {}).values()):
        return True
    chosen = outcome.fit.chosen
    return bool(applicable(outcome)) and (chosen is None or chosen.strength > 0)


def applicable(outcome: Outcome) -> list[str]:
    """Name the rules about a target that some row meets or, for a learner, may nearly meet."""
    model = outcome.experiment.model
    lenient = model is not None and model.component.kind == "learner"
    rules = outcome.rules.items()
    return [name for name, each in rules if each.rule.learned and (each.groundings or lenient)]


def _t_test(gains: NDArray[np.float64]) -> float:
    """Gains that point against the overall difference are no evidence for it."""
    if len(gains) < 2 or gains.mean() <= 0:
        return 1.0
    error = gains.std(ddof=1) / np.sqrt(len(gains))
    # Equal gains have no spread to test, and the sign test still applies.
    tail = stdtr(len(gains) - 1, -gains.mean() / error) if error else 0.5 ** len(gains)
    return 2 * float(tail)
