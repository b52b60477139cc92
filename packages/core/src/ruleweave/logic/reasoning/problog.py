"""Reading a theory as a function-free ProbLog program."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ruleweave.errors import suggest
from ruleweave.logic import syntax as s
from ruleweave.logic.reasoning.terms import check_argument, check_term
from ruleweave.logic.source import Span

Predicate = tuple[str, int]

BUILT_IN = {("true", 0), ("fail", 0), ("false", 0), ("between", 3)}
_QUESTIONS = {("query", 1), ("evidence", 1), ("evidence", 2)}
_UNSUPPORTED = {
    *("findall", "all", "setof", "bagof", "aggregate_all", "call", "once", "subquery", "clause"),
    *("assert", "asserta", "assertz", "retract", "consult", "use_module", "write", "writeln", "nl"),
    *("member", "append", "length", "select", "functor", "arg", "succ", "plus", "utility"),
    *("var", "nonvar", "atom", "atomic", "number", "integer", "float", "ground"),
}


class Fact(s.Call):
    """An atom of the data, which is no request, whatever its name."""


@dataclass(frozen=True, eq=False)
class Clause:
    """`body` makes one of `heads` true, by `chances`. With no chances, there is one sure head."""

    heads: tuple[s.Call, ...]
    chances: tuple[s.Node, ...]
    body: s.Node
    span: Span


@dataclass(frozen=True)
class Request:
    """An atom that is asked about, or seen to be `truth`, wherever `body` holds."""

    atom: s.Call
    body: s.Node
    span: Span
    truth: bool | None = None


@dataclass
class Program:
    """The clauses of each predicate, each with the place of that head, and what is requested."""

    clauses: dict[Predicate, list[tuple[Clause, int]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    requests: list[Request] = field(default_factory=list)

    def check(self, goal: s.Node) -> None:
        """Refuse a goal that is not supported, or that no clause could answer."""
        if isinstance(goal, s.Compare):
            check_term(goal)
        elif isinstance(goal, s.Call):
            if predicate(goal) not in self.clauses and predicate(goal) not in BUILT_IN:
                raise goal.span.error(self._unknown(goal))
            for argument in goal.arguments:
                check_argument(argument)
        elif isinstance(goal, s.And | s.Or | s.Not):
            for child in goal.children():
                self.check(child)
        else:
            kinds = {s.Implies: "if-then-else and arrows", s.Quantified: "quantifiers"}
            what = kinds.get(type(goal), "'::', '^' and '<->'")
            raise goal.span.error(f"{what} are not supported in a body. Use ',', ';' and '\\+'.")

    def _unknown(self, goal: s.Call) -> str:
        if arities := [arity for name, arity in self.clauses if name == goal.name]:
            return f"{goal.name!r} takes {arities[0]} argument(s), not {len(goal.arguments)}."
        if goal.name in _UNSUPPORTED:
            return f"the built-in {goal.name}/{len(goal.arguments)} is not supported."
        return f"no clause defines {goal.name!r}.{suggest(goal.name, dict([*self.clauses]))}"


def predicate(atom: s.Call) -> Predicate:
    return atom.name, len(atom.arguments)


def is_program(theory: s.Theory) -> bool:
    """Tell whether a theory has '::', a query or evidence, or is Datalog with variables."""
    parts = [_split(statement.formula) for statement in theory.statements]
    if any(is_request(head) or any(map(_is_chance, head.walk())) for head, _ in parts):
        return True
    plain = all(statement.weight is None for statement in theory.statements)
    clauses = [each.formula for each in theory.statements if isinstance(each.formula, s.Clause)]
    facts = all(isinstance(head, s.Call) for head, _ in parts)
    return plain and facts and any(clause.free_variables for clause in clauses)


def read_program(theory: s.Theory) -> Program:
    program, goals = Program(), []
    for statement in theory.statements:
        if statement.weight is not None:
            raise statement.span.error("a program with query or evidence takes no [weights].")
        head, body = _split(_named_apart(statement.formula))
        goals.append(body)
        if isinstance(head, s.Call) and is_request(head):
            program.requests.append(request := _request(head, body, statement.span))
            goals.append(request.atom)
        else:
            clause = _clause(head, body, statement.span)
            for place, atom in enumerate(clause.heads):
                program.clauses[predicate(atom)].append((clause, place))
    for goal in goals:
        program.check(goal)
    return program


def open_atoms(program: Program) -> Iterator[s.Call]:
    """Yield an atom for each predicate, with a variable for each argument."""
    for (name, arity), ((clause, place), *_) in program.clauses.items():
        variables = tuple(s.Variable(f"_#{number}") for number in range(arity))
        yield s.Call(name, variables, span=clause.heads[place].span)


def _split(formula: s.Node) -> tuple[s.Node, s.Node]:
    if isinstance(formula, s.Implies) and formula.head.span.start > formula.body.span.start:
        return formula, s.TRUE  # '<-' is an old spelling of ':-', and '->' is not.
    if isinstance(formula, s.Clause | s.Implies):
        return formula.head, formula.body
    return formula, s.TRUE


def _clause(head: s.Node, body: s.Node, span: Span) -> Clause:
    options = head.operands if isinstance(head, s.Or) else (head,)
    chances = tuple(each.probability for each in options if isinstance(each, s.Chance))
    if len(options) > max(len(chances), 1):
        raise head.span.error("each head of a disjunction needs a probability, as in 0.3::a.")
    for chance in chances:
        if isinstance(chance, s.Call) and chance.name == "t":
            raise chance.span.error("learnable probabilities, t(_), are not supported.")
        check_term(chance)
    heads = (_head(each.atom if isinstance(each, s.Chance) else each) for each in options)
    return Clause(tuple(heads), chances, body, span)


def _head(node: s.Node) -> s.Call:
    if isinstance(node, s.Not):
        raise node.span.error(
            "directives, denials and negated heads are not supported in a ProbLog program."
        )
    if not isinstance(node, s.Call):
        raise node.span.error(
            "a ProbLog program has facts and clauses only. Write head :- body, or evidence(atom)."
        )
    if predicate(node) in BUILT_IN or is_request(node):
        raise node.span.error(f"{node.name!r} is built in, so it cannot be defined.")
    for argument in node.arguments:
        check_argument(argument)
    return node


def _request(head: s.Call, body: s.Node, span: Span) -> Request:
    atom, *rest = head.arguments
    if rest and s.literal(rest[0]) not in ("true", "false"):
        raise rest[0].span.error("evidence is true or false.")
    truth = None if head.name == "query" else not rest or s.literal(rest[0]) == "true"
    if isinstance(atom, s.Not) and truth is not None:
        atom, truth = atom.operand, not truth
    if not isinstance(atom, s.Call) or predicate(atom) in BUILT_IN:
        raise atom.span.error(
            f"only an atom is supported in {head.name}(...). Define one for this."
        )
    return Request(atom, body, span, truth)


def _named_apart(node: s.Node) -> s.Node:
    if node == s.Variable("_"):
        return replace(node, name=f"_#{node.span.start}")
    return node.map(_named_apart)


def is_request(head: s.Node) -> bool:
    return type(head) is s.Call and predicate(head) in _QUESTIONS


def _is_chance(node: s.Node) -> bool:
    return isinstance(node, s.Chance)
