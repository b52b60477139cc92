"""The LINQS format (Sen et al., 2008): papers with their words and class, and their citations."""

from scipy import sparse

from ruleweave.errors import UserError
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet
from ruleweave.io.columns import Reading, read_column
from ruleweave.io.features import read_features
from ruleweave.io.formats.folders import find_files
from ruleweave.io.formats.options import LinqsOptions
from ruleweave.io.formats.records import Records, read_records
from ruleweave.io.ids import find_rows, unique_ids


def read_linqs(options: LinqsOptions) -> Graph:
    """Read the node set `paper`, and the edge set `cites` from citing to cited paper."""
    files = find_files(options.path, (".content", ".cites"))
    papers = _papers(read_records(files[".content"]), options.missing)
    pairs = read_records(files[".cites"], 2)
    cited, citing = find_rows(pairs.cells, papers).reshape(-1, 2).T
    unknown = (cited < 0) | (citing < 0)
    if not options.drop_unknown:
        pairs.lines.refuse(
            unknown,
            f"names a paper that {files['.content'].name} lacks. Add the paper, or set "
            f"`drop_unknown: true` to drop the {unknown.sum():,} such citation(s).",
        )
    cites = EdgeSet("paper", "paper", citing[~unknown], cited[~unknown])
    return Graph({"paper": papers}, {"cites": cites.symmetric() if options.symmetric else cites})


def _papers(records: Records, missing: tuple[str, ...]) -> NodeSet:
    if records.width < 3:
        place = records.lines.where(0)
        raise UserError(f"{place}: each paper needs a line of its id, features and class.")
    table = records.table(id=0, label=-1)
    label = read_column(table.columns["label"], Reading(kind="class", missing=missing))
    features = read_features(sparse.csr_array(records.numbers(slice(1, -1))), table)
    return NodeSet(unique_ids(table, "id"), columns={"label": label}, features=features)
