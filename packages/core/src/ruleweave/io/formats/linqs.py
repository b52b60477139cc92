"""The LINQS format (Sen et al., 2008): papers with their words and class, and their citations."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ruleweave.errors import UserError
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet
from ruleweave.io.columns import Reading, read_column
from ruleweave.io.features import read_features
from ruleweave.io.formats.lines import Lines, find_files, read_lines
from ruleweave.io.formats.options import LinqsOptions
from ruleweave.io.formats.records import split_lines
from ruleweave.io.tables import _unique_ids


def read_linqs(options: LinqsOptions) -> Graph:
    """Read the node set `paper`, and the edge set `cites` from citing to cited paper."""
    files = find_files(options.path, (".content", ".cites"))
    papers = _papers(read_lines(files[".content"]), options.missing)
    pairs = split_lines(read_lines(files[".cites"]), 2)
    rows = pc.index_in(pairs.cells, pa.array(papers.ids, pa.string())).fill_null(-1)
    cited, citing = np.asarray(rows).reshape(-1, 2).T
    unknown = (cited < 0) | (citing < 0)
    if not options.drop_unknown:
        pairs.lines.refuse(
            unknown,
            f"names a paper that {files['.content'].name} lacks. Add the paper, or set "
            f"`drop_unknown: true` to drop the {unknown.sum():,} such citation(s).",
        )
    cites = EdgeSet("paper", "paper", citing[~unknown], cited[~unknown])
    return Graph({"paper": papers}, {"cites": cites.symmetric() if options.symmetric else cites})


def _papers(lines: Lines, missing: tuple[str, ...]) -> NodeSet:
    records = split_lines(lines)
    if records.width < 3:
        raise UserError(f"{lines.origin}: each paper needs a line of its id, features and class.")
    table = records.table(id=0, label=-1)
    label = read_column(table.columns["label"], Reading(kind="class", missing=missing))
    features = read_features(sparse.csr_array(records.numbers(slice(1, -1))), table)
    return NodeSet(_unique_ids(table, "id"), columns={"label": label}, features=features)
