"""An experiment's data made ready: split, described, and checked against the rules."""

from dataclasses import dataclass

import numpy as np

from ruleweave.errors import UserError
from ruleweave.experiment.experiment import Experiment
from ruleweave.graph.features import fit_encodings
from ruleweave.graph.graph import Graph, Split
from ruleweave.graph.hiding import (
    for_training,
    past,
    withheld,
    without_held_out_edges,
    without_twins,
)
from ruleweave.graph.labels import declare_targets, labels_of
from ruleweave.graph.schema import Schema, Target
from ruleweave.graph.splits import Fold, split_rows
from ruleweave.graph.transforms import subgraph
from ruleweave.logic.checking import typecheck
from ruleweave.logic.typed import Program, learned_cells
from ruleweave.names import name_key
from ruleweave.repair.guarantee import hard_rules
from ruleweave.repair.reading import observed


@dataclass(frozen=True)
class Dataset:
    """A graph with all its labels, and a split on each set that has a target; and its rules."""

    graph: Graph
    program: Program

    @property
    def schema(self) -> Schema:
        return self.program.schema

    def visible(self) -> Graph:
        """Return the graph with no held-out label or edge."""
        return for_training(without_held_out_edges(self.graph, self.schema), self.schema)

    def whole(self) -> Graph | None:
        """Return the graph with its held-out edges, if a hard rule about a target reads any."""
        read = {name for r in hard_rules(self.program) for name, _ in observed(r, self.program)}
        hidden = read.intersection(withheld(self.graph, self.schema))
        return for_training(self.graph, self.schema) if hidden else None


def prepare(experiment: Experiment, fold: Fold | None = None) -> Dataset:
    graph, declared = declare_targets(experiment.graph, experiment.predict)
    for name in dict.fromkeys(each.set for each in declared):
        columns = [graph.column(name, each.name) for each in declared if each.set == name]
        graph = graph.update(name, split=split_rows(graph, name, columns, experiment.seed, fold))
    graph = without_twins(graph, Schema.of(graph, experiment.predict))
    schema = Schema.of(graph, experiment.predict)
    for target in schema.targets:
        for role in ("time", "weight"):
            if name_key(getattr(graph.sets[target.set], role, None) or "") == name_key(target.name):
                raise UserError(
                    f"predict: {target.name!r} is also the `{role}` of {target.set!r}, which a "
                    f"model reads in every row. Remove `{role}`."
                )
        if not target.labels and target.kind == "class":
            raise _unlabelled(graph, target, "For rules alone to teach it, list its `values`.")
    if schema.targets:
        _refuse_idle_splits(graph, schema)
        shown = without_held_out_edges(graph, schema)
        schema = fit_encodings(schema, subgraph(shown, past(shown)))
    program = typecheck(experiment.theory, schema, experiment.limits)
    taught = {(c.set, c.column) for rule in program.rules for c in learned_cells(rule.formula)}
    for target in schema.targets:
        training = np.asarray(graph.sets[target.set].split == Split.TRAIN)
        if (target.set, target.name) in taught:
            continue
        if labels_of(graph, target).only(training).blank.all():
            raise _unlabelled(graph, target, "No rule teaches it either.")
        if len(target.labels) == 1:
            raise UserError(
                f"predict: every training row of {target.name!r} is {target.labels[0]!r}, "
                "so there is nothing to learn. Label a row of another class."
            )
    return Dataset(graph, program)


def _refuse_idle_splits(graph: Graph, schema: Schema) -> None:
    """Rules would train on rows that the user takes to be held out."""
    for name, nodes in graph.nodes.items():
        near = [each for each in graph.edges.values() if name in (each.source, each.target)]
        hides = nodes.time or any(rows.train_only for rows in (nodes, *near))
        if nodes.split is not None and not hides and all(t.set != name for t in schema.targets):
            raise UserError(
                f"the `split` of {name!r} would hold nothing out, as no target is there. List "
                "the columns to hide under `train_only`, or move `split` to the target's set."
            )


def _unlabelled(graph: Graph, target: Target, advice: str) -> UserError:
    where = "" if labels_of(graph, target).blank.all() else " whose split is 'train'"
    return UserError(
        f"predict: {target.name!r} has no labelled row{where} in {target.set!r}. {advice}"
    )
