"""The `data:` block of each graph format."""

from pydantic import NonNegativeInt

from ruleweave.io.options import CellOptions, NodeTable, Words
from ruleweave.options import DataPath, Options


class TUOptions(Options):
    """A collection of small graphs in the TU text format."""

    path: DataPath
    """The folder that holds NAME_A.txt and NAME_graph_indicator.txt."""


class LinqsOptions(Options):
    """A citation network in the LINQS text format."""

    path: DataPath
    """The folder that holds NAME.content and NAME.cites, or one of those files."""

    symmetric: bool = True
    """Whether to add the reverse of each citation, unless it is already listed."""

    drop_unknown: bool = False
    """Whether to drop the citations that name a paper which the .content file lacks."""

    missing: Words = ()
    """The labels that mean a paper is unlabelled."""


class JoinedTable(NodeTable):
    """A table with a row for each node of a graph file."""

    id: str | None = "id"
    """The column that names each node. With null, rows count from 0."""


class GraphFileOptions(Options):
    """What the formats of one node set and one edge set share."""

    path: DataPath
    """The file, compressed or not."""

    nodes: JoinedTable | None = None
    """A table of labels, splits and features, which is joined to the nodes by id."""

    node_set: str = "node"
    """The name of the nodes in rules."""

    edge_set: str = "edge"
    """The name of the edges in rules."""

    symmetric: bool = False
    """Whether to add the reverse of each edge, as is always done for an undirected file."""

    weight: str | None = "weight"
    """The edge column that multiplies messages, if there is one. With null, none does."""


class AttributedOptions(CellOptions, GraphFileOptions):
    """What the formats that have typed columns share."""


class MarkupOptions(AttributedOptions):
    """A GraphML or GML file."""

    id: str | None = None
    """The node attribute that names each node, such as `label`. By default, its id does."""


class EdgeListOptions(AttributedOptions):
    """A text file with one edge on each line: its source, its target, and perhaps more."""

    header: bool | None = None
    """Whether the file names its columns. By default, it does if they read like source, target."""

    columns: Words = ()
    """Names for the columns after the first two. A lone third column is `weight` by default."""


class MatrixMarketOptions(GraphFileOptions):
    """A square matrix in the Matrix Market format. The entry (i, j) is an edge from i to j."""

    isolated: NonNegativeInt = 1_000_000
    """How many more nodes the header may declare than its entries could mention."""
