"""GraphML and GML, read by networkx."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse

import networkx as nx

from ruleweave.convert.networks import network_sets
from ruleweave.errors import UserError, suggest
from ruleweave.files import unpacked
from ruleweave.graph.graph import Graph
from ruleweave.io.columns import Reading
from ruleweave.io.formats.assembly import assemble
from ruleweave.io.formats.lines import opened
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
        file.seek(0)
        root = parse(file).getroot()
    _check_whole(network, root, options.path)
    return _graph(network, options)


def read_gml(options: MarkupOptions) -> Graph:
    with opened(options.path) as file:
        content = file.read()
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
        cause = f"{error!s:.150}"
        raise UserError(f"{place}: not sound {form} ({cause}). Mend it, or export again.") from None


def _check_whole(network: nx.Graph, root: Element, path: Path) -> None:
    """Refuse what networkx would silently add, merge or leave out."""
    nodes = Counter(node.get("id") for node in root.iterfind(".//{*}node"))
    edges = root.findall(".//{*}edge")
    if None in nodes:
        raise UserError(f"{path}: a node has no id. Give each one.")
    if twice := [name for name, count in nodes.items() if count > 1]:
        raise UserError(f"{path}: two nodes have the id {twice[0]!r}. Give each its own.")
    for ends in ((edge.get("source"), edge.get("target")) for edge in edges):
        if absent := [end for end in ends if end not in nodes]:
            raise UserError(
                f"{path}, edge {ends}: no node has the id {absent[0]!r}. Add the node or delete "
                "the edge."
            )
    if (len(nodes), len(edges)) != (len(network), network.number_of_edges()):
        raise UserError(
            f"{path}: the file has several or nested graphs, or parallel edges with one id. "
            "Export one flat graph."
        )


def _graph(network: nx.Graph, options: MarkupOptions) -> Graph:
    if options.id not in (None, "id"):
        network = _renamed(network, str(options.id), options.path)
    nodes, edges = network_sets(
        network,
        str(options.path),
        options.node_set,
        options.weight,
        Reading.of(options),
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
