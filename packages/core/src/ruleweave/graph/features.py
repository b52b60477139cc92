"""Fitting each set's `Encoding`, and applying it to the training graph or a new one."""

from collections.abc import Iterator
from dataclasses import replace
from math import prod

import numpy as np
from scipy import sparse

from ruleweave.errors import UserError, listing
from ruleweave.graph.column import Column, Kind
from ruleweave.graph.copies import copies, references
from ruleweave.graph.encoding import Encoding, History, Scaling
from ruleweave.graph.graph import EdgeSet, Graph, Matrix, NodeSet
from ruleweave.graph.hiding import answers
from ruleweave.graph.history import fit_links, summaries
from ruleweave.graph.mapping import release, spans, stacked
from ruleweave.graph.roles import check_roles, moments
from ruleweave.graph.scaling import fit_scaling, image_shape, scaled
from ruleweave.graph.schema import Schema
from ruleweave.names import name_key

_DENSEST_SPARSE = 0.1
_FEW = 32
"""Up to so many numbers or classes are recalled from earlier rows, and ids serve as classes."""


def fit_encodings(schema: Schema, graph: Graph) -> Schema:
    """Return the schema with an encoding for each set that a model reads. No label is used."""
    schema = _without_idle_nodes(schema)
    linked = any(map(schema.reads, graph.edges))
    collection = any(edges.pool for edges in graph.edges.values())
    sets = dict(schema.sets)
    for name, rows in graph.sets.items():
        if not schema.reads(name) or sets[name].pool:
            continue
        encoding = _fit(rows, _inputs(graph, name, schema))
        if rows.time and any(target.set == name for target in schema.targets):
            encoding = _with_history(graph, name, encoding)
        if not encoding.width and isinstance(rows, NodeSet) and not collection:
            if linked:
                encoding = Encoding(ids=tuple(rows.ids))
            elif any(target.set == name for target in schema.targets):
                raise UserError(f"{name!r} has no column to predict from. Add some, or `features`.")
        sets[name] = sets[name].model_copy(update={"encoding": encoding})
    return schema.model_copy(update={"sets": sets})


def encode(graph: Graph, schema: Schema) -> Graph:
    """Check a graph against a schema, and give each set the float32 `features` of its encoding.

    The result has the schema's node sets and those of its edge sets that the graph has.
    """
    sets: dict[str, NodeSet | EdgeSet] = {}
    for name, wanted in schema.sets.items():
        if (rows := graph.sets.get(name)) is None:
            if not schema.reads(name):
                continue
            kind = "edge" if wanted.ends else "node"
            raise UserError(
                f"the model needs the {kind} set {name!r}, and the data has {listing(graph.sets)}."
            )
        if wanted.ends != ((rows.source, rows.target) if isinstance(rows, EdgeSet) else None):
            role = f"edges between {listing(wanted.ends)}" if wanted.ends else "a node set"
            raise UserError(f"the model needs {name!r} to be {role}.")
        sets[name] = replace(rows, **wanted.roles)
    nodes = {name: rows for name, rows in sets.items() if isinstance(rows, NodeSet)}
    graph = Graph(nodes, {name: rows for name, rows in sets.items() if isinstance(rows, EdgeSet)})
    # A set's history reads other sets, so all have their roles before any is encoded.
    for name in sets:
        graph = graph.update(name, features=_matrix(graph, name, schema.sets[name].encoding))
        check_roles(graph, name)
    return graph


def _without_idle_nodes(schema: Schema) -> Schema:
    """Leave to the rules each node set that has no target, and no edge that a model reads."""
    read = (rows for name, rows in schema.sets.items() if schema.reads(name))
    needed = {end for rows in read for end in rows.ends or ()} | {t.set for t in schema.targets}
    idle = {
        name: rows.model_copy(update={"messages": False})
        for name, rows in schema.sets.items()
        if schema.targets and not rows.ends and name not in needed
    }
    return schema.model_copy(update={"sets": schema.sets | idle})


def _inputs(graph: Graph, name: str, schema: Schema) -> dict[str, Column]:
    rows, secret = graph.sets[name], answers(graph, schema, name)
    repeated = {name_key(each.key): each.nodes for each in copies(graph) if each.edges == name}
    secret |= {key for key, nodes in repeated.items() if key in answers(graph, schema, nodes)}
    if leaks := [key for key in rows.inputs or () if name_key(key) in secret]:
        raise UserError(
            f"`features` of {name!r} lists {listing(leaks)}, which is a target or `train_only`. "
            "Remove it there: a model would copy the answer."
        )
    ids = (key for key, other in references(graph, name) if len(graph.nodes[other]) > _FEW)
    roles = {name_key(key) for key in (rows.time, getattr(rows, "weight", None), *ids) if key}
    plain = (key for key in rows.columns if name_key(key) not in {*roles, *repeated})
    default = () if rows.features is not None else plain
    keys = default if rows.inputs is None else rows.inputs
    chosen = sorted((key for key in keys if name_key(key) not in secret), key=name_key)
    return {key: graph.column(name, key).trusted() for key in chosen}


