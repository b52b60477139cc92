"""PyTorch Geometric. A way is `list` or `csr`, and may add `+compiled` and `+sparse` features."""

from collections.abc import Callable
from typing import Any

import torch
import torch_geometric as pyg
from torch import nn

from benchmarks.steps.case import BATCH, DROPOUT, HEADS, LEARNING_RATE, Case, measure


class Gated(nn.Module):
    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.embed, self.gated = nn.Linear(width, units), pyg.nn.GatedGraphConv(units, 2)

    def forward(self, states: Any, edges: Any) -> Any:
        return self.gated(self.embed(states), edges)


class Passing(nn.Module):
    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.embed, self.send = nn.Linear(width, units), nn.Linear(units, units)
        self.mean, self.cell = pyg.nn.SimpleConv("mean"), nn.GRUCell(units, units)

    def forward(self, states: Any, edges: Any) -> Any:
        states = self.embed(states)
        for _ in range(2):
            states = self.cell(self.mean(self.send(states).relu(), edges), states)
        return states


class Ranked(nn.Module):
    def __init__(self, width: int, units: int, steps: int) -> None:
        super().__init__()
        self.dense = nn.Linear(width, units)
        self.spread = pyg.nn.APPNP(steps, 0.1, cached=True) if steps else None

    def forward(self, states: Any, edges: Any) -> Any:
        return self.spread(self.dense(states), edges) if self.spread else self.dense(states)


class Related(pyg.nn.RGCNConv):
    def forward(self, states: Any, edges: Any) -> Any:
        return super().forward(states, edges, torch.zeros_like(edges[0]))


def layer(case: Case, width: int, units: int, last: bool) -> nn.Module:
    heads, cached = 1 if last else HEADS, case.batch is None
    inner = nn.Linear(width, units), nn.ReLU(), nn.Linear(units, units)
    return {
        "gcn": lambda: pyg.nn.GCNConv(width, units, cached=cached),
        "gat": lambda: pyg.nn.GATConv(width, units // heads, heads, add_self_loops=not cached),
        "gatv2": lambda: pyg.nn.GATv2Conv(width, units // heads, heads, add_self_loops=not cached),
        "transformer": lambda: pyg.nn.TransformerConv(width, units // heads, heads),
        "sage": lambda: pyg.nn.SAGEConv(width, units),
        "gin": lambda: pyg.nn.GINConv(nn.Sequential(*inner), train_eps=True),
        "rgcn": lambda: Related(width, units, 1),
        "appnp": lambda: Ranked(width, units, 10 * last),
        "ggnn": lambda: Gated(width, units),
        "mpnn": lambda: Passing(width, units),
    }[case.layer]()


class Model(nn.Module):
    def __init__(self, case: Case) -> None:
        super().__init__()
        hidden, whole = case.hidden, case.batch is not None
        self.first = layer(case, case.features.shape[1], hidden, False)
        self.last = layer(case, hidden, hidden if whole else case.classes, True)
        self.head = nn.Sequential(
            nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, case.classes)
        )

    def forward(self, states: Any, edges: Any, batch: Any = None) -> Any:
        states = nn.functional.dropout(self.first(states, edges).relu(), DROPOUT)
        states = self.last(states, edges)
        return states if batch is None else self.head(pyg.nn.global_add_pool(states.relu(), batch))


def whole_graph(case: Case) -> list[Any]:
    states, edges = torch.from_numpy(case.dense), torch.from_numpy(case.edges).long()
    if case.layer in ("gat", "gatv2"):  # Loops are added once here, not in every step.
        edges = pyg.utils.add_remaining_self_loops(edges, num_nodes=len(states))[0]
    if "csr" in case.way:
        edges = pyg.utils.to_torch_csr_tensor(edges.flip(0), size=len(states))
    if "sparse" in case.way:
        states = states.to_sparse_csr()
    rows = torch.from_numpy(case.rows).long()
    return [((states, edges), rows, torch.from_numpy(case.labels).long()[rows])]


def small_graphs(case: Case) -> list[Any]:
    """Batches are collated once, as ruleweave's are, and not by a loader in every epoch."""
    states, edges = torch.from_numpy(case.dense), torch.from_numpy(case.edges).long()
    batch, labels = torch.from_numpy(case.batch).long(), torch.from_numpy(case.labels).long()
    parts = pyg.utils.unbatch(states, batch), pyg.utils.unbatch_edge_index(edges, batch), labels
    graphs = [pyg.data.Data(x, index, y=y) for x, index, y in zip(*parts, strict=True)]
    loader = pyg.loader.DataLoader(graphs, BATCH)
    return [((each.x, each.edge_index, each.batch), slice(None), each.y) for each in loader]


def make(case: Case) -> Callable[[], float]:
    model = Model(case)
    batches = whole_graph(case) if case.batch is None else small_graphs(case)
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE, fused=True)
    forward = torch.compile(model, dynamic=len(batches) > 1) if "compiled" in case.way else model

    def epoch() -> float:
        for inputs, rows, labels in batches:
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(forward(*inputs)[rows], labels)
            loss.backward()
            optimizer.step()
        return loss.item()

    return epoch


measure(make)
