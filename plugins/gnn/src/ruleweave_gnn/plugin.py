"""What this plugin offers to the registry."""

from collections.abc import Iterator

from ruleweave.plugins import Component, hookimpl
from ruleweave_gnn import options
from ruleweave_keras import LayerOptions

RULEWEAVE_API = 1

_LAYERS: dict[str, tuple[str, str, type[LayerOptions]]] = {
    "gcn": ("GCN", "Graph convolution.", options.GCNOptions),
    "gat": ("GAT", "Graph attention.", options.GATOptions),
    "gatv2": ("GATv2", "Attention whose ranking depends on the receiver.", options.GATv2Options),
    "transformer": ("Transformer", "Masked dot-product attention.", options.TransformerOptions),
    "sage": ("SAGE", "GraphSAGE: a node and its neighbours, kept apart.", options.SAGEOptions),
    "gin": ("GIN", "Graph isomorphism network, for whole graphs.", options.GINOptions),
    "rgcn": ("RGCN", "Convolution with a matrix for each relation.", options.RGCNOptions),
    "ggnn": ("GGNN", "Gated graph network.", options.GGNNOptions),
    "mpnn": ("MPNN", "Messages that read edge features, updated recurrently.", options.MPNNOptions),
    "fixed_point": ("FixedPoint", "States iterated until they settle.", options.FixedPointOptions),
}


@hookimpl
def ruleweave_components() -> Iterator[Component]:
    for name, (layer, summary, settings) in _LAYERS.items():
        yield Component("layer", name, summary, f"ruleweave_gnn:{layer}", settings)
    summary = "Dense layers, then personalised PageRank."
    yield Component("model", "appnp", summary, "ruleweave_gnn.appnp:appnp", options.APPNPOptions)