def _fit(rows: NodeSet | EdgeSet, inputs: dict[str, Column]) -> Encoding:
    numbers: dict[str, Kind] = {}
    classes = {}
    for key, column in inputs.items():
        if column.blank.all():
            continue
        if column.kind != "class":
            numbers[key] = column.kind
            continue
        # A class that occurs once, such as a name, can teach nothing about another row.
        sizes = np.bincount(column.values[~column.blank].astype(np.int64))
        if recurring := tuple(column.labels[code] for code in np.flatnonzero(sizes > 1)):
            classes[key] = recurring
    block = [inputs[key].values for key in numbers]
    # In a row brought to unit length, a weight would drown the counts beside it, and be lost too.
    measured = any((values > 0).all() and (values % 1).any() for values in block)
    return Encoding(
        matrix=None if rows.features is None else fit_scaling(rows.features),
        numbers=numbers,
        scaling=fit_scaling(np.column_stack(block), measured) if block else None,
        classes=classes,
    )


def _with_history(graph: Graph, name: str, encoding: Encoding) -> Encoding:
    """Recall the numbers and each column of classes, unless they are too many to repeat."""
    if encoding.image or not (links := (*fit_links(graph, name),)):
        return encoding
    classes = {key: own for key, own in encoding.classes.items() if len(own) <= _FEW}
    inputs = Encoding(classes=classes)
    if len(encoding.numbers) <= _FEW:
        inputs = Encoding(classes=classes, numbers=encoding.numbers, scaling=encoding.scaling)
    scaling = fit_scaling(summaries(graph, name, links, _matrix(graph, name, inputs)), True)
    reach = min(np.ptp(moments(graph, name)), max(max(link.spans) for link in links))
    history = History(links=links, inputs=inputs, scaling=scaling, reach=reach)
    return encoding.model_copy(update={"history": history})


def _matrix(graph: Graph, name: str, encoding: Encoding) -> Matrix:
    rows, blocks = graph.sets[name], []
    if not encoding.width:
        return np.zeros((len(rows), 0), np.float32)
    if encoding.matrix:
        _check_features(rows.features, name, encoding.matrix)
        blocks.append((rows.features, encoding.matrix))
    if encoding.scaling:
        numbers = [graph.column(name, k).as_kind(kind, k) for k, kind in encoding.numbers.items()]
        blocks.append((np.column_stack([each.values for each in numbers]), encoding.scaling))
    marks = []
    for key, labels in encoding.classes.items():
        codes = graph.column(name, key).as_kind("class", key).recode(labels).values
        marks.append(_indicators(codes, len(labels)))
    if encoding.ids and isinstance(rows, NodeSet):
        places = {known: place for place, known in enumerate(encoding.ids)}
        codes = np.array([places.get(each, np.nan) for each in rows.ids])
        marks.append(_indicators(codes, len(places)))
    if history := encoding.history:
        block = summaries(graph, name, history.links, _matrix(graph, name, history.inputs))
        marks.append(scaled(block, history.scaling))
    matrix = _joined(blocks, marks, (len(rows), encoding.width), encoding.gain)
    release(rows.features)
    return matrix


def _joined(
    blocks: list[tuple[Matrix, Scaling]], marks: list[Matrix], shape: tuple[int, int], gain: float
) -> Matrix:
    """Put scaled blocks and indicators side by side, a run of rows at a time."""
    full = sum(block.size // max(shape[0], 1) + len(scaling.gaps) for block, scaling in blocks)

    def runs(width: int) -> Iterator[list[Matrix]]:
        for span in spans(shape[0], width):
            numbers = (scaled(block[span], scaling) for block, scaling in blocks)
            yield [*numbers, *(each[span] for each in marks)]

    if marks or any(scaling.method == "counts" for _, scaling in blocks):
        filled = sum(each.nnz for run in runs(full) for each in map(sparse.csr_array, run))
        if filled <= _DENSEST_SPARSE * prod(shape):
            parts = [sparse.hstack([*map(sparse.csr_array, run)]) for run in runs(full)]
            return sparse.vstack(parts, format="csr", dtype=np.float32) * gain
    dense = ([b.toarray() if sparse.issparse(b) else b for b in run] for run in runs(shape[1]))
    return stacked((np.hstack(run) * gain for run in dense), shape)


def _check_features(features: Matrix | None, name: str, scaling: Scaling) -> None:
    given = 0 if features is None else prod(features.shape[1:])
    if given and (shape := image_shape(features)) and shape != scaling.shape:
        wanted = f"images of shape {[*scaling.shape]}" if scaling.shape else "flat rows"
        raise UserError(
            f"the model needs {wanted} for {name!r}, and the data has images of shape {[*shape]}."
        )
    if given != scaling.columns:
        raise UserError(
            f"the model needs a `features` file of {scaling.columns:,} columns for {name!r}, "
            f"and the data has {f'one of {given:,}' if given else 'none'}."
        )


def _indicators(codes: Matrix, width: int) -> Matrix:
    rows = np.flatnonzero(~np.isnan(codes))
    entries = np.ones(len(rows), np.float32), (rows, codes[rows].astype(np.int64))
    return sparse.csr_array(entries, shape=(len(codes), width))
