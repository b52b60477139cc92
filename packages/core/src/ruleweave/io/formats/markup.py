"""GraphML and GML, read by networkx."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import ParseError

import networkx as nx

from ruleweave.convert.networks import network_sets
from ruleweave.errors import UserError, suggest
from ruleweave.graph.graph import Graph
from ruleweave.io.formats.assembly import assemble, reading
from ruleweave.io.formats.lines import read_content, unpacked
from ruleweave.io.formats.options import MarkupOptions

_GML_START = re.compile(r'(?:"[^"]*"|#.*)|(\bgraph\s*\[)')
# networkx lets out whatever its parsers meet in a file of the wrong shape.
_DAMAGE = (
    nx.NetworkXError,
    ParseError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RecursionError,
)


def read_graphml(options: MarkupOptions) -> Graph:
    with unpacked(options.path) as file, _parsing(options.path, "GraphML"):
        network = nx.read_graphml(file, force_multigraph=True)
    return _graph(network, options)


def read_gml(options: MarkupOptions) -> Graph:
    content = read_content(options.path)
    # Few writers declare a multigraph, and networkx refuses repeated edges in any other.
    start = next((found.end() for found in _GML_START.finditer(content) if found[1]), 0)
    with _parsing(options.path, "GML"):
        network = nx.parse_gml(f"{content[:start]} multigraph 1 {content[start:]}", label=None)
    return _graph(network, options)


@contextmanager
def _parsing(path: Path, form: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except _DAMAGE as error:
        found = re.search(r"(?:line |at \()(\d+)", str(error))
        place = f"{path}:{found[1]}" if found else path
        raise UserError(f"{place}: not sound {form} ({error}). Mend it, or export again.") from None


def _graph(network: nx.Graph, options: MarkupOptions) -> Graph:
    if options.id not in (None, "id"):
        network = _renamed(network, str(options.id), options.path)
    nodes, edges = network_sets(
        network,
        str(options.path),
        options.node_set,
        options.weight,
        reading(options),
        options.types,
    )
    return assemble(nodes, edges, options, undirected=not network.is_directed())


def _renamed(network: nx.Graph, key: str, path: Path) -> nx.Graph:
    nodes = {}
    for node, own in network.nodes(data=True):
        if key not in own:
            raise UserError(f"{path}: node {node!r} has no {key!r} for `id:`.{suggest(key, own)}")
        if (name := str(own.pop(key))) in nodes:
            raise UserError(f"{path}: two nodes have the {key} {name!r}. Choose another `id:`.")
        nodes[name] = node
    return nx.relabel_nodes(network, {node: name for name, node in nodes.items()})
