"""Derived predicates: finding their definitions, and writing them out where they are used."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from graphlib import TopologicalSorter
from itertools import count

from ruleweave.limits import Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.symbols import Symbols
from ruleweave.names import label_key


class Definitions:
    """A theory's statements, sorted into constraints and the clauses of derived predicates."""

    def __init__(self, theory: s.Theory, symbols: Symbols, limits: Limits) -> None:
        self.limits = limits
        self.constraints: list[tuple[s.Statement, s.Node]] = []
        self.clauses: dict[str, list[tuple[s.Call, s.Node]]] = defaultdict(list)
        self._fresh = count()
        self._size = 0
        heads = [_defined_head(each.formula, symbols) for each in theory.statements]
        propositions = {head.name for head in heads if head and not head.arguments}
        for statement, defined in zip(theory.statements, heads, strict=True):
            formula = symbols.with_rows(statement.formula, propositions)
            if isinstance(formula, s.Clause) and defined:
                assert isinstance(formula.head, s.Call)
                self._define(statement, formula.head, formula.body, symbols)
            elif isinstance(formula, s.Clause):
                implication = s.Implies(formula.body, formula.head, span=formula.span)
                self.constraints.append((statement, implication))
            else:
                self.constraints.append((statement, formula))
        self.clauses = dict(self.clauses)
        self.strata = self._find_strata()
        self.recursive = {name for stratum in self.strata for name in stratum}
        self.unused = [*self._unused_bodies(symbols)]

    def expand(self, formula: s.Node) -> s.Node:
        """Write out all but recursive predicates, and give each bound variable its own name."""
        self._size = 0
        return self._expand(formula, {}, 0)

    def _expand(self, node: s.Node, names: dict[str, s.Node], depth: int) -> s.Node:
        self._size += 1
        if self._size > self.limits.nodes or depth > self.limits.nesting:
            limit = "nodes" if self._size > self.limits.nodes else "nesting"
            raise node.span.error(
                f"with its derived predicates written out, a rule passes `limits.{limit}` "
                f"({getattr(self.limits, limit):,}) here. Simplify it, or raise the limit."
            )
        if isinstance(node, s.Call | s.Compare):
            return self._atom(node, names, depth)
        if isinstance(node, s.Quantified):
            names = names | {variable.name: self._rename(variable) for variable in node.variables}
        if isinstance(node, s.Variable):
            return names[node.name]
        return node.map(lambda child: self._expand(child, names, depth))

    def _atom(self, written: s.Node, names: dict[str, s.Node], depth: int) -> s.Node:
        # Each `_` is a variable of its own, and means "some": `~cites(X, _)` is "X cites nothing".
        anonymous: list[s.Node] = []

        def term(node: s.Node) -> s.Node:
            if node == s.Variable("_"):
                anonymous.append(self._rename(node))
                return anonymous[-1]
            if isinstance(node, s.Variable) and node.name in names:
                new = names[node.name]
                return replace(new, span=node.span) if isinstance(new, s.Variable) else new
            return node.map(term)

        atom = written.map(term)
        if isinstance(atom, s.Call) and atom.name in self.clauses:
            self._check_arity(atom)
            if atom.name not in self.recursive:
                clauses = self.clauses[atom.name]
                cases = (self._case(*clause, atom.arguments, depth) for clause in clauses)
                atom = s.Or(tuple(cases), span=atom.span)
        elif isinstance(atom, s.Compare) and atom != written and atom.operator in ("=", "!="):
            left, right = s.literal(atom.left), s.literal(atom.right)
            if left is not None and right is not None:
                same = label_key(left) == label_key(right)
                atom = s.TRUE if same == (atom.operator == "=") else s.FALSE
        return _exists(anonymous, atom)

    def _case(self, head: s.Call, body: s.Node, arguments: Sequence[s.Node], depth: int) -> s.Node:
        """Return one clause's body, said of `arguments`."""
        names: dict[str, s.Node] = {}
        matches = []
        for parameter, argument in zip(head.arguments, arguments, strict=True):
            if isinstance(parameter, s.Variable) and parameter.name not in names:
                names[parameter.name] = argument
            elif parameter != s.Variable("_"):
                given = s.Variable(f"#{len(names)}", span=argument.span)
                matches.append(s.Compare("=", given, parameter, span=parameter.span))
                names[given.name] = argument
        whole = s.And((*matches, body), span=body.span)
        inner = [v for v in s.free_variables(whole) if v.name not in names and v.name != "_"]
        names |= {variable.name: self._rename(variable) for variable in inner}
        return _exists([names[v.name] for v in inner], self._expand(whole, names, depth + 1))

    def _rename(self, variable: s.Node) -> s.Variable:
        assert isinstance(variable, s.Variable)
        return s.Variable(f"{variable.spelling}#{next(self._fresh)}", span=variable.span)

    def _define(self, statement: s.Statement, head: s.Call, body: s.Node, symbols: Symbols) -> None:
        if statement.weight is not None:
            raise head.span.error(
                f"{head.name!r} is not in the data, so this is a definition, which takes no "
                f"weight.{symbols.suggest(head.name)}"
            )
        self.clauses[head.name].append((head, body))
        self._check_arity(head)

    def _check_arity(self, call: s.Call) -> None:
        wanted = len(self.clauses[call.name][0][0].arguments)
        if len(call.arguments) != wanted:
            raise call.span.error(
                f"{call.name!r} is defined with {wanted} argument(s), not {len(call.arguments)}."
            )

    def _uses(self, formula: s.Node) -> Iterator[s.Call]:
        calls = (atom for atom in s.atoms(formula) if isinstance(atom, s.Call))
        return (call for call in calls if call.name in self.clauses)

    def _find_strata(self) -> list[list[str]]:
        """Group the predicates that depend on themselves, each group after those that it uses."""
        names = list(self.clauses)
        index = {name: position for position, name in enumerate(names)}
        uses = {
            (index[name], index[call.name])
            for name, clauses in self.clauses.items()
            for _, body in clauses
            for call in self._uses(body)
        }
        if not uses:
            return []
        from scipy.sparse import csgraph, dok_array

        matrix = dok_array((len(names), len(names)))
        matrix[tuple(zip(*uses, strict=True))] = 1
        _, group = csgraph.connected_components(matrix, connection="strong")
        order: TopologicalSorter[int] = TopologicalSorter({each: [] for each in group})
        for user, used in sorted(uses):
            if group[user] != group[used]:
                order.add(group[user], group[used])
        cyclic = {group[user] for user, used in uses if group[user] == group[used]}
        return [
            [name for name in names if group[index[name]] == each]
            for each in order.static_order()
            if each in cyclic
        ]

    def _unused_bodies(self, symbols: Symbols) -> Iterator[s.Node]:
        """Yield the bodies of definitions that nothing uses, which are checked all the same."""
        formulas = [formula for _, formula in self.constraints]
        formulas += [body for clauses in self.clauses.values() for _, body in clauses]
        used = {call.name for formula in formulas for call in self._uses(formula)}
        for name, ((head, _), *_) in self.clauses.items():
            if name in used:
                continue
            # A slip in a constraint's head would otherwise make a definition that does nothing.
            if close := get_close_matches(name, symbols.of_arity(len(head.arguments)), 1, 0.8):
                raise head.span.error(
                    f"{name!r} is not in the data, and no rule uses it. Did you mean {close[0]!r}?"
                )
            yield from (body for _, body in self.clauses[name])


def _defined_head(formula: s.Node, symbols: Symbols) -> s.Call | None:
    if isinstance(formula, s.Clause) and isinstance(head := formula.head, s.Call):
        return None if symbols.knows(head.name) else head
    return None


def _exists(variables: list[s.Node], body: s.Node) -> s.Node:
    bound = tuple(each for each in variables if isinstance(each, s.Variable))
    return s.Quantified("exists", bound, body, span=body.span) if bound else body
