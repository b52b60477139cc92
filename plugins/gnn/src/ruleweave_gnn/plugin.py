"""What this plugin offers to the registry."""

from collections.abc import Iterator

from ruleweave.plugins import Component, hookimpl
from ruleweave_gnn import options
from ruleweave_keras import LayerOptions

RULEWEAVE_API = 1

_LAYERS: dict[str, tuple[str, type[LayerOptions]]] = {
    "GCN": ("Graph convolution.", options.GCNOptions),
    "GAT": ("Graph attention.", options.GATOptions),
    "MPNN": ("Messages that read edge features, with a recurrent update.", options.MPNNOptions),
}


@hookimpl
def ruleweave_components() -> Iterator[Component]:
    for name, (summary, settings) in _LAYERS.items():
        yield Component("layer", name.lower(), summary, f"ruleweave_gnn:{name}", settings)
