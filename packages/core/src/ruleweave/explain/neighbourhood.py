"""The part of a graph that decides one prediction, small enough to predict on many times."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ruleweave.experiment.task import Model
from ruleweave.explain.subject import Subject
from ruleweave.graph.graph import EdgeSet, Graph
from ruleweave.graph.roles import Flow, flows
from ruleweave.graph.transforms import kept_rows, subgraph
from ruleweave.logic.bindings import Index

_MOST_NODES = 2000
_MOST_EDGES = 20_000
_MOST_HOPS = 16
_CLOSE = 0.1
"""How near, in log-odds or spreads, the prediction from a part must be to that from the whole."""
_UNREACHED = -1


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """A subgraph, and the `subject` as a row of it.

    Attributes:
        hops: How many messages it takes from each node of each set to the subject.
        predicted: The model's prediction for the subject from this subgraph, as [1, width].
        sampled: Whether nodes of the last hop were left out for its size.
    """

    graph: Graph
    subject: Subject
    hops: Mapping[str, Index]
    predicted: NDArray[np.float32]
    sampled: bool


def neighbourhood(
    subject: Subject, model: Model, graph: Graph, whole: NDArray[np.float32], answer: float
) -> Neighbourhood:
    """Add hops, while there is room, until the model predicts much as from the `whole` graph."""
    for hops, sampled in _balls(subject, graph):
        keep = {name: own != _UNREACHED for name, own in hops.items()}
        rows = kept_rows(graph, keep, subject.target.set)
        local, part = replace(subject, row=int(rows[: subject.row].sum())), subgraph(graph, keep)
        predicted = np.asarray(model.predict_graph(part)[subject.target.key])[[local.row]]
        found = Neighbourhood(part, local, {n: hops[n][keep[n]] for n in hops}, predicted, sampled)
        if abs(subject.strength(predicted, answer) - subject.strength(whole, answer))[0] <= _CLOSE:
            break
    return found


def _balls(subject: Subject, graph: Graph) -> Iterator[tuple[dict[str, Index], bool]]:
    """Yield the hops of the nodes within one hop, two and so on, and whether they are a sample."""
    hops = {name: np.full(len(nodes), _UNREACHED) for name, nodes in graph.nodes.items()}
    for name, row in subject.nodes(graph):
        hops[name][row] = 0
    paths: list[Flow | EdgeSet] = [
        *flows(graph),
        *(edges for edges in graph.edges.values() if edges.pool),
    ]
    for hop in range(1, _MOST_HOPS + 1):
        for path in paths:
            senders = path.senders[(hops[path.target] == hop - 1)[path.receivers]]
            hops[path.source][senders[hops[path.source][senders] == _UNREACHED]] = hop
        added = sum(int((own == hop).sum()) for own in hops.values())
        if not added and hop > 1:
            return
        sampled, random = False, np.random.default_rng(0)
        links = _links(graph, hops)
        while (excess := _excess(links, hops)) > 1 and any(hop in own for own in hops.values()):
            sampled = True
            for own in hops.values():
                last = random.permutation(np.flatnonzero(own == hop))
                own[last[int(len(last) / max(excess**0.5, 1.2)) :]] = _UNREACHED
        yield hops, sampled
        if sampled:
            return


def _links(graph: Graph, hops: Mapping[str, Index]) -> list[EdgeSet]:
    """Return the bare edges among the reached nodes, which are quick to count again."""
    keep = {name: own != _UNREACHED for name, own in hops.items()}
    kept = ((edges, kept_rows(graph, keep, name)) for name, edges in graph.edges.items())
    return [EdgeSet(e.source, e.target, e.senders[own], e.receivers[own]) for e, own in kept]


def _excess(links: list[EdgeSet], hops: Mapping[str, Index]) -> float:
    """Return how many times too large the subgraph is."""
    keep = {name: own != _UNREACHED for name, own in hops.items()}
    edges = sum((keep[e.source][e.senders] & keep[e.target][e.receivers]).sum() for e in links)
    return float(max(sum(map(np.sum, keep.values())) / _MOST_NODES, edges / _MOST_EDGES))
