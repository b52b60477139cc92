"""Core's own components, declared as any plugin's are."""

from collections.abc import Iterator

from ruleweave.io.formats import options
from ruleweave.io.options import TablesOptions
from ruleweave.options import Options
from ruleweave.plugins import Component, hookimpl

RULEWEAVE_API = 1

_COMMANDS = {
    "demo": "Write a small real project, and run it.",
    "run": "Train, evaluate and write a run folder.",
    "check": "Validate an experiment, and audit its data against its rules.",
    "predict": "Apply a saved run to new data.",
    "explain": "Show the rules, neighbours and features behind one prediction.",
    "export": "Write a run's model as a SavedModel, for TensorFlow alone.",
    "infer": "Reason with rules alone, in any direction.",
    "solve": "Solve a combinatorial problem, such as SAT or a shortest tour.",
    "plugins": "List what is installed, and what is broken.",
}

_FORMATS: dict[str, tuple[str, type[Options], str]] = {
    "tu": ("tu", options.TUOptions, "A collection of small graphs in the TU text format."),
    "linqs": ("linqs", options.LinqsOptions, "A citation network as .content and .cites files."),
    "graphml": ("markup", options.MarkupOptions, "A graph with attributes in GraphML."),
    "gml": ("markup", options.MarkupOptions, "A graph with attributes in GML."),
    "matrix_market": ("matrix_market", options.MatrixMarketOptions, "An adjacency matrix (.mtx)."),
    "edgelist": ("edgelist", options.EdgeListOptions, "One edge on each line, as in SNAP."),
}


@hookimpl
def ruleweave_components() -> Iterator[Component]:
    tables = "Node and edge tables in CSV, TSV or Parquet."
    yield Component("reader", "tables", tables, "ruleweave.io.tables:read_tables", TablesOptions)
    for name, (module, settings, summary) in _FORMATS.items():
        target = f"ruleweave.io.formats.{module}:read_{name}"
        yield Component("reader", name, summary, target, settings)
    exact = "Exact marginals and a best world, by elimination or decision diagrams."
    yield Component("inference", "exact", exact, "ruleweave.logic.reasoning.exact:answer")
    for name, summary in _COMMANDS.items():
        yield Component("command", name, summary, f"ruleweave.cli.{name}:command")
