"""Exact answers, by compiling a question to binary decision diagrams."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate

from ruleweave.errors import UserError
from ruleweave.limits import Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.decisions import Decisions, Diagram, OverBudget, decide
from ruleweave.logic.ordering import orders
from ruleweave.logic.reasoning.conflicts import impossible, said
from ruleweave.logic.reasoning.counting import Counting
from ruleweave.logic.reasoning.encoding import Encoding
from ruleweave.logic.reasoning.question import Answer, Atoms, Question, atom_names
from ruleweave.logic.source import Span


def compile_and_count(question: Question, limits: Limits) -> Answer:
    """Try each order of the variables until one keeps the diagrams within `limits.nodes`."""
    for attempt, order in enumerate(orders([*_groups(question)])):
        # An order that looks worse and is not tends to be far better, so it gets less room.
        nodes = limits.nodes // 4 if attempt else limits.nodes
        encoding = Encoding(question, order)
        with suppress(OverBudget):
            return decide(partial(_answer, question, encoding), len(encoding.odds), nodes)
    raise UserError(
        f"{question.source}: an exact answer needs a decision diagram of over {limits.nodes:,} "
        "nodes, which is the limit: too many atoms depend on each other. Simplify the rules, give "
        "more of the atoms, sample with the method 'rbm', or raise `limits.nodes`."
    )


def _groups(question: Question) -> Iterator[Sequence[Hashable]]:
    """Yield what each clause and statement ties together. `Encoding` says what the keys are."""
    keys = {name: (next(iter(choice)),) for choice in question.choices for name in choice}

    def tied(formula: s.Node) -> list[Hashable]:
        return [keys.get(name, name) for name in atom_names(formula) if name not in question.given]

    for name, formula in question.definitions.items():
        yield from ([*tied(body), name] for body in formula.children())
    for number, statement in enumerate(question.statements):
        yield [*tied(statement.formula), *[number] * (statement.weight != "hard")]
    yield from ([keys.get(name, name)] for name in (*question.variables, *keys))


def _answer(question: Question, encoding: Encoding, decisions: Decisions) -> Answer:
    variables = [decisions.variable(level) for level in range(len(encoding.odds))]
    values = encoding.atoms(decisions, variables)
    # What is given is put in place at once, as that often cuts the problem into easy parts.
    clamps = {name: each for name, each in question.given.items() if name in values}
    constants = [decisions.false, decisions.true]
    atoms = _defined(question, decisions, values | {n: constants[v] for n, v in clamps.items()})
    hard = [truth for _, truth in _demands(question, atoms)]
    soft = [
        decisions.equivalence(variables[level], atoms.truth(question.statements[number].formula))
        for number, level in encoding.statements.items()
    ]
    evidence = decisions.forall([*hard, *soft])
    if not evidence.satisfiable():
        raise _conflict(_demands(question, _defined(question, decisions, values)), decisions)
    counting = Counting(decisions, encoding.odds)
    marginals = counting.marginals({n: atoms.values[n] for n in question.queries}, evidence)
    if encoding.peak_odds != encoding.odds:
        counting = Counting(decisions, encoding.peak_odds)
    world = encoding.atoms(decisions, [constants[each] for each in counting.best(evidence)])
    best = _defined(question, decisions, world | {n: constants[v] for n, v in clamps.items()})
    return Answer(marginals, {name: int(best.values[name].valid()) for name in question.queries})


def _defined(question: Question, decisions: Decisions, values: Mapping[str, Diagram]) -> Atoms:
    atoms = Atoms(decisions, {**values}, decisions.true, decisions.false)
    atoms.define(question)
    return atoms


def _demands(question: Question, atoms: Atoms) -> list[tuple[Span, Diagram]]:
    """Return all that must hold, and where each was said."""
    demands = [(each.span, each.formula) for each in question.statements if each.weight == "hard"]
    for name, truth in question.given.items():
        atom = s.Call(name)
        demands.append((said(f"{name}={truth}", "given"), atom if truth else s.Not(atom)))
    return [(span, atoms.truth(formula)) for span, formula in demands]


def _conflict(demands: Sequence[tuple[Span, Diagram]], decisions: Decisions) -> UserError:
    """Name demands that cannot hold together, though they could without any one of them."""
    ranked = sorted(enumerate(demands), key=lambda each: -(each[1][1].node_level() or 0))
    truths = [truth for _, (_, truth) in ranked]
    before = [*accumulate(truths, decisions.conjunction, initial=decisions.true)]
    needed, kept = [], decisions.true
    for (number, (_, truth)), earlier in zip(ranked[::-1], before[-2::-1], strict=True):
        if decisions.conjunction(earlier, kept).satisfiable():
            needed.append(number)
            kept = decisions.conjunction(kept, truth)
    return impossible([demands[number][0] for number in sorted(needed)])
