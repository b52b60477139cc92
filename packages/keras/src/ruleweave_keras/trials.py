"""The trainings of one job at several strengths of the rules, and the choice among them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from ruleweave.experiment.task import Fit, Job, Trial
from ruleweave.graph.predictions import Predictions
from ruleweave.logic.evidence import Evidence
from ruleweave_keras import defaults
from ruleweave_keras.trainer import History, Snapshot


class Trained(NamedTuple):
    """One training, with its model and the weights that it left there."""

    trial: Trial
    model: Any
    weights: Snapshot

    @classmethod
    def of(cls, model: Any, strength: float, history: History) -> Self:
        trial = Trial(strength, history.curves, history.epoch, history.score)
        return cls(trial, model, Snapshot(model.variables))


def is_searched(job: Job, fixed: float | None) -> bool:
    """With no labels to weigh the rules against, every strength would train alike."""
    return fixed is None and job.validate is not None and not defaults.unlabelled(job)


def chosen_fit(
    trainings: Sequence[Trained],
    searched: bool,
    baseline: Predictions | None,
    evidence: Mapping[str, Evidence],
) -> Fit:
    """Go back to the training that validates best or, without a search, to the last."""
    chosen = max(trainings, key=_merit) if searched else trainings[-1]
    chosen.weights.restore()
    return Fit(chosen.model, baseline, [each.trial for each in trainings], chosen.trial, evidence)


def _merit(trained: Trained) -> float:
    """A few validation rows make quality noisy, and the loss steadies it."""
    score = trained.trial.score
    assert score is not None
    return score.quality - 0.1 * score.loss
