"""A graph as the true atoms of a question."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar, cast

from ruleweave.errors import UserError, suggest
from ruleweave.graph.graph import Graph
from ruleweave.logic import syntax as s
from ruleweave.logic.reasoning.problog import BUILT_IN, Fact, is_request, predicate
from ruleweave.logic.reasoning.terms import FUNCTIONS, number_term
from ruleweave.names import composed

_WHOLE = re.compile(r"0|[1-9][0-9]{0,14}")
_Node = TypeVar("_Node", bound=s.Node)


class GraphFacts:
    """An atom for each edge, and for each true cell of a node's Boolean column.

    An id that is a plain whole number is that number. Any other, such as `007`, is a name.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.terms: dict[str, s.Node] = {
            each: number_term(each) if _WHOLE.fullmatch(each) else s.Call(each)
            for nodes in graph.nodes.values()
            for each in map(composed, nodes.ids)
        }

    def statements(self) -> Iterator[s.Statement]:
        for name, ids in self._rows():
            terms = tuple(self.terms[composed(each)] for each in ids)
            if is_request(atom := (Fact if len(ids) == 2 else s.Call)(composed(name), terms)):
                raise UserError(f"the facts have {name!r}, a word of programs. Rename it.")
            yield s.Statement(atom)

    def restated(self, node: _Node) -> _Node:
        """Make a constant that is spelt like an id stand for it, with or without quotes."""
        if isinstance(node, s.Call) and self._is_edge_of_evidence(node):
            node = cast(_Node, Fact(node.name, node.arguments, span=node.span))
        if isinstance(node, s.Call):
            holds_ids = predicate(node) not in BUILT_IN and predicate(node) not in FUNCTIONS
        else:
            holds_ids = isinstance(node, s.Compare) and node.operator in ("=", "!=")
        return node.map(self._term if holds_ids else self.restated)

    def check(self, queries: Iterable[s.Node], others: Iterable[s.Node]) -> None:
        """Refuse a query about a name that neither the facts nor the other formulas have."""
        written = (s.literal(node) for formula in others for node in formula.walk())
        names = {*self.terms, *filter(None, written)}
        for term in (term for q in queries for atom in q.children() for term in atom.children()):
            if (name := s.literal(term)) and name not in names and not _WHOLE.fullmatch(name):
                raise term.span.error(f"the facts have no {name!r}.{suggest(name, sorted(names))}")

    def _is_edge_of_evidence(self, atom: s.Call) -> bool:
        named = predicate(atom) == ("evidence", 2) and atom.name in self.graph.edges
        return named and s.literal(atom.arguments[1]) not in ("true", "false")

    def _term(self, node: s.Node) -> s.Node:
        if isinstance(node, s.Constant) and (term := self.terms.get(node.text)):
            return replace(term, span=node.span) if isinstance(term, s.Call) else term
        return self.restated(node)

    def _rows(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        nodes = self.graph.nodes
        for each in nodes.values():
            for name, column in each.columns.items():
                if column.kind == "boolean":
                    yield from ((name, (node,)) for node in each.ids[column.values == 1])
        for name, edges in self.graph.edges.items():
            ends = nodes[edges.source].ids[edges.senders], nodes[edges.target].ids[edges.receivers]
            yield from ((name, pair) for pair in zip(*ends, strict=True))
