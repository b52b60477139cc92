"""Derived predicates: finding their definitions, and writing them out where they are used."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import count

from ruleweave.errors import suggest
from ruleweave.limits import Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.strata import strata
from ruleweave.logic.symbols import Symbols
from ruleweave.names import label_key


class Definitions:
    """A theory's statements, sorted into constraints and the clauses of derived predicates."""

    def __init__(self, theory: s.Theory, symbols: Symbols, limits: Limits) -> None:
        self.limits = limits
        self.constraints: list[tuple[s.Statement, s.Node]] = []
        self.clauses: dict[str, list[tuple[s.Call, s.Node]]] = defaultdict(list)
        self._fresh = count()
        self._extents: dict[str, tuple[int, int]] = {}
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
        self.strata: list[list[str]] = []
        for names, cyclic in self._components():
            if cyclic:
                self.strata.append(names)
            else:
                size, depth = self._extent(s.Or(tuple(body for _, body in self.clauses[names[0]])))
                self._extents[names[0]] = size, depth + 1
        self.recursive = {name for stratum in self.strata for name in stratum}
        self.unused = [*self._unused_bodies(symbols)]

    def expand(self, formula: s.Node) -> s.Node:
        """Write out all but recursive predicates, and give each bound variable its own name."""
        size, depth = self._extent(formula)
        self._check_extent(formula, size, "atoms", "nodes")
        self._check_extent(formula, depth, "levels", "nesting")
        expanded = self._expand(formula, {})
        self._check_extent(formula, _operands(expanded), "operands", "nodes")
        return expanded

    def _check_extent(self, formula: s.Node, extent: int, unit: str, limit: str) -> None:
        if extent > (most := getattr(self.limits, limit)):
            figure = f"{extent:,}" if extent < 10**18 else "over 10¹⁸"
            raise formula.span.error(
                f"with its definitions written out, this has {figure} {unit}, and the limit is "
                f"{most:,}. Simplify it, or raise `limits.{limit}`."
            )

    def _extent(self, formula: s.Node) -> tuple[int, int]:
        """Return a formula's atoms once written out, and how deep its definitions go."""
        names = (atom.name if isinstance(atom, s.Call) else "" for atom in s.atoms(formula))
        sizes, depths = zip(*(self._extents.get(name, (1, 0)) for name in names), strict=True)
        return sum(sizes), max(depths)

    def _expand(self, node: s.Node, names: dict[str, s.Node]) -> s.Node:
        if isinstance(node, s.Call | s.Compare):
            return self._atom(node, names)
        if isinstance(node, s.Quantified):
            names = names | {variable.name: self._rename(variable) for variable in node.variables}
        if isinstance(node, s.Variable):
            return names.get(node.name, node)
        return node.map(lambda child: self._expand(child, names))

    def _atom(self, written: s.Node, names: dict[str, s.Node]) -> s.Node:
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
            self._check_constants(written)
            if atom.name not in self.recursive:
                clauses = self.clauses[atom.name]
                cases = (self._case(*clause, atom.arguments) for clause in clauses)
                atom = s.Or(tuple(cases), span=atom.span)
        elif isinstance(atom, s.Compare) and atom != written and atom.operator in ("=", "!="):
            left, right = s.literal(atom.left), s.literal(atom.right)
            if left is not None and right is not None:
                same = label_key(left) == label_key(right)
                atom = s.TRUE if same == (atom.operator == "=") else s.FALSE
        return _exists(anonymous, atom)

    def _case(self, head: s.Call, body: s.Node, arguments: Sequence[s.Node]) -> s.Node:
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
        inner = [v for v in whole.free_variables if v.name not in names and v.name != "_"]
        names |= {variable.name: self._rename(variable) for variable in inner}
        return _exists([names[v.name] for v in inner], self._expand(whole, names))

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

    def _check_constants(self, call: s.Node) -> None:
        """Refuse a constant that every head rules out."""
        assert isinstance(call, s.Call)
        for position, argument in enumerate(call.arguments):
            if (text := s.literal(argument)) is None or call.name in self.recursive:
                continue
            heads = [s.literal(head.arguments[position]) for head, _ in self.clauses[call.name]]
            known = [each for each in heads if each is not None]
            if known == heads and label_key(text) not in map(label_key, known):
                raise argument.span.error(
                    f"no clause of {call.name!r} has {text!r} here.{suggest(text, known)}"
                )

    def _uses(self, formula: s.Node) -> Iterator[s.Call]:
        calls = (atom for atom in s.atoms(formula) if isinstance(atom, s.Call))
        return (call for call in calls if call.name in self.clauses)

    def _components(self) -> list[tuple[list[str], bool]]:
        """Group the predicates that use each other, lowest first, and tell which groups recur."""
        return strata(
            {
                name: [call.name for _, body in clauses for call in self._uses(body)]
                for name, clauses in self.clauses.items()
            }
        )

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


def _operands(formula: s.Node) -> int:
    """Count the operands of all its arithmetic, once each `V = term` has put the term for V.

    A term that is used twice at each of 40 steps has 2⁴⁰ of them.
    """
    atoms, counts = [*s.atoms(formula)], dict[int | str, int]()
    terms: dict[str, list[s.Node]] = defaultdict(list)
    for atom in atoms:
        if isinstance(atom, s.Compare) and atom.operator == "=":
            for variable, term in ((atom.left, atom.right), (atom.right, atom.left)):
                if isinstance(variable, s.Variable):
                    terms[variable.name].append(term)

    def size(node: s.Node) -> int:
        key = node.name if isinstance(node, s.Variable) else id(node)
        if key not in counts:
            counts[key] = 1  # Where a variable's term leads back to it, it stays.
            if isinstance(node, s.Arithmetic):
                counts[key] = sum(map(size, node.operands))
            elif isinstance(node, s.Variable):
                counts[key] = max(map(size, terms[node.name]), default=1)
        return counts[key]

    parts = (part for atom in atoms for part in atom.children())
    return sum(size(part) for part in parts if isinstance(part, s.Arithmetic))


def _defined_head(formula: s.Node, symbols: Symbols) -> s.Call | None:
    if isinstance(formula, s.Clause) and isinstance(head := formula.head, s.Call):
        return None if symbols.knows(head.name) else head
    return None


def _exists(variables: list[s.Node], body: s.Node) -> s.Node:
    bound = tuple(each for each in variables if isinstance(each, s.Variable))
    return s.Quantified("exists", bound, body, span=body.span) if bound else body
