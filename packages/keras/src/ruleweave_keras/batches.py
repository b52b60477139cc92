"""Cutting a job's graph into the batches of one epoch."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave import Graph
from ruleweave.experiment.task import Job
from ruleweave.graph import transforms
from ruleweave.graph.graph import Matrix
from ruleweave.logic.locality import grounded_nodes, is_flat, is_local
from ruleweave_keras.collection import Rows, dealt, is_collection, small_graphs
from ruleweave_keras.defaults import by_rows
from ruleweave_keras.predictor import node_sets


def batches(job: Job) -> list[Graph]:
    """Deal out small graphs or rows, unless a rule reaches too far for any batch to hold it."""
    graph, size, seed = job.graph, job.options.batch_size, job.options.seed
    rules = [rule for rule in job.program.rules if rule.learned]
    local = all(is_local(rule, job.program) for rule in rules)
    if not by_rows(job):
        if not (is_collection(graph) and local and size):
            return [graph]
        # Rules may learn from any small graph, and labels from the labelled ones alone.
        labelled = None if job.regularizer else _labelled(job)
        members = small_graphs(graph, job.program.schema, labelled)
        return transforms.subgraphs(graph, dealt(members, -(-members.shape[0] // size), seed))
    flat = all(is_flat(rule, job.program) for rule in rules)
    if not (flat or local) or not (groups := _lessons(job)).shape[0]:
        return [graph]
    if not flat:  # A dropped neighbour would falsify `exists`, or satisfy `atmost`.
        groups = _touched(transforms.edge_groups(graph, [*graph.edges]), groups)
    read = node_sets(job.program.schema)
    costs = np.concatenate([np.full(len(rows), name in read) for name, rows in graph.nodes.items()])
    return transforms.subgraphs(graph, _dealt(groups, costs.astype(np.int64), size, seed))


def _labelled(job: Job) -> Rows:
    targets = job.program.schema.targets
    return {t.key: np.flatnonzero(~job.graph.column(t.set, t.name).blank) for t in targets}


def _lessons(job: Job) -> Matrix:
    """Return the nodes of each grounding and each label. No other node adds to the loss."""
    graph, found = job.graph, [grounded_nodes(job.program, job.graph, job.limits)]
    for target in job.program.schema.targets:
        rows = np.flatnonzero(~graph.column(target.set, target.name).blank)
        if target.set in graph.edges:
            found.append(transforms.edge_groups(graph, [target.set])[rows])
        else:
            found.append(transforms.node_groups(graph, [(target.set, rows)]))
    return sparse.vstack(found, format="csr")


def _touched(links: Matrix, groups: Matrix) -> Matrix:
    """Return the components of `links` in which some group lies."""
    components = transforms.components(links)
    return components[components @ groups.sum(axis=0) > 0]


def _dealt(groups: Matrix, costs: NDArray[np.int64], size: int, seed: int) -> Matrix:
    """Return a sparse [batches, nodes], each costing about `size`, that splits no group.

    Groups that overlap go together if they fit, so that their nodes are in one batch alone.
    """
    joined = _touched(groups, groups)
    small = joined[joined @ costs <= size]
    units = sparse.vstack([small, groups[groups @ small.sum(axis=0) == 0]], format="csr")
    units = units[np.random.default_rng(seed).permutation(units.shape[0])]
    loads = units @ costs
    least = -(-loads.sum() // size)
    # Batches of one size are compiled once, which is worth a few more of them.
    count = next((n for n in range(least, least + least // 8 + 1) if not len(loads) % n), least)
    turns = (np.cumsum(loads) - loads) * count // loads.sum()
    return transforms.grouping(np.unique(turns, return_inverse=True)[1]) @ units
