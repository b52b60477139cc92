"""Recursive predicates as least fixpoints, by semi-naive evaluation."""

from collections.abc import Iterator, Sequence

import numpy as np

from ruleweave.graph.graph import Graph
from ruleweave.limits import Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import Relation
from ruleweave.logic.joins import check_size, holds, join
from ruleweave.logic.typed import Definition, Program, Related
from ruleweave.logic.world import World

_NEW = "#new"


def derive(program: Program, graph: Graph, limits: Limits) -> World:
    """Return the graph as the program's rules see it, with its recursive predicates."""
    world = World(graph, program.schema, limits)
    for name, signature in program.signatures.items():
        columns = tuple(np.zeros(0, np.int64) for _ in signature)
        sizes = tuple(len(graph.nodes[nodes]) for nodes in signature)
        world.derived[name] = Relation(columns, sizes, np.zeros(0, bool))
    for stratum in program.strata:
        # What holds for certain comes first. What else a blank cell might bring is marked blank.
        if _saturate(stratum, world, with_blanks=False):
            _saturate(stratum, world, with_blanks=True)
    return world


def _saturate(stratum: Sequence[Definition], world: World, with_blanks: bool) -> bool:
    """Add tuples until none is new, and tell whether any was passed over for reading a blank."""
    names = {definition.head.relation for definition in stratum}
    later_rounds = [
        Definition(definition.head, variant)
        for definition in stratum
        for variant in _with_one_new(definition.scope, names)
    ]
    passed_over = False
    while stratum:
        found = {name: [world.derived[name].take(np.zeros(0, int))] for name in names}
        for definition in stratum:
            tuples = _consequences(definition, world)
            passed_over |= bool(tuples.blank.any())
            found[definition.head.relation].append(tuples.take(with_blanks | ~tuples.blank))
        for name in names:
            known, fresh = world.derived[name], _stack(found[name]).distinct()
            seen = known.matching(dict(enumerate(fresh.columns)), len(fresh)).counts > 0
            world.derived[name + _NEW] = fresh.take(~seen)
            world.derived[name] = _stack([known, fresh.take(~seen)])
            check_size(len(world.derived[name]), world, stratum[0].scope.span)
        stratum = later_rounds if any(len(world.derived[name + _NEW]) for name in names) else []
    return passed_over


def _consequences(definition: Definition, world: World) -> Relation:
    table = join(definition.scope, world)
    truth = holds(definition.scope.body, world, table)
    arguments = definition.head.arguments
    columns = tuple(world.rows(argument, table) for argument in arguments)
    sizes = world.derived[definition.head.relation].sizes
    tuples = Relation(columns, sizes, table.blank | np.isnan(truth))
    return tuples.take((truth != 0) & ~world.unknown(arguments, table))


def _with_one_new(scope: s.Quantified, names: set[str]) -> Iterator[s.Quantified]:
    """Yield the scope once for each recursive atom, with that atom held to the newest tuples."""

    def renewing(node: s.Node, atom: Related) -> s.Node:
        if node is atom:
            return Related(atom.relation + _NEW, atom.arguments)
        return node.map(lambda child: renewing(child, atom))

    for atom in scope.walk():
        if isinstance(atom, Related) and atom.relation in names:
            yield scope.map(lambda child, atom=atom: renewing(child, atom))  # type: ignore[misc]


def _stack(parts: Sequence[Relation]) -> Relation:
    columns = tuple(map(np.concatenate, zip(*(part.columns for part in parts), strict=True)))
    return Relation(columns, parts[0].sizes, np.concatenate([part.blank for part in parts]))
