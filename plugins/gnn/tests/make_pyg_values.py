"""Write PyTorch Geometric's outputs and gradients for seeded inputs to `pyg_values.npz`.

In an environment that has torch and torch_geometric:

    python plugins/gnn/tests/make_pyg_values.py

A case draws weights under our names and in our layout, and lends them to PyG's layer, so that the
gradients come back in our layout too.
"""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
from torch_geometric import nn

NODES, WIDTH, EDGE_WIDTH, RELATIONS = 8, 5, 2, 3
# Directed, with loops at 1 and 3, a repeated edge, a node that only sends, and 4 and 7 isolated.
PAIRS = [(0, 1), (1, 2), (2, 0), (0, 3), (0, 3), (3, 3), (1, 1), (5, 1), (2, 6), (3, 6), (6, 2)]
INDEX = torch.tensor(PAIRS).T
RELATION = torch.arange(len(PAIRS)) // 4


def call(module, weights, *inputs):
    return torch.func.functional_call(module, weights, inputs, strict=True)


def linear(name, kernel, bias=None):
    return {f"{name}.weight": kernel.T} | ({} if bias is None else {f"{name}.bias": bias})


def cell(draw, units, update, prefix=""):
    """Keras orders a GRU's gates z, r, n, and torch r, z, n. Its LSTM has one bias, not two."""
    width = (4 if update == "lstm" else 3) * units
    kernels = draw("cell.kernel", units, width), draw("cell.recurrent_kernel", units, width)
    if update == "lstm":
        order, biases = torch.arange(width), (draw("cell.bias", width), torch.zeros(width))
    else:
        order, biases = (
            torch.arange(width).view(3, -1)[[1, 0, 2]].ravel(),
            draw("cell.bias", 2, width),
        )
    names = "weight_ih", "weight_hh", "bias_ih", "bias_hh"
    parts = (kernels[0].T, kernels[1].T, *biases)
    return {prefix + name: part[order] for name, part in zip(names, parts, strict=True)}


def gcn(x, graph, draw, units):
    weights = linear("lin", draw("kernel", WIDTH, units)) | {"bias": draw("bias", units)}
    return call(nn.GCNConv(WIDTH, units), weights, x, INDEX, graph.weights)


