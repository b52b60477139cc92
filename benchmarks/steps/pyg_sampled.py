"""An epoch of PyTorch Geometric's `NeighborLoader`. Each layer computes only the rows needed.

A block is an edge `list` or a `csr` matrix. With `+worker`, another process samples ahead.
"""

from collections.abc import Callable
from itertools import accumulate

import torch
from torch.nn import functional
from torch_geometric.data import Data
from torch_geometric.loader import NeighborLoader
from torch_geometric.nn import GATConv, SAGEConv
from torch_geometric.utils.sparse import index2ptr

from benchmarks.steps.case import DROPOUT, HEADS, LEARNING_RATE, Case, measure


def make(case: Case) -> Callable[[], float]:
    edges, labels, rows = (
        torch.tensor(each).long() for each in (case.edges, case.labels, case.rows)
    )
    data = Data(torch.tensor(case.features), edges, y=labels)
    ahead = {"num_workers": 1, "persistent_workers": True} if "worker" in case.way else {}
    loader = NeighborLoader(
        data, [10, 10], rows, batch_size=1024, shuffle=True, is_sorted=True, **ahead
    )
    width, hidden = data.num_features, case.hidden
    layers = torch.nn.ModuleList(
        [SAGEConv(width, hidden), SAGEConv(hidden, case.classes)]
        if case.layer == "sage"
        else [GATConv(width, hidden // HEADS, HEADS), GATConv(hidden, case.classes)]
    )
    optimizer = torch.optim.Adam(layers.parameters(), LEARNING_RATE, fused=True)

    def convolve(
        layer: torch.nn.Module, states: torch.Tensor, batch: Data, hop: int
    ) -> torch.Tensor:
        count = [*accumulate(batch.num_sampled_nodes)][hop]
        links = batch.edge_index[:, : sum(batch.num_sampled_edges[: hop + 1])]
        if "csr" in case.way:
            parts = index2ptr(links[1], count), links[0], torch.ones(links.shape[1])
            links = torch.sparse_csr_tensor(*parts, (count, len(states)))
        return layer((states, states[:count]), links)

    def epoch() -> float:
        for batch in loader:
            optimizer.zero_grad()
            states = functional.dropout(convolve(layers[0], batch.x, batch, 1).relu(), DROPOUT)
            loss = functional.cross_entropy(
                convolve(layers[1], states, batch, 0), batch.y[: batch.batch_size]
            )
            loss.backward()
            optimizer.step()
        return loss.item()

    return epoch


measure(make)
