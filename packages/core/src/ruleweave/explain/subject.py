"""The one prediction that is being explained."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError, listing, suggest
from ruleweave.graph.graph import Graph
from ruleweave.graph.schema import Schema, Target
from ruleweave.names import name_key

_SUREST = 1e-30


@dataclass(frozen=True)
class Subject:
    """A target at one row of its set."""

    target: Target
    row: int

    def id(self, graph: Graph) -> str:
        """Return the row's `id` in predictions.csv."""
        ids = graph.sets[self.target.set].ids
        return str(self.row if ids is None else ids[self.row])

    def nodes(self, graph: Graph) -> list[tuple[str, int]]:
        """Return the set and row of the node, or of both ends of the edge."""
        if (edges := graph.edges.get(self.target.set)) is None:
            return [(self.target.set, self.row)]
        ends = (edges.source, edges.senders), (edges.target, edges.receivers)
        return [(name, int(rows[self.row])) for name, rows in ends]

    def spelled(self, value: float) -> str | float:
        """Return an answer as the user knows it."""
        return float(value) if self.target.kind == "number" else self.target.labels[int(value)]

    def output(self, predicted: NDArray[np.float32], answer: float) -> NDArray[np.float64]:
        """Return, from [cases, width], the probability of a class, or else the number."""
        return predicted[:, 0 if self.target.kind == "number" else int(answer)].astype(np.float64)

    def strength(self, predicted: NDArray[np.float32], answer: float) -> NDArray[np.float64]:
        """Return `output` on a scale that does not saturate: log-odds, or units of spread."""
        if self.target.kind == "number":
            return self.output(predicted, answer) / self.target.spread
        others = np.delete(predicted, int(answer), axis=1).sum(axis=1, dtype=np.float64)
        return np.asarray(
            np.log(self.output(predicted, answer) + _SUREST) - np.log(others + _SUREST)
        )


def find_subject(graph: Graph, schema: Schema, id_: str, name: str | None = None) -> Subject:
    """Find a row by its id, for the target of that name or else the first whose set has it."""
    targets = [
        target
        for target in schema.targets
        if name is None or name_key(name) in (name_key(target.name), name_key(target.key))
    ]
    if name is not None and not targets:
        raise UserError(f"no target {name!r}.{suggest(name, (t.name for t in schema.targets))}")
    hint = ""
    for target in targets:
        if nodes := graph.nodes.get(target.set):
            if id_ in nodes.rows:
                return Subject(target, nodes.rows[id_])
            if id_ in nodes.listing.get("id", ()):
                raise UserError(f"the row {id_!r} was left out, so it has no prediction.")
            hint = hint or suggest(id_, nodes.rows)
        elif (edges := graph.edges.get(target.set)) and edges.ids is not None:
            if len(found := np.flatnonzero(edges.ids == id_)):
                return Subject(target, int(found[0]))
            hint = hint or suggest(id_, edges.ids)
        elif edges:
            size = len(edges) if edges.listed is None else edges.listed
            if id_.isdecimal() and len(id_) < 20 and int(id_) < size:
                return Subject(target, int(id_))
            hint = hint or f" An edge's id is its row's number, from 0 to {size - 1}."
    sets = listing(dict.fromkeys(target.set for target in targets))
    raise UserError(f"no row of {sets} has the id {id_!r}.{hint}")
