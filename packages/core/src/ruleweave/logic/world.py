"""The data as rules see it: relations, and the values of terms and atoms on rows of bindings."""

from collections.abc import Iterable
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import suggest
from ruleweave.graph.graph import Graph
from ruleweave.graph.schema import ColumnType, Schema
from ruleweave.limits import Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import UNKNOWN, Bindings, Matches, Relation
from ruleweave.logic.evaluate import COMPARISONS, calculate
from ruleweave.logic.typed import Cell, Edge, Entity, Ranging, Related, Value, edges_read
from ruleweave.names import composed, is_number, label_key

ROUNDING = 1e-14
"""How far arithmetic may be off, as a share of the numbers in it."""


class World:
    """A graph under the closed-world assumption. Values are floats, and NaN is a blank cell.

    A class is its number if its column's classes are all numbers. Otherwise it is a code that
    all columns share, so that two can be compared.
    """

    def __init__(self, graph: Graph, schema: Schema, limits: Limits) -> None:
        self.graph, self.schema, self.limits = graph, schema, limits
        self.derived: dict[str, Relation] = {}
        self._edges: dict[tuple[str, bool], Relation] = {}
        self._cells: dict[tuple[str, str], NDArray[np.float64]] = {}
        self._codes: dict[str, int] = {}
        self._composed_ids: dict[str, dict[str, int]] = {}

    def on(self, graph: Graph) -> "World":
        """Return this world with other values in the targets' columns, and the same relations."""
        other = copy(self)
        other.graph, other._cells = graph, {}
        return other

    def relation(self, name: str, repeats: bool = False) -> Relation:
        """Return a predicate's distinct tuples or, with `repeats`, an edge set row by row."""
        if name in self.derived:
            return self.derived[name]
        if (name, repeats) not in self._edges:
            edges = self.graph.edges[name]
            sizes = len(self.graph.nodes[edges.source]), len(self.graph.nodes[edges.target])
            every = Relation((edges.senders, edges.receivers), sizes, np.zeros(len(edges), bool))
            self._edges[name, repeats] = every if repeats else every.distinct()
        return self._edges[name, repeats]

    def domain(self, variable: s.Node) -> NDArray[Any]:
        """Return all that a variable can be: rows of its node set, or values of its column."""
        assert isinstance(variable, Ranging)
        assert variable.set is not None
        if variable.column is None:
            return np.arange(len(self.graph.nodes[variable.set]))
        held = self.schema.sets[variable.set].columns[variable.column]
        if held.kind == "boolean":
            return np.array([0.0, 1.0])
        if held.kind == "class":
            return self._class_values(held.labels, held)
        cells = self._column(variable.set, variable.column)
        return np.unique(cells[~np.isnan(cells)])

    def matching(self, atom: Related | Edge, table: Bindings) -> Matches:
        """Find the tuples that agree with each row on the arguments that it binds."""
        known = {
            position: self.rows(argument, table)
            for position, argument in enumerate(atom.arguments)
            if argument in table.values or isinstance(argument, Entity)
        }
        return self.relation(atom.relation, isinstance(atom, Edge)).matching(known, len(table))

    def rows(self, node: s.Node, table: Bindings) -> NDArray[np.int64]:
        """Return the row in its set of a node variable, an id or an edge."""
        if not isinstance(node, Entity):
            return table.values[node]
        rows = self.graph.nodes[node.set].rows
        if node.id not in rows:
            if node.set not in self._composed_ids:
                self._composed_ids[node.set] = {composed(key): row for key, row in rows.items()}
            rows = self._composed_ids[node.set]
        if node.id not in rows:
            raise node.span.error(f"{node.set!r} has no id {node.id!r}.{suggest(node.id, rows)}")
        return np.full(len(table), rows[node.id])

    def unknown(self, nodes: Iterable[s.Node], table: Bindings) -> NDArray[np.bool_]:
        """Mark the rows in which any of these variables or edges is `UNKNOWN`."""
        found = np.zeros(len(table), bool)
        for node in nodes:
            if node in table.values:
                found |= table.values[node] == UNKNOWN
        return found

    def absent(self, node: s.Node, table: Bindings) -> NDArray[np.bool_]:
        """Mark the rows in which `node` reads a column of an edge that does not exist."""
        found = np.zeros(len(table), bool)
        for edge in edges_read(node):
            found |= self.unknown([edge], table) & ~self.unknown(edge.arguments, table)
        return found

    def value(self, term: s.Node, table: Bindings) -> NDArray[np.float64]:
        with np.errstate(all="ignore"):
            value = calculate(term, lambda leaf: self._leaf(leaf, table))
        return np.where(np.isfinite(value), value, np.nan)

    def slack(self, term: s.Node, table: Bindings) -> NDArray[np.float64] | float:
        """Return how far rounding may have moved a term: 0.1 + 0.2 must equal 0.3."""
        if not isinstance(term, s.Arithmetic):
            return 0.0
        parts = [term, *term.operands] if term.operators[0] in "+-" else [term]
        own = sum(ROUNDING * np.abs(self.value(part, table)) for part in parts)
        return own + sum(self.slack(operand, table) for operand in term.operands)

    def truth(self, atom: s.Node, table: Bindings) -> NDArray[np.float64]:
        """Return 1, 0 or NaN for an atom on each row."""
        if isinstance(atom, s.Compare):
            with np.errstate(over="ignore"):
                gap = self.value(atom.left, table) - self.value(atom.right, table)
            gap[np.abs(gap) <= self.slack(atom.left, table) + self.slack(atom.right, table)] = 0
            truth = np.where(np.isnan(gap), np.nan, COMPARISONS[atom.operator](gap, 0))
            return np.where(self.absent(atom, table), 0.0, truth)
        if isinstance(atom, Related):
            relation, matches = self.relation(atom.relation), self.matching(atom, table)
            rows, found = matches.pairs()
            truth = np.zeros(len(table))
            truth[rows] = np.where(relation.blank[found], np.nan, 1)
            return np.where(self.unknown(atom.arguments, table), np.nan, truth)
        return np.full(len(table), float(atom == s.TRUE))

    def _leaf(self, node: s.Node, table: Bindings) -> NDArray[np.float64]:
        if isinstance(node, Value):
            value = self._code(node.value) if isinstance(node.value, str) else node.value
            return np.full(len(table), float(value))
        if isinstance(node, Cell):
            return self._column(node.set, node.column)[self.rows(node.row, table)]
        if isinstance(node, Ranging) and not node.is_node:
            return table.values[node]
        rows = self.rows(node, table)
        return np.where(rows == UNKNOWN, np.nan, rows)

    def _column(self, rows: str, name: str) -> NDArray[np.float64]:
        """Return a column's values, and a last NaN for the row `UNKNOWN`."""
        if (rows, name) not in self._cells:
            held = self.schema.sets[rows].columns[name]
            column = self.graph.column(rows, name).as_kind(held.kind, name)
            values = np.append(column.values, np.nan)
            if column.kind == "class":
                classes = np.append(self._class_values(column.labels, held), np.nan)
                values = classes[np.nan_to_num(values, nan=UNKNOWN).astype(np.int64)]
            self._cells[rows, name] = values
        return self._cells[rows, name]

    def _class_values(self, labels: Iterable[str], held: ColumnType) -> NDArray[np.float64]:
        if held.numeric:
            return np.array([float(label) if is_number(label) else np.nan for label in labels])
        return np.array([self._code(label_key(label)) for label in labels], np.float64)

    def _code(self, key: str) -> int:
        return self._codes.setdefault(key, len(self._codes))