def gat(x, graph, draw, units, heads):
    weights = linear("lin", draw("kernel", WIDTH, units)) | {"bias": draw("bias", units)}
    weights["att_src"] = draw("sending", heads, units // heads)[None]
    weights["att_dst"] = draw("receiving", heads, units // heads)[None]
    return call(nn.GATConv(WIDTH, units // heads, heads), weights, x, INDEX)


def gatv2(x, graph, draw, units, heads):
    weights = {"att": draw("scoring", heads, units // heads)[None], "bias": draw("bias", units)}
    for theirs, ours in {"lin_l": "sending", "lin_r": "receiving"}.items():
        weights |= linear(theirs, draw(ours, WIDTH, units), draw(f"{ours}_bias", units))
    return call(nn.GATv2Conv(WIDTH, units // heads, heads), weights, x, INDEX)


def transformer(x, graph, draw, units, heads):
    weights = linear("lin_key", draw("key", WIDTH, units), torch.ones(units))
    weights |= linear("lin_skip", draw("root", WIDTH, units), draw("bias", units))
    for theirs, ours in {"lin_query": "query", "lin_value": "values"}.items():
        weights |= linear(theirs, draw(ours, WIDTH, units), draw(f"{ours}_bias", units))
    return call(nn.TransformerConv(WIDTH, units // heads, heads), weights, x, INDEX)


def sage(x, graph, draw, units, aggregation):
    """GraphConv is SAGEConv with edge weights."""
    near, root = (draw("kernel", WIDTH, units), draw("bias", units)), draw("root", WIDTH, units)
    if graph.weights is None:
        weights = linear("lin_l", *near) | linear("lin_r", root)
        return call(nn.SAGEConv(WIDTH, units, aggregation), weights, x, INDEX)
    weights = linear("lin_rel", *near) | linear("lin_root", root)
    return call(nn.GraphConv(WIDTH, units, aggregation), weights, x, INDEX, graph.weights)


def gin(x, graph, draw, units):
    """GINConv takes edge weights only as the values of a sparse matrix."""
    mlp = torch.nn.Linear(WIDTH, units), torch.nn.ReLU(), torch.nn.Linear(units, units)
    weights = linear("nn.0", draw("inner", WIDTH, units), draw("inner_bias", units))
    weights |= linear("nn.2", draw("kernel", units, units), draw("bias", units))
    weights["eps"], links = draw("epsilon", 1), INDEX
    if graph.weights is not None:
        links = torch.sparse_coo_tensor(INDEX.flip(0), graph.weights, (NODES, NODES))
        links = links.coalesce().to_sparse_csr()
    return call(nn.GINConv(torch.nn.Sequential(*mlp), train_eps=True), weights, x, links)


def rgcn(x, graph, draw, units, bases=None):
    kernel = draw("kernel", WIDTH, (bases or RELATIONS) * units).view(WIDTH, -1, units)
    weights = {"root": draw("root", WIDTH, units), "bias": draw("bias", units)}
    weights["weight"] = kernel.transpose(0, 1).contiguous()
    if bases:
        weights["comp"] = draw("coefficients", RELATIONS, bases)
    return call(nn.RGCNConv(WIDTH, units, RELATIONS, bases), weights, x, INDEX, RELATION)


def appnp(x, graph, draw, units, steps, teleport):
    first = x @ draw("kernel", WIDTH, units) + draw("bias", units)
    return nn.APPNP(steps, teleport)(first, INDEX, graph.weights)


def ggnn(x, graph, draw, units, steps):
    """PyG has a matrix for each step, where the paper has one for all."""
    weights = cell(draw, units, "gru", "rnn.")
    weights["weight"] = draw("kernel", units, units).expand(steps, -1, -1)
    first = x @ draw("embedding", WIDTH, units)
    return call(nn.GatedGraphConv(units, steps), weights, first, INDEX, graph.weights)


def mpnn(x, graph, draw, units, update, aggregation):
    """GINEConv with ε = −1 and no network is AGG ReLU(xⱼ + eⱼᵢ)."""
    receive = nn.GINEConv(torch.nn.Identity(), eps=-1, aggr=aggregation)
    module = (torch.nn.LSTMCell if update == "lstm" else torch.nn.GRUCell)(units, units)
    kernel, bias = draw("kernel", units + graph.features.shape[1], units), draw("bias", units)
    weights, states = cell(draw, units, update), x @ draw("embedding", WIDTH, units)
    memory = (states, torch.zeros_like(states)) if update == "lstm" else states
    for _ in range(2):
        received = receive(states @ kernel[:units] + bias, INDEX, graph.features @ kernel[units:])
        memory = call(module, weights, received, memory)
        states = memory[0] if update == "lstm" else memory
    return states


# Widths of 4 and 6, against features of 5, reach both orders of kernel and aggregation.
CASES = [
    (gcn, "plain", {"units": 4}),
    (gcn, "weighted", {"units": 6}),
    (gat, "plain", {"units": 6, "heads": 2}),
    (gat, "weighted", {"units": 4, "heads": 1}),
    (gatv2, "plain", {"units": 6, "heads": 2}),
    (gatv2, "weighted", {"units": 4, "heads": 1}),
    (transformer, "plain", {"units": 6, "heads": 2}),
    (transformer, "weighted", {"units": 4, "heads": 1}),
    (sage, "plain", {"units": 4, "aggregation": "mean"}),
    (sage, "plain", {"units": 4, "aggregation": "max"}),
    (sage, "weighted", {"units": 6, "aggregation": "mean"}),
    (sage, "weighted", {"units": 4, "aggregation": "sum"}),
    (sage, "weighted", {"units": 6, "aggregation": "max"}),
    (gin, "plain", {"units": 4}),
    (gin, "weighted", {"units": 6}),
    (rgcn, "typed", {"units": 4}),
    (rgcn, "typed", {"units": 6, "bases": 2}),
    (appnp, "plain", {"units": 4, "steps": 10, "teleport": 0.1}),
    (appnp, "weighted", {"units": 4, "steps": 3, "teleport": 0.3}),
    (ggnn, "plain", {"units": 4, "steps": 2}),
    (ggnn, "weighted", {"units": 4, "steps": 3}),
    (mpnn, "plain", {"units": 4, "update": "gru", "aggregation": "mean"}),
    (mpnn, "featured", {"units": 4, "update": "gru", "aggregation": "sum"}),
    (mpnn, "featured", {"units": 4, "update": "lstm", "aggregation": "mean"}),
]


def results(function, graph, arguments, random, states):
    leaves = {"states": states.clone().requires_grad_()}

    def draw(name, *shape):
        leaves[name] = torch.tensor(random.normal(0, 0.5, shape).round(2), requires_grad=True)
        return leaves[name]

    output = function(leaves["states"], graph, draw, **arguments)
    (output.ravel() * torch.arange(1.0, output.numel() + 1).cos()).sum().backward()
    found = {name: torch.stack([leaf.detach(), leaf.grad]) for name, leaf in leaves.items()}
    return found | {"output": output.detach()}


def main():
    torch.set_default_dtype(torch.float64)
    random = np.random.default_rng(0)
    states = torch.tensor(random.normal(size=(NODES, WIDTH)).round(2))
    weights = torch.tensor(random.uniform(0.2, 2, len(PAIRS)).round(2))
    features = torch.tensor(random.normal(size=(len(PAIRS), EDGE_WIDTH)).round(2))
    arrays = {"index": INDEX, "relation": RELATION, "weights": weights, "features": features}
    for number, (function, kind, arguments) in enumerate(CASES):
        graph = SimpleNamespace(
            weights=weights if kind == "weighted" else None,
            features=features if kind == "featured" else features[:, :0],
        )
        found = results(function, graph, arguments, random, states)
        arrays |= {f"{number}/{name}": array for name, array in found.items()}
    cases = [(function.__name__, kind, arguments) for function, kind, arguments in CASES]
    arrays = {name: array.numpy().astype(np.float32) for name, array in arrays.items()}
    np.savez_compressed(
        Path(__file__).with_name("pyg_values.npz"), cases=json.dumps(cases), **arrays
    )


if __name__ == "__main__":
    main()
