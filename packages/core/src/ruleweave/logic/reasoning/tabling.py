"""Finding the ground clauses that a goal may need, by resolution from left to right.

Each distinct call is solved once, and its answers go to all that wait for them, so cycles end.
Whatever is uncertain is assumed, and noted in the body of the ground clause.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from math import fsum
from typing import NamedTuple, TypeAlias

from ruleweave.logic import syntax as s
from ruleweave.logic.reasoning.matching import built_in, matching
from ruleweave.logic.reasoning.problog import Clause, Program, predicate
from ruleweave.logic.reasoning.terms import Value, Values, atom_name, known, number, value

Body: TypeAlias = tuple[s.Node, ...]
Pattern: TypeAlias = tuple[Value | None, ...]

_SLACK = 1e-9
"""How far rounding may take the probabilities of one choice above 1."""


class _Proof(NamedTuple):
    """The `goals` that are left, and what to do with `values` and `assumed` once none is."""

    goals: Body
    values: Values
    assumed: Body
    finish: Callable[[Values, Body], None]


@dataclass(frozen=True)
class _Unless(s.Node):
    """A negation whose inside, the atom `name`, has been explored."""

    name: str


@dataclass
class _Table:
    answers: dict[Pattern, str] = field(default_factory=dict)
    waiting: list[tuple[s.Call, _Proof]] = field(default_factory=list)


class Grounder:
    """Gathers the `bodies` of each ground atom, and the `choices` that they use.

    The names of atoms that the user did not write start with `#`.
    """

    def __init__(self, program: Program, most_steps: int) -> None:
        self.program, self.most_steps, self.steps = program, most_steps, 0
        self.bodies: dict[str, dict[Body, None]] = defaultdict(dict)
        self.choices: dict[tuple[Clause, frozenset[tuple[str, Value]]], dict[str, float]] = {}
        self._tables: dict[tuple[str, Pattern], _Table] = {}
        self._negations: dict[tuple[int, Pattern], str] = {}
        self._indexes: dict[object, dict[Pattern | None, list[tuple[Clause, int]]]] = {}
        self._stack: list[_Proof] = []

    def solve(self, goal: s.Node, values: Values) -> list[tuple[Values, Body]]:
        """Return each way in which a goal might hold, and what that assumes."""
        found: list[tuple[Values, Body]] = []
        self._stack.append(_Proof((goal,), values, (), lambda *proof: found.append(proof)))
        while self._stack:
            goals, values, assumed, finish = self._stack.pop()
            if goals:
                self._step(goals[0], _Proof(goals[1:], values, assumed, finish))
            else:
                finish(values, assumed)
        return found

    def _step(self, goal: s.Node, rest: _Proof) -> None:
        push, values = self._stack.append, rest.values
        match goal:
            case s.And(operands):
                push(rest._replace(goals=operands + rest.goals))
            case s.Or(operands):
                self._stack += (rest._replace(goals=(each, *rest.goals)) for each in operands)
            case s.Not():
                self._spend(goal)
                self._negate(goal, rest)
            case _Unless(name) if () not in self.bodies[name]:
                push(rest._replace(assumed=(*rest.assumed, s.Not(s.Call(name), span=goal.span))))
            case s.Compare() | s.Call("between", (_, _, _)) | s.Call("true", ()):
                for each in built_in(goal, values):
                    self._spend(goal)
                    push(rest._replace(values=each))
            case s.Call() if predicate(goal) in self.program.clauses:
                self._call(goal, rest)

    def _negate(self, goal: s.Not, rest: _Proof) -> None:
        key = id(goal), tuple(rest.values.get(each.name) for each in goal.free_variables)
        is_new = key not in self._negations
        name = self._negations.setdefault(key, f"#not{len(self._negations)}")
        # The inside is explored first: if it turns out to be certain, the proof ends here.
        self._stack.append(rest._replace(goals=(_Unless(name, span=goal.span), *rest.goals)))
        if is_new:
            bodies = self.bodies[name]
            self._stack.append(
                _Proof((goal.operand,), rest.values, (), lambda _, body: bodies.setdefault(body))
            )

    def _call(self, goal: s.Call, rest: _Proof) -> None:
        pattern = tuple(known(argument, rest.values) for argument in goal.arguments)
        if (table := self._tables.get((goal.name, pattern))) is None:
            table = self._tables[goal.name, pattern] = _Table()
            for clause, place in reversed(self._candidates(goal, pattern)):
                self._spend(goal)
                if (values := matching(clause.heads[place].arguments, pattern, {})) is not None:
                    finish = partial(self._conclude, table, clause, place)
                    self._stack.append(_Proof((clause.body,), values, (), finish))
        table.waiting.append((goal, rest))
        for answer, name in table.answers.items():
            self._resume(goal, rest, answer, name)

    def _candidates(self, goal: s.Call, pattern: Pattern) -> list[tuple[Clause, int]]:
        """Return the clauses whose heads have the pattern's constants, or a variable for one."""
        bound = tuple(place for place, each in enumerate(pattern) if each is not None)
        if (index := self._indexes.get((predicate(goal), bound))) is None:
            index = self._indexes[predicate(goal), bound] = defaultdict(list)
            for clause, place in self.program.clauses[predicate(goal)]:
                key = tuple(known(clause.heads[place].arguments[at], {}) for at in bound)
                index[None if None in key else key].append((clause, place))
        return index[tuple(pattern[at] for at in bound)] + index[None]

    def _conclude(
        self, table: _Table, clause: Clause, place: int, values: Values, body: Body
    ) -> None:
        head = clause.heads[place]
        answer = tuple(value(argument, values) for argument in head.arguments)
        if clause.chances:
            body = (*body, s.Call([*self._choice(clause, values)][place]))
        self.bodies[name := atom_name(head.name, answer)][body] = None
        if answer not in table.answers:
            table.answers[answer] = name
            for goal, rest in table.waiting:
                self._resume(goal, rest, answer, name)

    def _choice(self, clause: Clause, values: Values) -> dict[str, float]:
        """A clause makes an independent choice for each value of all its variables."""
        if (key := (clause, frozenset(values.items()))) not in self.choices:
            chances = [number(chance, values) for chance in clause.chances]
            for term, chance in zip(clause.chances, chances, strict=True):
                if not 0 <= chance <= 1:
                    raise term.span.error(f"a probability is from 0 to 1, and this is {chance:g}.")
            if (total := fsum(chances)) > 1 + _SLACK:
                raise clause.span.error(
                    f"these probabilities sum to {total:.10g}, which is over 1."
                )
            self.choices[key] = {f"#{len(self.choices)}.{n}": p for n, p in enumerate(chances)}
        return self.choices[key]

    def _resume(self, goal: s.Call, rest: _Proof, answer: Pattern, name: str) -> None:
        self._spend(goal)
        if (values := matching(goal.arguments, answer, rest.values)) is not None:
            assumed = rest.assumed if () in self.bodies[name] else (*rest.assumed, s.Call(name))
            self._stack.append(_Proof(rest.goals, values, assumed, rest.finish))

    def _spend(self, goal: s.Node) -> None:
        self.steps += 1
        if self.steps > self.most_steps:
            raise goal.span.error(
                f"grounding has taken {self.most_steps:,} steps, which is the limit, and is still "
                "at this goal. Bound the recursion, or raise `limits.steps`."
            )
