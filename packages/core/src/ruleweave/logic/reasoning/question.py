"""The contract between `infer` and an `inference` component: `f(question, limits, **options)`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ruleweave.display import shown_as
from ruleweave.errors import UserError, listing
from ruleweave.logic import syntax as s
from ruleweave.logic.evaluate import evaluate
from ruleweave.logic.nesting import deep_recursion
from ruleweave.logic.semantics import Array, Boolean, Groups, Semantics
from ruleweave.logic.strata import strata


@dataclass(frozen=True)
class Answer:
    """The probability of each atom asked about, and its value in a most probable world."""

    marginals: dict[str, float]
    best: dict[str, int]

    _repr_html_ = shown_as("answer")

    def __repr__(self) -> str:
        shown = [f"{name!r}: {p:.4g}" for name, p in islice(self.marginals.items(), 8)]
        return f"Answer({', '.join(shown)}{', ...' * (len(self.marginals) > 8)})"


@dataclass(frozen=True)
class Question:
    """A distribution over worlds, and what is asked of it. An atom is a `Call` with no arguments.

    A world gives each of `variables` a value, and takes at most one atom of each of `choices`.
    If it meets `given` and the hard statements, its weight is the product of its choices' chances
    and exp(the sum of the weights of the other statements that hold).

    Attributes:
        statements: Formulas of connectives and atoms. A weight is a positive number or `hard`.
        choices: Atoms that exclude each other, with their probabilities, which sum to at most 1.
        definitions: The formula of each remaining atom, read as a stratified least fixpoint.
        source: The name of the rules' file, for messages.
    """

    queries: Sequence[str]
    variables: Sequence[str] = ()
    statements: Sequence[s.Statement] = ()
    given: Mapping[str, int] = field(default_factory=dict)
    choices: Sequence[Mapping[str, float]] = ()
    definitions: Mapping[str, s.Node] = field(default_factory=dict)
    source: str = "<rules>"

    def __post_init__(self) -> None:
        for names, recursive in self.strata:
            if recursive:
                _refuse_negation(s.Or(tuple(self.definitions[name] for name in names)), {*names})

    def __repr__(self) -> str:
        return f"Question(queries: {listing(self.queries)})"

    @cached_property
    def strata(self) -> list[tuple[list[str], bool]]:
        """The defined atoms in groups, each after those that it uses, and whether it recurs."""
        return strata({name: [*atom_names(body)] for name, body in self.definitions.items()})

    @deep_recursion()
    def energy(self, states: NDArray[np.int8]) -> NDArray[np.float64]:
        """Sum the weights that each row of `variables` breaks, which makes this an `EnergyModel`.

        Raises:
            UserError: If there are choices or definitions.
        """
        if self.choices or self.definitions:
            raise UserError(
                "this method takes weighted formulas only, and no '::' or definitions with ':-'. "
                "Use the method 'exact'."
            )
        columns = dict(zip(self.variables, states.T.astype(np.float64), strict=True))
        atoms, total = Atoms(Boolean(), columns, 1.0, 0.0), np.zeros(len(states))
        for statement in self.statements:
            weight = statement.weight if isinstance(statement.weight, float) else np.inf
            total += np.where(atoms.truth(statement.formula), 0.0, weight)
        return total


@dataclass(frozen=True)
class Atoms:
    """The truth of each atom by its name, in some semantics."""

    semantics: Semantics
    values: dict[str, Array]
    true: Array
    false: Array

    def truth(self, formula: s.Node) -> Array:
        return evaluate(formula, self.semantics, self)

    def define(self, question: Question, kept: Callable[[Array], Array] = lambda x: x) -> None:
        """Add the defined atoms, as `kept` gives them. Those in a cycle start false, and grow."""
        for names, _ in question.strata:
            self.values.update(dict.fromkeys(names, self.false))
            users: dict[str, list[str]] = {name: [] for name in names}
            for name in names:
                for used in users.keys() & atom_names(question.definitions[name]):
                    users[used].append(name)
            due = dict.fromkeys(names)
            # In any world, each pass but the last makes another atom true.
            for _ in names:
                for name in [*due]:
                    del due[name]
                    truth = kept(self.truth(question.definitions[name]))
                    if truth != self.values[name]:
                        self.values[name] = truth
                        due.update(dict.fromkeys(users[name]))

    def leaf(self, node: s.Node) -> Array:
        if isinstance(node, s.Call):
            return self.values[node.name]
        return self.true if node == s.TRUE else self.false

    def quantify(self, node: s.Quantified, combine: Callable[[Array, Groups], Array]) -> Array:
        raise TypeError("a question has no quantifiers")


def atom_names(formula: s.Node) -> Iterator[str]:
    return (atom.name for atom in s.atoms(formula) if isinstance(atom, s.Call))


def _refuse_negation(node: s.Node, cycle: set[str]) -> None:
    if isinstance(node, s.And | s.Or):
        for operand in node.operands:
            _refuse_negation(operand, cycle)
    elif not isinstance(node, s.Call) and not cycle.isdisjoint(atom_names(node)):
        raise node.span.error(
            "recursion through negation is not supported: this depends on the head of its own "
            "clause, so there is no least fixpoint."
        )
