"""Reading confidence rules out of any RBM's weights (Tran and d'Avila Garcez, 2016)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ruleweave import UserError
from ruleweave.display import shown_as
from ruleweave_rbm.atoms import atom_text, joined
from ruleweave_rbm.machine import Floats, RuleMachine, check_epsilon
from ruleweave_rbm.reading import Unit, read_unit
from ruleweave_rbm.wording import exclusive_runs, formula_of


@dataclass(frozen=True)
class ExtractedRule:
    """One statement, and how faithful it is to the hidden `units` that it was read from.

    Attributes:
        fidelity: The share of those units' squared weights that the rule accounts for. If no
            states were given, a bias that does not suit the rule lowers it.
        agreement: On the states that were given, the mean of how often the rule holds where a unit
            is on, and how often it fails where the unit is off. Chance is 0.5.
    """

    formula: str
    confidence: float
    units: tuple[int, ...]
    fidelity: float = 1.0
    agreement: float | None = None

    def __str__(self) -> str:
        weight = "hard" if math.isinf(self.confidence) else f"{self.confidence:.12g}"
        agreement = "" if self.agreement is None else f", agreement {self.agreement:.2f}"
        return f"[{weight}]: {self.formula}.  % fidelity {self.fidelity:.2f}{agreement}"


@dataclass(frozen=True)
class Extraction:
    """Rules in the order of their units. Its `str` is a rules file.

    Attributes:
        fidelity: The share of all the squared weights that the rules account for.
        agreement: The mean over the hidden units that gave a rule, if states were given.
    """

    rules: tuple[ExtractedRule, ...]
    fidelity: float
    agreement: float | None

    _repr_html_ = shown_as("text")

    def __str__(self) -> str:
        return "\n".join(map(str, self.rules))


def extract_rules(
    weights: Any,
    hidden_bias: ArrayLike,
    names: Sequence[str],
    *,
    visible_bias: ArrayLike | None = None,
    states: ArrayLike | None = None,
    epsilon: float = 0.5,
    hard: float = math.inf,
    owners: ArrayLike | None = None,
) -> Extraction:
    """Give each hidden unit the "and" or "or" of its heaviest literals, at their mean weight.

    Adjacent units that have one confidence and never hold together are one statement, so a
    compiled machine gives its theory back.

    Args:
        weights: [visible, hidden], dense or sparse.
        hidden_bias: [hidden].
        names: That of each visible unit. For one of a one-hot group, use `atom_text`.
        visible_bias: [visible]. Each gives a rule of one literal, with confidence |bias| / ε.
        states: [states, visible] of 0 and 1. With these, a unit keeps the literals that agree best
            with its firing. Without, it keeps those that are closest to its weights.
        epsilon: ε, as in `compile_rbm`.
        hard: The confidence from which a rule is written as `[hard]`.
        owners: [hidden]. If it is known which units are one statement, a number for each.
    """
    if len(np.shape(weights)) != 2:
        raise UserError(f"the weights are {np.shape(weights)}. They must be [visible, hidden].")
    check_epsilon(epsilon)
    names = [*map(str, names)]
    matrix, biases = sparse.csc_array(weights, dtype=np.float64), np.asarray(hidden_bias, float)
    leanings = np.zeros(len(names)) if visible_bias is None else np.asarray(visible_bias, float)
    data = None if states is None else np.asarray(states, float)
    _check(matrix, biases, leanings, data, names)
    atoms, numbers = [*map(atom_text, names)], np.asarray(owners)
    if owners is not None and numbers.shape != biases.shape:
        raise UserError(f"there are {numbers.size:,} owners. Give one for each hidden unit.")
    parts = zip(matrix.indptr[:-1], matrix.indptr[1:], biases, strict=True)
    units = [
        read_unit(number, matrix.indices[start:end], matrix.data[start:end], bias, data)
        for number, (start, end, bias) in enumerate(parts)
        if matrix.data[start:end].any()
    ]

    def agreement(some: Sequence[Unit]) -> float | None:
        return float(np.mean([u.agreement for u in some])) if some and data is not None else None

    runs = exclusive_runs(units)
    if owners is not None:
        runs = ([*run] for _, run in groupby(units, lambda unit: numbers[unit.number]))
    rules = [
        ExtractedRule(
            formula_of(run, atoms),
            math.inf if run[0].confidence >= hard * (1 - 1e-6) else run[0].confidence,
            tuple(each.number for each in run),
            min(each.fidelity for each in run),
            agreement(run),
        )
        for run in runs
    ]
    for atom, bias in zip(atoms, leanings.tolist(), strict=True):
        rules += [ExtractedRule(joined([(atom, bias > 0)]), abs(bias) / epsilon, ())] * (bias != 0)
    if not units:
        return Extraction(tuple(rules), 1.0, None)
    squares = (matrix / abs(matrix).max()).power(2).sum(axis=0)[[each.number for each in units]]
    fidelity = float(np.average([each.fidelity for each in units], weights=squares))
    return Extraction(tuple(rules), fidelity, agreement(units))


def decompile(machine: RuleMachine) -> Extraction:
    """Read a compiled machine's weights back as one statement for each ground rule."""
    found = extract_rules(
        machine.weights, machine.hidden_bias, machine.variables, owners=machine.grounding
    )
    hard = machine.hard[machine.rule]
    rules = (replace(e, confidence=math.inf) if hard[e.units[0]] else e for e in found.rules)
    # A rule that can never hold has no unit to be read.
    unmet = np.delete(machine.origins, machine.grounding)
    weights = np.where(machine.hard, math.inf, machine.confidences)[unmet].tolist()
    return replace(found, rules=(*rules, *(ExtractedRule("false", each, ()) for each in weights)))


def _check(
    weights: Any, biases: Floats, leanings: Floats, states: Floats | None, names: Sequence[str]
) -> None:
    if weights.shape != (len(names), *biases.shape) or leanings.shape != (len(names),):
        raise UserError(
            f"the weights are {weights.shape}, with {len(names):,} names, {biases.size:,} hidden "
            f"biases and {leanings.size:,} visible ones. They must be [visible, hidden]."
        )
    if len({*names}) < len(names):
        raise UserError("two visible units have one name. Give each its own.")
    if not all(np.isfinite(each).all() for each in (weights.data, biases, leanings)):
        raise UserError("a weight or bias is not finite: training has diverged.")
    if states is not None and (
        states.shape[1:] != (len(names),) or not len(states) or not np.isfinite(states).all()
    ):
        raise UserError(f"the states must be [states, {len(names)}], with no blank.")
