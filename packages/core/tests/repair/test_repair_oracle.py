"""Random hard rules on random graphs, against trying every prediction in nested loops."""

import math
import runpy
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import note

from ruleweave import UserError, logic
from ruleweave.graph.predictions import decide, with_predictions
from ruleweave.repair import search, solvers
from ruleweave.repair.guarantee import repair

oracle = SimpleNamespace(**runpy.run_path(Path(__file__).parents[1] / "logic/test_logic_oracle.py"))


def read_by(*rules):
    cells = {each[1] for rule in rules for each in oracle.below(rule) if each[0] == "cell"}
    return sorted(cells.intersection(oracle.TARGETS))


def worlds(data, columns):
    """Yield the data with each choice of classes for some columns."""
    every = (product(oracle.COLUMNS[c][2], repeat=data.sizes["P"]) for c in columns)
    for choice in product(*every):
        yield replace(data, cells=data.cells | dict(zip(columns, map(list, choice), strict=True)))


def draw(seed):
    """Return data, rules that some predictions break, their text, and the worlds that fit them."""
    random = Random(seed)
    while True:
        data, writer = oracle.Data.draw(random, repeats=True), oracle.Writer(random)
        rules = [oracle.predicted_rule(writer) for _ in range(random.randint(1, 2))]
        columns = read_by(*rules)
        if math.prod(len(oracle.COLUMNS[c][2]) ** data.sizes["P"] for c in columns) > 64:
            continue
        if any(oracle.violations(rule, data) for rule in rules):
            text = "".join(f"r{n} [hard]: {oracle.spell(r[3])}.\n" for n, r in enumerate(rules))
            fit = [
                w for w in worlds(data, columns) if not any(oracle.violations(r, w) for r in rules)
            ]
            if fit or random.random() < 0.15:
                return data, rules, text, fit


def guesses(data, seed):
    """Return random probabilities that favour the data's own classes."""
    random = np.random.default_rng(seed)
    scores = {key: 1 + p + random.random(p.shape) for key, p in oracle.one_hot(data).items()}
    return {key: s**3 / (s**3).sum(axis=1, keepdims=True) for key, s in scores.items()}


def surprise(world, chances):
    return -sum((p * np.log(chances[key])).sum() for key, p in oracle.one_hot(world).items())


@oracle.seeded(40)
def test_repair_finds_the_likeliest_world_that_nested_loops_accept(seed):
    data, rules, text, fit = draw(seed)
    note(text)
    graph, chances = data.graph(), guesses(data, seed)
    program = logic.typecheck(logic.parse(text), oracle.with_targets(graph))
    for bits, patience in ((10, 30), (-1, 30), (-1, 0)):  # Enumeration; HiGHS; HiGHS on everything.
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(solvers, "_MOST_BITS", bits)
            patch.setattr(search, "_PATIENCE", patience)
            if not fit:
                with pytest.raises(UserError, match="no predictions can satisfy"):
                    repair(program, graph, chances)
                continue
            repaired = repair(program, graph, chances)
        cells = {
            t.name: [oracle.COLUMNS[t.name][2][int(c)] for c in decide(t, repaired).values]
            for t in program.schema.targets
        }
        found = replace(data, cells=data.cells | cells)
        assert not any(oracle.violations(rule, found) for rule in rules)
        assert surprise(found, chances) == pytest.approx(min(surprise(w, chances) for w in fit))


@oracle.seeded(20)
def test_with_blank_cells_repair_is_the_likeliest_world_that_the_audit_accepts(seed):
    data, rules, text, _ = draw(seed)
    note(text)
    data = data.blanked(Random(seed), spared=oracle.TARGETS)
    graph, chances = data.graph(), guesses(data, seed)
    program = logic.typecheck(logic.parse(text), oracle.with_targets(graph))

    def accepted(graph):
        return not any(each.violations for each in logic.audit(program, graph).values())

    ranked = sorted(worlds(data, read_by(*rules)), key=lambda world: surprise(world, chances))
    if best := next((world for world in ranked if accepted(world.graph())), None):
        found = with_predictions(graph, program.schema, repair(program, graph, chances))
        for name in oracle.TARGETS:
            assert [*found.column("paper", name).spelled()] == [*map(str, best.cells[name])]
    else:
        with pytest.raises(UserError, match="no predictions can satisfy"):
            repair(program, graph, chances)
