"""Inferring what each variable ranges over, and so which symbol each name means."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ruleweave.errors import listing
from ruleweave.logic import syntax as s
from ruleweave.logic.source import Span
from ruleweave.logic.symbols import Symbol, Symbols
from ruleweave.logic.typed import Ranging


class Ranges:
    """The ranges of one formula's variables. `recursive` has a symbol for each such predicate."""

    def __init__(
        self, formula: s.Node, symbols: Symbols, recursive: Mapping[str, Symbol | None]
    ) -> None:
        self.symbols, self.recursive = symbols, recursive
        self.known: dict[str, Ranging] = {}
        calls = [*_calls(formula)]
        equations = [
            pair
            for atom in s.atoms(formula)
            if isinstance(atom, s.Compare) and atom.operator in ("=", "!=")
            for pair in ((atom.left, atom.right), (atom.right, atom.left))
        ]
        self._propagate(calls, equations)
        # "Any number" is the last resort: a column gives a range that can be listed.
        for variable, term in equations:
            if isinstance(term, s.Arithmetic) or (isinstance(term, s.Constant) and term.is_numeral):
                self._learn(variable, None)
        self._propagate([], equations)

    def variable(self, variable: s.Variable) -> Ranging:
        if (known := self.known.get(variable.name)) is None:
            name = variable.spelling
            hint = (
                f"A capital makes it a variable: for the column, write {name.lower()!r}."
                if self.symbols.find(name)
                else f'Use it in an atom of the data or, for a constant, write "{name}".'
            )
            raise variable.span.error(f"nothing says what {name} ranges over. {hint}")
        target = self.symbols.schema.target(known.set, known.column)
        classes = target is not None and target.kind != "number"
        return replace(known, classes=classes, span=variable.span)

    def symbol(self, call: s.Call, as_atom: bool) -> Symbol:
        """Return the one symbol that `call` can mean."""
        fitting = self._fitting(call, as_atom)
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            sets = [symbol.set for symbol in fitting]
            raise _name(call).error(
                f"{call.name!r} is in each of {listing(sets)}. Say which, with an atom such as "
                f"{sets[0]}({', '.join('XY'[: len(fitting[0].keys)])})."
            )
        if candidates := self._candidates(call, as_atom):
            for argument, nodes in zip(call.arguments, candidates[0].keys, strict=False):
                if isinstance(argument, s.Variable) and not self._fits(argument, nodes):
                    raise argument.span.error(
                        f"{argument.spelling} is used at two types: here as a node of {nodes!r}, "
                        f"and elsewhere as {describe(self.known[argument.name])}."
                    )
        raise _name(call).error(self._misuse(call, as_atom))

    def _propagate(
        self, calls: list[tuple[s.Call, bool]], equations: list[tuple[s.Node, s.Node]]
    ) -> None:
        # A name that several sets share is settled by what other atoms say of its arguments.
        before = -1
        while before < len(self.known):
            before = len(self.known)
            for call, as_atom in calls:
                if len(fitting := self._fitting(call, as_atom)) == 1:
                    self._learn_from_call(call, fitting[0])
            for variable, term in equations:
                self._learn_from_equation(variable, term)

    def _misuse(self, call: s.Call, as_atom: bool) -> str:
        name = call.name
        if not (found := self._named(call, as_atom)):
            kind = "predicate" if as_atom else "column"
            return f"no {kind} {name!r}.{self.symbols.suggest(name, self.recursive)}"
        symbol = found[0]
        row = ", ".join("XYZ"[: len(symbol.keys)])
        if not symbol.column:
            if as_atom:
                return f"{name!r} takes {len(symbol.keys)} argument(s), as in {name}({row})."
            return f"{name!r} is a set, which has no value. It stands as an atom: {name}({row})."
        if not as_atom:
            return f"as a value, {name!r} takes {len(symbol.keys)} argument(s): {name}({row})."
        if symbol.stands_alone:
            return f"wrong number of arguments: write {name}({row})."
        if doubt := self.symbols.schema.sets[symbol.set].columns[symbol.name].doubt:
            return doubt
        return f"{name!r} is no Boolean column: write {name}({row}, V) or {name}({row}) = V."

    def _named(self, call: s.Call, as_atom: bool) -> list[Symbol]:
        if as_atom and call.name in self.recursive:
            return [symbol] if (symbol := self.recursive[call.name]) else []
        return self.symbols.find(call.name)

    def _candidates(self, call: s.Call, as_atom: bool) -> list[Symbol]:
        named = self._named(call, as_atom)
        return [symbol for symbol in named if len(call.arguments) in symbol.arities(as_atom)]

    def _fitting(self, call: s.Call, as_atom: bool) -> list[Symbol]:
        candidates = self._candidates(call, as_atom)
        return [each for each in candidates if all(map(self._fits, call.arguments, each.keys))]

    def _fits(self, argument: s.Node, nodes: str) -> bool:
        known = self.known.get(argument.name) if isinstance(argument, s.Variable) else None
        return known is None or (known.is_node and known.set == nodes)

    def _learn(self, term: s.Node, rows: str | None, column: str | None = None) -> None:
        if isinstance(term, s.Variable):
            self.known.setdefault(term.name, Ranging(term.name, rows, column))

    def _learn_from_call(self, call: s.Call, symbol: Symbol) -> None:
        for argument, nodes in zip(call.arguments, symbol.keys, strict=False):
            self._learn(argument, nodes)
        if len(call.arguments) > len(symbol.keys):
            self._learn(call.arguments[-1], symbol.set, symbol.column)

    def _learn_from_equation(self, variable: s.Node, term: s.Node) -> None:
        if isinstance(term, s.Variable) and (known := self.known.get(term.name)):
            self._learn(variable, known.set, known.column)
        elif isinstance(term, s.Call) and len(fitting := self._fitting(term, False)) == 1:
            self._learn(variable, fitting[0].set, fitting[0].column)


def describe(variable: Ranging) -> str:
    if variable.is_node:
        return f"a node of {variable.set!r}"
    return f"a value of {variable.column!r}" if variable.column else "a number"


def _calls(formula: s.Node) -> Iterator[tuple[s.Call, bool]]:
    """Yield each call, and whether it stands as an atom."""
    for atom in s.atoms(formula):
        for node in atom.walk():
            if isinstance(node, s.Call) and node.arguments:
                yield node, node is atom


def _name(call: s.Call) -> Span:
    written = call.span.text.partition("(")[0]
    return call.span._replace(end=call.span.start + len(written.rstrip()))
