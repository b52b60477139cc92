"""Do the layers reach their papers' figures with default settings, and what do rules add?"""

import re
from argparse import Namespace

import ruleweave as rw
from benchmarks import citations, tables

GRAPHS, MODELS = ("cora", "citeseer", "pubmed"), ("gcn", "gat", "appnp")


def main(arguments: Namespace) -> None:
    seeds = [[f"train.seed={seed}"] for seed in range(arguments.seeds)]
    title = f"Accuracy in %, default settings, seeds 0 to {arguments.seeds - 1}"
    tables.header(title, "Data", "Model", "Test", "Test with the rule", "Validation with the rule")
    for graph in GRAPHS:
        folder = arguments.data / graph
        settings = citations.experiment(folder, citations.nodes_of(folder), citations.SAME)
        for model in MODELS:
            if re.search(arguments.only, f"{graph} {model}"):
                runs = [rw.run({**settings, "model": model}, overrides=s).metrics for s in seeds]
                parts = [(run["without_rules"]["test"], run["test"], run["val"]) for run in runs]
                shares = (
                    [each["label"]["accuracy"] for each in part]
                    for part in zip(*parts, strict=True)
                )
                tables.row(graph, model, *map(tables.percent, shares))
    if re.search(arguments.only, "MUTAG gin"):
        data = {"format": "tu", "path": arguments.data / "MUTAG"}
        settings = {"data": data, "predict": "graph.label", "model": "gin", "folds": 10}
        folds = (rw.run(settings, overrides=seed).metrics["folds"] for seed in seeds)
        shares = [next(iter(each["test"].values()))["accuracy"]["mean"] for each in folds]
        tables.row("MUTAG, 10 folds", "gin", tables.percent(shares), "", "")
