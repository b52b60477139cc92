"""Everything that is known once a model of a knowledge base is trained."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ruleweave.logic.syntax import Call, Clause, Theory
from ruleweave_kg.facts.facts import Facts
from ruleweave_kg.link.answers import named
from ruleweave_kg.link.constraints import for_unsettled
from ruleweave_kg.link.evaluation import Ranks, assess
from ruleweave_kg.link.experiment import LinkExperiment
from ruleweave_kg.link.fitting import Candidate, Fit
from ruleweave_kg.link.model import LinkModel
from ruleweave_kg.link.splits import joined
from ruleweave_kg.ranking import rank_metrics


@dataclass(frozen=True)
class Outcome:
    """A fit, and how it fares against the held-out facts and the rules.

    Attributes:
        test: The ranks of the test facts.
        facts: The contents of `facts.csv`.
        predictions: The contents of `predictions.csv`.
        metrics: The contents of `metrics.json`.
    """

    experiment: LinkExperiment
    fit: Fit
    test: Ranks
    facts: pd.DataFrame
    predictions: pd.DataFrame
    metrics: Mapping[str, Any]

    @classmethod
    def of(cls, experiment: LinkExperiment, fit: Fit) -> Self:
        splits, kept, baseline = experiment.splits, fit.kept, fit.baseline
        known = joined(splits.train, splits.val, splits.test)
        val_facts = replace(known, triples=splits.val.triples)

        def assessed(candidate: Candidate) -> tuple[Ranks, Ranks, dict[str, Any]]:
            test, answers = assess(candidate.model, splits.test, known)
            return test, assess(candidate.judged, val_facts, known)[0], answers

        test, val, answers = assessed(kept)
        before = (test, val) if kept is baseline else assessed(baseline)[:2]
        trial = next((each for each in fit.trials if each.strength == kept.strength), None)
        metrics = {
            **_metrics(test, val, "link"),
            "alone": {name: _metrics(test, val, name) for name in kept.model.names},
            "without_rules": _metrics(*before, "link"),
            "without_reverses": _metrics(
                _without(test, splits.given_away["test"]),
                _without(val, splits.given_away["val"]),
                "link",
            ),
            "rules": dict(_rule_records(fit)),
            **({"hard": hard.summary()} if (hard := kept.model.hard) else {}),
            "training": {
                "strength": kept.strength,
                "given_rules": kept.given,
                "rules_tried": fit.tried,
                "derived": _derived(experiment.theory, splits.train),
                "epoch": trial and trial.epoch,
                "refitted": splits.lent,
            },
            "mix": _mix(kept.model),
            "data": splits.summary(),
        }
        parts = {"train": kept.model.facts, "val": splits.val, "test": splits.test}
        if splits.lent:
            del parts["val"]
        tables = (named(each, each.triples).assign(split=name) for name, each in parts.items())
        facts = pd.concat(tables, ignore_index=True)
        return cls(experiment, fit, test, facts, _predictions(splits.test, test, answers), metrics)


def _metrics(test: Ranks, val: Ranks, name: str) -> dict[str, Any]:
    return {
        split: {"link": rank_metrics(ranks[name]) | {"rows": len(ranks[name]) // 2}}
        if name in ranks
        else {}
        for split, ranks in {"test": test, "val": val}.items()
    }


def _without(ranks: Ranks, facts: NDArray[np.bool_]) -> Ranks:
    return {name: each[~np.tile(facts, 2)] for name, each in ranks.items() if not facts.all()}


def _derived(theory: Theory, facts: Facts) -> list[str]:
    """Return the predicates that `:-` defines and no fact has."""
    heads = (each.formula.head for each in theory.statements if isinstance(each.formula, Clause))
    return sorted({head.name for head in heads if isinstance(head, Call)} - {*facts.relations})


def _mix(model: LinkModel) -> dict[str, dict[str, float]]:
    sides = model.shares.astype(float).round(6).reshape(2, -1).T.tolist()
    return {
        relation: {"tail": tail, "head": head}
        for relation, (tail, head) in zip(model.facts.relations, sides, strict=True)
    }


def _rule_records(fit: Fit) -> Iterator[tuple[str, dict[str, Any]]]:
    after = before = _audits(fit, fit.kept.model)
    if fit.kept is not fit.baseline:
        before = _audits(fit, fit.baseline.model)
    for each, own, without in zip(fit.constraints, after, before, strict=True):
        record = {"groundings": len(each.triples), **own, "weight": each.weight}
        if each.whole > len(each.triples):
            record["sampled_from"] = each.whole
        yield each.rule.name, record | {"without_rules": without}


def _audits(fit: Fit, model: LinkModel) -> list[dict[str, Any]]:
    predicted = for_unsettled(fit.constraints, lambda triples: model.score_triples(triples) > 0.5)
    holds = (each.holds(found) for each, found in zip(fit.constraints, predicted, strict=True))
    return [
        {"satisfaction": float(each.mean()) if len(each) else 1.0, "violations": int((~each).sum())}
        for each in holds
    ]


def _predictions(test: Facts, ranks: Ranks, answers: Mapping[str, Any]) -> pd.DataFrame:
    table, names = named(test, test.triples), np.array([*test.entities, ""], object)
    table.insert(0, "id", np.arange(len(test)))
    found, none = {**answers, **ranks}, np.zeros(0, int)
    scores, places, best = (
        found.get(key, none).reshape(2, -1) for key in ("score", "link", "best")
    )
    table["score"] = scores.mean(axis=0)
    for side, end in enumerate(("tail", "head")):
        table[f"{end}_rank"] = places[side]
        table[f"best_{end}"] = pd.Series(names[best[side]], dtype=str)
    return table
