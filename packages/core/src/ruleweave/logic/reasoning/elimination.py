"""Exact answers by bucket elimination, whose tables are exponential in the treewidth alone."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruleweave.logic import syntax as s
from ruleweave.logic.ordering import orders
from ruleweave.logic.reasoning.question import Answer, Atoms, Question, atom_names
from ruleweave.logic.semantics import Boolean

Table = NDArray[np.float64]
Scopes = dict[str, list[str]]
"""The axes of each atom's table, in the order of elimination, and so with that atom first."""

_HEAVIEST = 1e8
"""Past this sum of weights, rounding could hide a small one."""


class Impossible(Exception):
    """No world meets the hard statements and what is given."""


class _Factor(NamedTuple):
    formula: s.Node
    weight: float
    atoms: list[str]


def eliminate(question: Question, most_states: int) -> Answer | None:
    """Answer a question with no choice or recursion, if its tables have at most `most_states`."""
    weights = [each.weight for each in question.statements if isinstance(each.weight, float)]
    if question.choices or sum(weights) > _HEAVIEST or any(cycle for _, cycle in question.strata):
        return None
    factors = [*_factors(question)]
    free = [
        name for name in (*question.variables, *question.definitions) if name not in question.given
    ]
    if (
        scopes := _plan([*(each.atoms for each in factors), *([n] for n in free)], most_states)
    ) is None:
        return None
    best = {**question.given}
    for name, table in reversed(_conditionals(factors, scopes, question.given, np.maximum).items()):
        later = [best[other] for other in scopes[name][1:]]
        best[name] = int(table.item(1, *later) > table.item(0, *later))
    marginals = {name: float(truth) for name, truth in question.given.items()}
    joints = _conditionals(factors, scopes, question.given, np.logaddexp)
    for name, (_, *rest) in reversed(scopes.items()):
        joints[name] = np.exp(joints[name])
        if rest:
            others = (axis for axis, other in enumerate(scopes[rest[0]]) if other not in rest)
            joints[name] *= joints[rest[0]].sum(axis=tuple(others))
        marginals[name] = float(joints[name][1].sum() / joints[name].sum())
    return Answer(
        {n: marginals[n] for n in question.queries}, {n: best[n] for n in question.queries}
    )


def _factors(question: Question) -> Iterator[_Factor]:
    statements = [(each.formula, each.weight) for each in question.statements]
    statements += [(s.Iff(s.Call(n), body), "hard") for n, body in question.definitions.items()]
    for formula, weight in statements:
        atoms = [name for name in dict.fromkeys(atom_names(formula)) if name not in question.given]
        yield _Factor(formula, weight if isinstance(weight, float) else np.inf, atoms)


def _conditionals(
    factors: Sequence[_Factor],
    scopes: Scopes,
    given: Mapping[str, int],
    combine: Callable[[Table, Table], Table],
) -> dict[str, Table]:
    """Return log P(atom | the rest of its scope), with earlier atoms summed or maximised out."""
    position = {name: place for place, name in enumerate(scopes)}
    tables = {name: np.zeros([2] * len(scope)) for name, scope in scopes.items()}
    for formula, weight, atoms in factors:
        scope = scopes[min(atoms, key=position.__getitem__)] if atoms else []
        values = {name: given[name] for name in atom_names(formula) if name in given}
        axes = {name: np.arange(2.0).reshape(_shape([name], scope)) for name in atoms}
        cost = np.where(Atoms(Boolean(), values | axes, 1.0, 0.0).truth(formula), 0.0, weight)
        if np.isinf(cost).all():
            raise Impossible
        if scope:
            tables[scope[0]] -= cost
    for name, (_, *rest) in scopes.items():
        message = combine(*tables[name])
        if np.isinf(peak := message.max()):
            raise Impossible
        tables[name] -= np.where(np.isinf(message), 0.0, message)
        if rest:
            tables[rest[0]] += np.reshape(message - peak, _shape(rest, scopes[rest[0]]))
    return tables


def _shape(atoms: Sequence[str], scope: Sequence[str]) -> list[int]:
    return [2 if name in atoms else 1 for name in scope]


def _plan(groups: Sequence[Sequence[str]], most_states: int) -> Scopes | None:
    """Take the atom with fewest neighbours each time or, failing that, a diagram's order."""
    if any(len(group) >= most_states.bit_length() for group in groups):
        return None
    greedy = _scopes(groups, None, most_states)
    for order in orders(groups) if greedy is None else ():
        place = {name: -position for position, name in enumerate(order)}
        if found := _scopes(groups, place, most_states):
            return found
    return greedy


def _scopes(
    groups: Sequence[Sequence[str]], place: Mapping[str, int] | None, most_states: int
) -> Scopes | None:
    """Eliminate the atoms by their `place` or, with none, by how few neighbours they have."""
    near: dict[str, set[str]] = defaultdict(set)
    for group in groups:
        for name in group:
            near[name].update(group)

    def rank(name: str) -> int:
        return len(near[name]) if place is None else place[name]

    heapify(queue := [(rank(name), name) for name in near])
    done: dict[str, set[str]] = {}
    while queue:
        ranked, name = heappop(queue)
        if name in done or ranked != rank(name):
            continue
        done[name] = near[name]
        if (most_states := most_states - 2 ** (len(near[name]) - 1)) < 0:
            return None
        for other in near[name] - {name}:
            near[other] |= near[name]
            near[other].remove(name)
            heappush(queue, (rank(other), other))
    position = {name: place for place, name in enumerate(done)}
    return {name: sorted(scope, key=position.__getitem__) for name, scope in done.items()}
