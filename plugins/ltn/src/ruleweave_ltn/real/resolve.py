"""Resolving the names in a parsed formula, and giving each variable an axis."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from ruleweave.errors import suggest
from ruleweave.logic import syntax as s
from ruleweave_ltn.real import nodes as n
from ruleweave_ltn.real.symbols import Predicate, Symbols

Scope = Mapping[str, n.Each]
_TRUTHS = {"true": s.TRUE, "false": s.FALSE}


class Resolver:
    """Resolves formulas against some symbols. No two quantifiers are given the same axis."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols, self.axes = symbols, count()

    def open(self, formula: s.Node) -> s.Node:
        """Resolve a formula, and leave its free variables free."""
        return self._formula(formula, self._bind(formula.free_variables, formula))

    def closed(self, formula: s.Node) -> s.Node:
        """Resolve a formula whose free variables mean "for all"."""
        free = formula.free_variables
        return self.open(
            s.Quantified("forall", free, formula, span=formula.span) if free else formula
        )

    def _formula(self, node: s.Node, scope: Scope) -> s.Node:
        match node:
            case s.Chance():
                raise node.span.error("Real Logic has no '::'. Give the statement a [weight].")
            case s.Clause():
                return self._formula(s.Implies(node.body, node.head, span=node.span), scope)
            case s.Quantified():
                return self._quantified(node, scope)
            case s.Compare():
                return node.map(lambda term: self._term(term, scope))
            case s.Call(name) if name in self.symbols.predicates:
                return self._atom(node, self.symbols.predicates[name], scope)
            case s.Call(name) if name in self.symbols.functions:
                raise node.span.error(f"{name!r} is a function. Compare its value to another.")
            case s.Call(name, ()) if name in _TRUTHS:
                return _TRUTHS[name]
            case s.Call():
                return self._term(node, scope)
        return node.map(lambda child: self._formula(child, scope))

    def _quantified(self, node: s.Quantified, scope: Scope) -> s.Node:
        bound = self._bind(node.variables, node.body)
        for variable in node.free_variables:
            if partner := next((p for p in self.symbols.partners(variable.name) if p in bound), 0):
                raise variable.span.error(
                    f"{variable.name} and {partner} are diagonal, so one quantifier must bind both."
                )
        body = self._formula(node.body, {**scope, **bound})
        return replace(node, variables=tuple(bound.values()), body=body)

    def _bind(self, variables: Sequence[s.Variable], body: s.Node) -> Scope:
        axes = {self.symbols.partners(each.name)[0]: next(self.axes) for each in variables}
        return {
            each.name: n.Each(
                each.name,
                self._domain(each, body),
                axes[self.symbols.partners(each.name)[0]],
                span=each.span,
            )
            for each in variables
        }

    def _domain(self, variable: s.Variable, body: s.Node) -> n.Domain:
        """Its declared domain; or the classes, if it picks one; or the input of its own name."""
        declared = self.symbols.variables.get(variable.name)
        if isinstance(declared, str):
            return declared
        if declared is not None:
            listed = (s.Constant(str(each), span=variable.span) for each in declared)
            return tuple(self._term(each, {}) for each in listed)
        if len(self.symbols.partners(variable.name)) == 1:
            for node in body.walk():
                if isinstance(node, s.Call) and node.arguments[-1:] == (variable,):
                    predicate = self.symbols.predicates.get(node.name)
                    if predicate and predicate.classes:
                        return tuple(map(n.Number, range(predicate.width)))
        return variable.name

    def _atom(self, node: s.Call, predicate: Predicate, scope: Scope) -> n.Atom:
        arguments, choice = node.arguments, s.Node()
        if len(arguments) < (2 if predicate.classes else 1):
            wanted = "an argument and then a class" if predicate.classes else "an argument"
            raise node.span.error(f"{node.name!r} needs {wanted}.")
        if not predicate.classes:
            choice = n.Number(0)
        elif (word := s.literal(arguments[-1])) in predicate.names:
            arguments, choice = arguments[:-1], n.Number(predicate.names.index(word))
        else:
            arguments, choice = arguments[:-1], self._term(arguments[-1], scope)
        terms = tuple(self._term(each, scope) for each in arguments)
        return n.Atom(n.Applied(node.name, terms, span=node.span), choice, span=node.span)

    def _term(self, node: s.Node, scope: Scope) -> s.Node:
        if isinstance(node, s.Variable):
            return replace(scope[node.name], span=node.span)
        if (word := s.literal(node)) is not None:
            return self._constant(word, node)
        if isinstance(node, s.Arithmetic):
            return node.map(lambda operand: self._term(operand, scope))
        if not isinstance(node, s.Call) or node.name in self.symbols.predicates:
            raise node.span.error("expected a value here, but this is a formula.")
        arguments = tuple(self._term(each, scope) for each in node.arguments)
        if node.name in self.symbols.functions:
            return n.Applied(node.name, arguments, span=node.span)
        if node.name == "distance" and len(arguments) == 2:
            return n.Distance(node.name, arguments, span=node.span)
        if not all(isinstance(each, n.Each) for each in arguments):
            hint = suggest(node.name, self.symbols.networks)
            raise node.span.error(
                f"no predicate or function {node.name!r}, and an input takes only variables.{hint}"
            )
        return n.Lookup(node.name, arguments, span=node.span)

    def _constant(self, word: str, node: s.Node) -> s.Node:
        if word in self.symbols.constants:
            return n.Named(word, span=node.span)
        if word.lstrip("-")[:1].isdigit():
            for number in (int, float):
                try:
                    return n.Number(number(word), span=node.span)
                except ValueError:
                    continue
        lists = [each.names for each in self.symbols.predicates.values()]
        places = {names.index(word) for names in lists if word in names}
        if len(places) > 1:
            raise node.span.error(f"several predicates have a class {word!r}. Write its number.")
        if not places:
            known = [*self.symbols.constants, *(name for names in lists for name in names)]
            raise node.span.error(f"no constant or class {word!r}.{suggest(word, known)}")
        return n.Number(places.pop(), span=node.span)
