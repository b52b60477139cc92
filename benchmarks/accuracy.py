"""Do the layers reach their papers' figures with default settings, and what do rules add?"""

import re
from argparse import Namespace
from typing import Any

import ruleweave as rw
from benchmarks import citations, tables

GRAPHS = ("cora", "citeseer", "pubmed")
RULES = {"gcn": [citations.SAME], "gat": [], "appnp": [citations.SAME]}


def main(arguments: Namespace) -> None:
    seeds = [[f"train.seed={seed}"] for seed in range(arguments.seeds)]
    title = f"Accuracy in %, default settings, seeds 0 to {arguments.seeds - 1}"
    tables.header(title, "Data", "Model", "Test", "Test with the rule", "Validation with the rule")
    for graph in GRAPHS:
        folder = arguments.data / graph
        for model, rules in RULES.items():
            if re.search(arguments.only, f"{graph} {model}"):
                settings = citations.experiment(folder, citations.nodes_of(folder), *rules)
                runs = [rw.run({**settings, "model": model}, overrides=s).metrics for s in seeds]
                plain = _accuracy([run["without_rules"] if rules else run for run in runs], "test")
                ruled = (_accuracy(runs, part) if rules else "" for part in ("test", "val"))
                tables.row(graph, model, plain, *ruled)
    if re.search(arguments.only, "MUTAG gin"):
        data = {"format": "tu", "path": arguments.data / "MUTAG"}
        settings = {"data": data, "predict": "graph.label", "model": "gin", "folds": 10}
        folds = (rw.run(settings, overrides=seed).metrics["folds"] for seed in seeds)
        shares = [next(iter(each["test"].values()))["accuracy"]["mean"] for each in folds]
        tables.row("MUTAG, 10 folds", "gin", tables.percent(shares), "", "")


def _accuracy(runs: list[dict[str, Any]], part: str) -> str:
    return tables.percent([run[part]["label"]["accuracy"] for run in runs])
