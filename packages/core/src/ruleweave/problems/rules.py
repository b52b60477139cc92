"""The best world of a rules file, as a MaxSAT problem."""

from dataclasses import dataclass, field
from math import log
from typing import Any, ClassVar, NamedTuple, Self

from numpy.typing import ArrayLike

from ruleweave.errors import counted
from ruleweave.limits import DEFAULT_LIMITS, Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.nesting import deep_recursion, paused_collection
from ruleweave.logic.reasoning.encoding import left_over
from ruleweave.logic.reasoning.question import Atoms, Question
from ruleweave.logic.semantics import Boolean
from ruleweave.problems.answers import flags
from ruleweave.problems.sat import MaxSAT
from ruleweave.problems.solver import WrongAnswer
from ruleweave.problems.tseitin import FALSE, TRUE, Tseitin
from ruleweave.problems.weights import as_weights, total


class _Demand(NamedTuple):
    """A formula, and what breaking it costs, or None if it must hold."""

    formula: s.Node
    weight: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Rules(MaxSAT):
    """A most probable world of what `infer` takes: `Rules.of(rw.logic.ask(rules))`.

    To a solver it is a `MaxSAT` problem, whose first variables are the atoms that are not defined.
    The verifier reads only those, and evaluates the original formulas. The objective is the weight
    of the broken statements or, for a ProbLog program, −ln of the world's probability.
    """

    kind: ClassVar[str] = "rules"

    question: Question = field(kw_only=True)

    @classmethod
    @deep_recursion()
    @paused_collection()
    def of(cls, question: Question, limits: Limits = DEFAULT_LIMITS) -> Self:
        """Encode a question, in at most `limits.nodes` variables."""
        writer = Tseitin(limits.nodes)
        atoms = Atoms(writer, {name: writer.variable() for name in _free(question)}, TRUE, FALSE)
        atoms.define(question, writer.named)
        for choice in question.choices:
            earlier = FALSE  # The ladder encoding of "at most one".
            for taken in (atoms.values[name] for name in choice):
                earlier = writer.named(earlier)
                writer.demand(writer.implication(earlier, writer.negation(taken)))
                earlier = writer.disjunction(earlier, taken)
        for formula, weight in _demands(question):
            writer.demand(atoms.truth(formula), weight)
        encoded = writer.problem()
        return cls(encoded.clauses, encoded.weights, encoded.hard, question=question)

    def __str__(self) -> str:
        atoms = len(_free(self.question)) + len(self.question.definitions)
        return f"{counted(atoms, 'atom')}, as {super().__str__()}"

    @deep_recursion()
    def verify(self, answer: ArrayLike) -> float:
        world, costs = self._world(answer), []
        for choice in self.question.choices:
            if len(taken := [name for name in choice if world.values[name]]) > 1:
                raise WrongAnswer(f"the world has both {taken[0]} and {taken[1]} of one choice.")
        for formula, weight in _demands(self.question):
            if not world.truth(formula):
                if weight is None:
                    raise WrongAnswer(str(formula.span.error("the world breaks this.")))
                costs.append(weight)
        return total(as_weights(costs, len(costs), "statements"))

    @deep_recursion()
    def solution(self, answer: ArrayLike) -> Any:
        """Map each atom that is asked about to 0 or 1."""
        values = self._world(answer).values
        return {name: values[name] for name in self.question.queries}

    def _world(self, answer: ArrayLike) -> Atoms:
        truths = flags(answer, self.clauses.variables, "variable").astype(int).tolist()
        world = Atoms(Boolean(), dict(zip(_free(self.question), truths, strict=False)), 1, 0)
        world.define(self.question)
        return world


def _free(question: Question) -> list[str]:
    return [*question.variables, *(name for choice in question.choices for name in choice)]


def _demands(question: Question) -> list[_Demand]:
    """List the statements, what is given, and the price of each outcome of each choice."""
    demands = [
        _Demand(each.formula, each.weight if isinstance(each.weight, float) else None)
        for each in question.statements
    ]
    for name, truth in question.given.items():
        demands.append(_Demand(s.Call(name) if truth else s.Not(s.Call(name)), None))
    for choice in question.choices:
        avoided: list[s.Node] = [s.Not(s.Call(name)) for name in choice]
        avoided.append(s.Or(tuple(map(s.Call, choice))))
        for formula, chance in zip(avoided, [*choice.values(), left_over(choice)], strict=True):
            demands.append(_Demand(formula, max(0.0, -log(chance)) if chance > 0 else None))
    return demands
