"""What hard rules make of some facts: the triples that must hold, and those that cannot.

A triple cannot hold if, with the facts and all that then follows, it breaks a rule. Many are tried
at once: each is a *guess*, and `r#if(G, X, Y)` holds if r(X, Y) is new under the guess G.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ruleweave import Limits, Schema
from ruleweave.logic import Theory, typecheck
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import Relation
from ruleweave.logic.fixpoint import consequences, saturate
from ruleweave.logic.joins import TooMany, holds, join
from ruleweave.logic.typed import Definition, Program, Ranging, Related
from ruleweave.logic.world import World
from ruleweave_kg.facts.facts import Facts
from ruleweave_kg.link.clauses import Clause, hard_clauses, relations_in
from ruleweave_kg.link.splits import Splits, among, joined
from ruleweave_kg.ranking import Ids

_GUESS = Ranging("#guess", "guess")
_AT_ONCE = 2**16


class Guarantee:
    """The hard rules of a program, on some facts.

    Attributes:
        names: Those of the rules.
        implied: The triples that follow from the facts, and are not among them.
        watched: Whether a triple of each relation could break a rule.

    Raises:
        UserError: If the facts break a rule.
    """

    def __init__(self, program: Program, facts: Facts, limits: Limits) -> None:
        clauses, self._facts = hard_clauses(program), facts
        self.names = [*dict.fromkeys(each.rule.name for each in clauses)]
        self._world = world = World(facts.graph(), program.schema, limits)
        for name, arguments in program.signatures.items():
            world.derived[name] = _empty([len(facts.entities)] * len(arguments))
        concluding = [
            (each.rule, Definition(each.head, each.scope)) for each in clauses if each.head
        ]
        world.derived |= {d.head.relation: world.relation(d.head.relation) for _, d in concluding}
        saturate([definition for _, definition in concluding], world)
        for denial in (each for each in clauses if not each.head):
            _refuse_broken(denial, world, facts)

        triples, causes = [np.zeros((0, 3), np.int64)], list[str]()
        for rule, definition in concluding:
            if (relation := facts.relation_ids.get(definition.head.relation)) is not None:
                heads, tails = consequences(definition, world).distinct().columns
                triples.append(np.c_[heads, np.full(len(heads), relation), tails])
                causes += [rule.name] * len(heads)
        every = np.concatenate(triples)
        new = ~among(every, facts.triples) & ~self._codes(every).duplicated()
        self.implied = Facts(facts.entities, facts.relations, every[new])
        self._causes = pd.Series(causes, self._codes(every), object)[new]

        self._read, relevant = _towards_denials(clauses)
        self.watched = np.isin(facts.relations, [*self._read])
        self._supposing = [
            Definition(each.head, each.scope)
            for clause in relevant
            for each in _supposing(clause)
            if each.head
        ]

    def summary(self) -> dict[str, dict[str, int]]:
        """Return `hard` in `metrics.json`."""
        return {name: {"implied": int((self._causes == name).sum())} for name in self.names}

    def settle(self, triples: Ids) -> tuple[NDArray[np.float32], NDArray[Any]]:
        """Return 1 for an implied triple, 0 for an excluded one, or NaN; and the rule, or ''."""
        implying = self._causes.reindex(self._codes(triples), fill_value="").to_numpy()
        excluding = np.array([*self.names, ""], object)[self.broken(triples)]
        truths = np.select([implying != "", excluding != ""], [1, 0], np.nan)
        return truths.astype(np.float32), implying + excluding

    def broken(self, triples: Ids) -> Ids:
        """Return the place in `names` of a rule that each triple would break by itself, or -1."""
        found, rows = np.full(len(triples), -1), np.flatnonzero(self.watched[triples[:, 1]])
        for start in range(0, len(rows), _AT_ONCE):
            some = rows[start : start + _AT_ONCE]
            found[some] = self._suppose(triples[some])
        return found

    def _suppose(self, triples: Ids) -> Ids:
        world, count = copy(self._world), len(triples)
        world.derived = {
            **world.derived,
            **{f"{name}#broken": _empty([count]) for name in self.names},
        }
        for name in self._read:
            sizes = count, *world.relation(name).sizes
            own = np.flatnonzero(triples[:, 1] == self._facts.relation_ids.get(name, -1))
            guesses = Relation((own, *triples[own, ::2].T), sizes, np.zeros(len(own), bool))
            world.derived[f"{name}#if"] = guesses if len(own) else _empty(sizes)
        try:
            saturate(self._supposing, world)
        except TooMany:
            if count == 1:
                raise
            return np.concatenate([*map(self._suppose, np.array_split(triples, 2))])
        found = np.full(count, -1)
        for place, name in reversed([*enumerate(self.names)]):
            found[world.derived[f"{name}#broken"].columns[0]] = place
        return found

    def _codes(self, triples: Ids) -> pd.Index:
        entities, relations = len(self._facts.entities), len(self._facts.relations)
        return pd.Index(np.ravel_multi_index(tuple(triples.T), (entities, relations, entities)))


def guarantee(rules: Theory | Program, facts: Facts, limits: Limits) -> Guarantee | None:
    """Return what the hard rules make of the facts, if there are any such rules."""
    stated = rules.statements if isinstance(rules, Theory) else rules.rules
    if not any(each.weight == "hard" for each in stated):
        return None
    if isinstance(rules, Theory):
        rules = typecheck(rules, Schema.of(facts.graph()), limits)
    return Guarantee(rules, facts, limits)


def guarantees(
    rules: Theory | Program, splits: Splits, limits: Limits
) -> tuple[Guarantee | None, Guarantee | None]:
    """Apply the hard rules to the training facts, and to those that the last model learns from."""
    first = guarantee(rules, splits.train, limits)
    if not splits.lent:
        return first, first
    return first, guarantee(rules, joined(splits.train, splits.val), limits)


def _refuse_broken(denial: Clause, world: World, facts: Facts) -> None:
    table = join(scope := denial.scope, world)
    if len(table := table.where(holds(scope.body, world, table))):
        case = (f"{v.spelling}={facts.entities[table.values[v][0]]}" for v in scope.variables)
        raise denial.rule.span.error(
            f"the training facts, with what the hard rules conclude from them, break this rule at "
            f"{', '.join(case) or 'the names that it has'}. Mend the facts, or give it a weight."
        )


def _towards_denials(clauses: Sequence[Clause]) -> tuple[set[str], list[Clause]]:
    """Return the relations through which a fact may break a rule, and the clauses on the way."""
    read: set[str] = set()
    while True:
        relevant = [each for each in clauses if not each.head or each.head.relation in read]
        if read == (read := {name for each in relevant for name in relations_in(each.body)}):
            return read, relevant


def _supposing(clause: Clause) -> Iterator[Clause]:
    """Yield clauses that give what is new under each guess, or the guesses that break a denial."""
    rule, body, head = clause
    for way in _newly(body):
        if head is None:
            yield Clause(rule, way, Related(f"{rule.name}#broken", (_GUESS,)))
        else:
            yield Clause(rule, s.And((way, s.Not(head))), _guessed(head))


def _newly(formula: s.Node) -> Iterator[s.Node]:
    """Yield each way for a formula to hold with a fact that is new under the guess."""
    if isinstance(formula, Related):
        yield _joinable(_guessed(formula))
    elif isinstance(formula, s.Quantified):
        yield from (replace(formula, body=way) for way in _newly(formula.body))
    elif isinstance(formula, s.Chain):
        for at, operand in enumerate(operands := formula.operands):
            rest = (*operands[:at], *operands[at + 1 :]) if isinstance(formula, s.And) else ()
            yield from (s.And((way, *map(_either, rest))) for way in _newly(operand))


def _either(formula: s.Node) -> s.Node:
    if isinstance(formula, Related):
        return s.Or((formula, _joinable(_guessed(formula))))
    return formula.map(_either)


def _guessed(atom: Related) -> Related:
    return Related(f"{atom.relation}#if", (_GUESS, *atom.arguments))


def _joinable(atom: Related) -> s.Node:
    """Name the places of a repeated variable apart, or the join would try every guess with it."""
    arguments, twins = [*atom.arguments], {}
    for at, each in enumerate(atom.arguments):
        if isinstance(each, Ranging) and each in atom.arguments[:at]:
            arguments[at] = twin = replace(each, name=f"{each.name}#{at}#twin")
            twins[twin] = s.Compare("=", twin, each)
    body = s.And((replace(atom, arguments=tuple(arguments)), *twins.values()))
    return s.Quantified("exists", tuple(twins), body) if twins else atom


def _empty(sizes: Sequence[int]) -> Relation:
    return Relation((np.zeros(0, np.int64),) * len(sizes), tuple(sizes), np.zeros(0, bool))
