"""Choosing how strongly the rules count, with zero among the choices."""

from functools import partial
from typing import Any

import keras

from ruleweave.experiment.task import Fit, Job
from ruleweave.graph.predictions import Predictions
from ruleweave.logic.evidence import links_rows, weigh_rules
from ruleweave.workers import team
from ruleweave_keras import defaults
from ruleweave_keras.fitting import Fitting
from ruleweave_keras.mlp import mlp
from ruleweave_keras.network import Network
from ruleweave_keras.options import LayerOptions
from ruleweave_keras.predictor import Predictor, needs_heads
from ruleweave_keras.regularizer import Regularizer
from ruleweave_keras.sampled.fitting import fitting_for
from ruleweave_keras.trials import Trained, chosen_fit, is_searched

_STARTS, _STUCK = 3, 0.5


def search(job: Job) -> Fit:
    """Train without rules, then at each strength from the same start, and keep the best.

    Without validation rows, or if the user gave one, a single strength is tried and kept. A
    target with no labels is taught by rules alone, so there is no training without them.
    """
    keras.utils.set_random_seed(job.options.seed)
    fitting = fitting_for(job, predictor(job))
    trainings, baseline = [], None
    if not defaults.needs_rules(job):
        trainings.append(fitting.train("without rules" if job.regularizer else "training"))
        baseline = fitting.model.predict_graph(job.evaluated)
    fixed = getattr(job.regularizer.options, "strength", None) if job.regularizer else 0.0
    searching = is_searched(job, fixed)
    witness = None if searching or baseline is None else _witness(job)
    evidence = weigh_rules(job.program, job.graph, witness, job.limits)
    # Unlike processors may round the witness's predictions differently.
    weights = team().chiefs(lambda: {name: found.weight for name, found in evidence.items()})
    idle = fixed == 0 or (job.program.rules and not any(weights.values()))
    if job.regularizer and not (idle and trainings):
        warmup = defaults.warmup(job, fitting.trainer.epochs, fitting.trainer.steps)
        fitting.use(_regularizer(job, warmup), weights)
        for strength in defaults.STRENGTHS if searching else [fixed or defaults.strength(job)]:
            trainings.append(fitting.train(f"rules at strength {strength:g}", strength))
        if defaults.by_rows(job) and defaults.unlabelled(job):
            trainings[-1] = _unstuck(fitting, trainings[-1], sum(weights.values()))
    return chosen_fit(trainings, searching, baseline, evidence)


def _unstuck(fitting: Fitting, best: Trained, weight: float) -> Trained:
    """Start again from new weights while the rules' loss ends high, and keep the lowest.

    With no label to anchor them, classes can settle in each other's places: reading 0 as 1, 1 as
    0, 2 as 3 and so on gets half of all sums right, and no small step improves on it.
    """

    def loss(found: Trained) -> float:
        return found.trial.curves["rules"][-1]

    strength = best.trial.strength
    for number in range(2, _STARTS + 1):
        if loss(best) <= _STUCK * strength * weight:
            break
        again = fitting.train(f"rules, start {number}", strength, predictor(fitting.job))
        best = min(best, again, key=loss)
    return best


def _witness(job: Job) -> Predictions | None:
    """Predict from each row's own features: a graph network would favour any rule of likeness."""
    if not any(map(links_rows, job.program.rules)):
        return None
    network = mlp(_outputs(job, 64), input_dropout=defaults.input_dropout(job, 0.5))
    fitting = fitting_for(job, Predictor(network, job.program.schema))
    fitting.train("weighing the rules")
    return fitting.model.predict_graph(job.graph)


def predictor(job: Job) -> Predictor:
    """Return the model that a job names, not yet built."""
    make, settings = job.model.component.load(), dict(job.model.options)
    stacked = isinstance(job.model.options, LayerOptions) or job.model.component.kind == "layer"
    if stacked and settings.get("input_dropout") is None:
        settings["input_dropout"] = defaults.input_dropout(job, settings.get("dropout", 0.5))
    if hasattr(make, "settings_for"):
        settings |= make.settings_for(job.program.schema)
    hidden, readout = settings.get("hidden", 64), settings.get("readout", "sum")
    if job.model.component.kind == "layer":
        make = partial(Network.of, make)
    network = make(_outputs(job, hidden), **settings)
    return Predictor(network, job.program.schema, job.rules, hidden, readout)


def _regularizer(job: Job, warmup: int) -> Regularizer:
    assert job.regularizer is not None
    settings: dict[str, Any] = dict(job.regularizer.options)
    settings.pop("strength", None)
    settings.setdefault("warmup", warmup)
    make = job.regularizer.component.load()
    regularizer: Regularizer = make(job.rules, job.program.schema, limits=job.limits, **settings)
    return regularizer


def _outputs(job: Job, hidden: int) -> int:
    schema = job.program.schema
    return hidden if needs_heads(schema) else sum(target.width for target in schema.targets)
