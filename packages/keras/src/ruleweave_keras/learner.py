"""Models that bring their own objective, and take the rules themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

import keras

from ruleweave import UserError
from ruleweave.experiment.task import Fit, Job, Score
from ruleweave.logic.evidence import Evidence, weigh_rules
from ruleweave.logic.typed import Program
from ruleweave_keras import defaults
from ruleweave_keras.trainer import Trainer
from ruleweave_keras.trials import Trained, chosen_fit, is_searched


class Learner(Protocol):
    """What a `learner` component gives when it is called as `target(job, weights)`.

    `weights` has the weight of each rule to use, by name, and is empty for the baseline.

    Attributes:
        model: A built `keras.Model` that has `predict_graph`.
        trainer: Minimises its objective.
        strengths: Those to choose among on validation rows. Without such rows, the first is used.
    """

    model: Any
    trainer: Trainer
    strengths: Sequence[float]

    def start(self, strength: float) -> None:
        """Set the rules' strength. The trainer has just been reset, and will train next."""


def learn(job: Job) -> Fit:
    """Train a learner without the rules, then with them at each strength, and keep the best."""
    if job.options.fanout is not None:
        raise UserError(f"train.fanout: {job.model.name!r} makes its own batches. Remove `fanout`.")
    evidence = weigh_rules(job.program, job.graph, None, job.limits)
    weights, fixed = rule_weights(job.program, evidence), job.model.options.strength
    searching = is_searched(job, fixed)
    # Made first, so that a rule which it cannot take is refused before any training.
    ruled = _made(job, weights) if weights and fixed != 0 else None
    trainings, baseline = [], None
    if ruled is None or not defaults.needs_rules(job):
        plain = _made(job, {})
        trainings.append(_trained(job, plain, "without rules" if ruled else "training", 0.0))
        baseline = plain.model.predict_graph(job.evaluated)
    if ruled:
        for strength in sorted(ruled.strengths) if searching else [fixed or ruled.strengths[0]]:
            trainings.append(_trained(job, ruled, f"rules at strength {strength:g}", strength))
    used = {name: replace(found, weight=weights.get(name, 0.0)) for name, found in evidence.items()}
    return chosen_fit(trainings, searching, baseline, used)


def rule_weights(program: Program, evidence: Mapping[str, Evidence]) -> dict[str, float]:
    """Return the weight of each rule about a target that the labels do not contradict.

    One that no row meets keeps its weight, since a learner may use the rows that nearly do.
    """
    weights = {}
    for rule in (rule for rule in program.rules if rule.learned):
        found, own = evidence[rule.name], rule.weight if isinstance(rule.weight, float) else 1.0
        if weight := found.weight if found.labelled.groundings else own:
            weights[rule.name] = weight
    return weights


def _made(job: Job, weights: dict[str, float]) -> Learner:
    keras.utils.set_random_seed(job.options.seed)
    learner: Learner = job.model.component.load()(job, weights)
    return learner


def _trained(job: Job, learner: Learner, title: str, strength: float) -> Trained:
    def validate() -> Score:
        assert job.validate is not None
        return job.validate(learner.model.predict_graph(job.evaluated))

    learner.trainer.reset()
    learner.start(strength)
    history = learner.trainer.train(validate if job.validate else None, title=title)
    return Trained.of(learner.model, strength, history)
