"""The predicates and functions that a schema gives to rules."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from ruleweave.errors import suggest
from ruleweave.graph.schema import Schema
from ruleweave.logic import syntax as s
from ruleweave.names import name_key


class Bare(s.Call):
    """A lone word that names a column of the only table, and so stands for `word(X)`."""


@dataclass(frozen=True)
class Symbol:
    """A set or one of its columns, with the node sets of the arguments that pick a row."""

    set: str
    column: str | None
    keys: tuple[str, ...]
    stands_alone: bool = True

    @property
    def name(self) -> str:
        return self.column or self.set

    def arities(self, as_atom: bool) -> tuple[int, ...]:
        """Return how many arguments it may take, as an atom or as a value."""
        rows = len(self.keys)
        if not as_atom:
            return (rows,) if self.column else ()
        return (rows,) * self.stands_alone + (rows + 1,) * bool(self.column)


class Symbols:
    """Symbols by name. Case, spaces and underscores count only where they tell two apart."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._by_key: dict[str, list[Symbol]] = defaultdict(list)
        for name, rows in schema.sets.items():
            keys = rows.ends or (name,)
            self._by_key[name_key(name)].append(Symbol(name, None, keys))
            for column, held in rows.columns.items():
                symbol = Symbol(name, column, keys, stands_alone=held.kind == "boolean")
                self._by_key[name_key(column)].append(symbol)
        self._one_table = sum(rows.ends is None for rows in schema.sets.values()) == 1

    def find(self, name: str) -> list[Symbol]:
        alike = self._by_key.get(name_key(name), [])
        exact = {symbol.set for symbol in alike if symbol.name == name}
        return [symbol for symbol in alike if symbol.name == name or symbol.set not in exact]

    def knows(self, name: str) -> bool:
        return name in s.TRUTHS or bool(self.find(name))

    def of_arity(self, arity: int) -> list[str]:
        every = (symbol for alike in self._by_key.values() for symbol in alike)
        return [symbol.name for symbol in every if arity in symbol.arities(as_atom=True)]

    def suggest(self, name: str, also: Collection[str] = ()) -> str:
        names = [symbol.name for alike in self._by_key.values() for symbol in alike]
        return suggest(name, [*names, *also])

    def with_rows(self, node: s.Node, propositions: Collection[str]) -> s.Node:
        """With one table, give the row `X` to each lone column name or derived proposition."""
        if not self._one_table:
            return node
        if isinstance(node, s.Call) and not node.arguments:
            columns = (each for each in self.find(node.name) if each.column and len(each.keys) == 1)
            if node.name in propositions or any(columns):
                return Bare(node.name, (s.Variable("X", span=node.span),), span=node.span)
        below = () if isinstance(node, s.Call | s.Compare) else propositions
        return node.map(lambda child: self.with_rows(child, below))


def lean_schema(schema: Schema, theory: s.Theory) -> Schema:
    """Forget the columns that no statement names, so that a saved run holds no idle text."""
    nodes = (node for statement in theory.statements for node in statement.formula.walk())
    named = {name_key(node.name) for node in nodes if isinstance(node, s.Call)}
    columns = ((name, key) for name, rows in schema.sets.items() for key in rows.columns)
    return schema.keeping([(name, key) for name, key in columns if name_key(key) in named])
