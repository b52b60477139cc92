"""Choosing on the validation facts whether, and how strongly, the user's rules count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ruleweave import UserError
from ruleweave.experiment.task import Trial
from ruleweave.workers import team
from ruleweave_kg.link.constraints import Constraint
from ruleweave_kg.link.experiment import LinkExperiment
from ruleweave_kg.link.guarantee import guarantees
from ruleweave_kg.link.learning import Learning
from ruleweave_kg.link.mixing import fit_mix
from ruleweave_kg.link.model import LinkModel
from ruleweave_kg.link.splits import joined

STRENGTHS = (0.1, 1.0)
"""What validation chooses among, beside zero. Without it, the first stands."""


@dataclass(frozen=True)
class Candidate:
    """A use of the user's rules: at a `strength` on the embeddings and, if `given`, to predict.

    Attributes:
        judged: The model that the validation facts were held out from.
        quality: Its MRR on them, with no regard to the test facts.
        model: The same model, or the one made again with those facts.
    """

    strength: float
    given: bool
    judged: LinkModel
    quality: float
    model: LinkModel


@dataclass(frozen=True)
class Fit:
    """The model that is kept, the one made without the user's rules, and if those were `tried`."""

    kept: Candidate
    baseline: Candidate
    trials: Sequence[Trial]
    constraints: Sequence[Constraint]
    tried: bool


def fit(experiment: LinkExperiment) -> Fit:
    """Make the model without the user's rules and with them, and keep the best."""
    judging, final = guarantees(experiment.theory, experiment.splits, experiment.limits)
    found = _soft_fit(experiment)
    if final is None:
        return found
    judged, model = replace(found.kept.judged, hard=judging), replace(found.kept.model, hard=final)
    return replace(found, kept=replace(found.kept, judged=judged, model=model))


def _soft_fit(experiment: LinkExperiment) -> Fit:
    splits = experiment.splits
    val, known = splits.val, joined(splits.train, splits.val)
    seen = val.triples[~splits.unseen(val).any(axis=1)]
    learning = Learning(experiment, splits.train, seen if len(seen) else None)
    if experiment.options.use == "rules" and not (experiment.options.mining or learning.given):
        raise UserError(
            "train.mining: nothing is left to predict. Let it mine, or give `rules:` a Horn rule "
            "over a path of up to three atoms, for a relation of the facts."
        )

    def candidate(strength: float, given: bool) -> Candidate:
        model, quality = fit_mix(learning.model(strength, given), val, known)
        return Candidate(strength, given, model, team().chiefs(lambda: quality), model)

    baseline = candidate(0.0, False)
    regularizer = experiment.regularizer if experiment.options.use != "rules" else None
    fixed = getattr(regularizer.options, "strength", None) if regularizer else None
    strength = _strength(learning, fixed) if regularizer and learning.teaching else 0.0
    # Where validation cannot tell two apart, the one that uses more of the rules comes first.
    ways = [(strength, True)] * (fixed != 0 and len(learning.given) > 0)
    ways += [(strength, False)] * (strength > 0)
    candidates = [candidate(*way) for way in ways] + [baseline] * (not fixed or not ways)
    kept = max(candidates, key=lambda each: each.quality)
    trials = [trial for _, trial in learning.trained.values()]
    tried = bool(ways) or len(trials) > 1
    if not splits.lent:
        return Fit(kept, baseline, trials, learning.constraints, tried)
    again = Learning(experiment, known)
    without = _refitted(baseline, again)
    kept = without if kept is baseline else _refitted(kept, again)
    return Fit(kept, without, trials, again.constraints, tried)


def _strength(learning: Learning, fixed: float | None) -> float:
    if fixed is not None or learning.val is None:
        return STRENGTHS[0] if fixed is None else fixed
    scores = {strength: learning.embed(strength)[1].score for strength in (0.0, *STRENGTHS)}
    return max((score.quality, strength) for strength, score in scores.items() if score)[1]


def _refitted(candidate: Candidate, learning: Learning) -> Candidate:
    """Make the same choices of other facts."""
    model = learning.model(candidate.strength, candidate.given)
    if model.names == candidate.judged.names:
        model = replace(model, shares=candidate.model.shares)
    return replace(candidate, model=model)
