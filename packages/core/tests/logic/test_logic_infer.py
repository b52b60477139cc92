"""`infer` on weighted theories: against a list of all worlds, closed forms, and as a command."""

import json
import math
import re
import subprocess
import sys
from itertools import combinations, product
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner

from ruleweave import Limits, Options, UserError
from ruleweave.cli import main
from ruleweave.energy import enumerate_states
from ruleweave.logic import Answer, ask, infer
from ruleweave.logic.decisions import decide
from ruleweave.plugins import Component, installed

SIGNS = {
    "&": lambda a, b: a and b,
    "|": lambda a, b: a or b,
    "^": lambda a, b: a != b,
    "->": lambda a, b: b or not a,
    "<-": lambda a, b: a or not b,
    "<->": lambda a, b: a == b,
}
ATOMS = ["a", "b", "c", "d", "p(1)", "q(x,'Y z')"]
TABLES, DIAGRAMS = Limits(nodes=1), Limits(states=1)


def formula(random, depth):
    """Draw a formula's text, and its truth as a function of a world."""
    if not depth or random.random() < 0.2:
        return (name := random.choice(ATOMS)), lambda world: world[name]
    (left, f), (right, g) = formula(random, depth - 1), formula(random, depth - 1)
    if (sign := random.choice([*SIGNS, "~"])) == "~":
        return f"~{left}", lambda world: not f(world)
    return f"({left} {sign} {right})", lambda world: SIGNS[sign](f(world), g(world))


@pytest.mark.parametrize("seed", range(120))
def test_a_random_theory_agrees_with_the_list_of_its_worlds(seed):
    random = Random(seed)
    weights = random.choices([None, 0.1, 1, 2.5, 30], k=random.randint(1, 7))
    rules = [(weight, *formula(random, random.randint(0, 3))) for weight in weights]
    text = "\n".join(f"[{w}]: {t}." if w else f"{t}." for w, t, _ in rules)
    names = [name for name in ATOMS if name in text]
    given = {name: random.randint(0, 1) for name in names if random.random() < 0.2}
    worlds = [dict(zip(names, w, strict=True)) for w in product((0, 1), repeat=len(names))]
    worlds = [w for w in worlds if given.items() <= w.items()]
    worlds = [w for w in worlds if all(holds(w) for weight, _, holds in rules if not weight)]
    if not worlds:
        with pytest.raises(UserError, match="no world is possible"):
            infer(text, given)
        return
    mass = np.exp([sum(weight or 0 for weight, _, holds in rules if holds(w)) for w in worlds])
    expected = {name: mass @ [w[name] for w in worlds] / mass.sum() for name in names}
    for limits in (TABLES, DIAGRAMS):
        found = infer(text, given, limits=limits)
        assert found.marginals == pytest.approx(expected, rel=1e-9, abs=0)
        assert mass[worlds.index(found.best)] == pytest.approx(mass.max())
    assert enumerate_states(ask(text), given).marginals == pytest.approx(expected)


def test_the_best_world_is_not_the_rounded_marginals():
    found = infer("[1]: ~a. a | (b & c & d).")
    assert found.marginals["a"] == pytest.approx(8 / (8 + math.e))
    assert found.best == {"a": 0, "b": 1, "c": 1, "d": 1}


@pytest.mark.parametrize("weight", [800, 1e18, 1.7e308])
def test_a_small_weight_still_decides_between_two_huge_ones(weight):
    found = infer(f"[{weight}]: a & b. [{weight}]: ~a & b. [{weight}]: b. [1]: a.")
    assert found.marginals == pytest.approx({"a": 1 / (1 + math.exp(-1)), "b": 1}, rel=1e-12)
    assert found.best == {"a": 1, "b": 1}


def test_a_clause_defines_its_head_unless_it_has_a_weight():
    assert infer("wet :- rain. wet :- hose.").marginals["wet"] == pytest.approx(3 / 4)
    assert infer("a :- b. b :- a.").marginals == {"a": 0, "b": 0}
    assert infer("wet :- rain. wet :- hose.", {"wet": 1}).marginals["rain"] == pytest.approx(2 / 3)
    assert infer("[50]: wet :- rain.").marginals["wet"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("parent", [lambda n: n - 1, lambda n: (n - 1) // 2], ids=["chain", "tree"])
@pytest.mark.parametrize("limits", [TABLES, DIAGRAMS], ids=["tables", "diagrams"])
def test_500_atoms_that_are_written_in_any_order(parent, limits):
    rules, lean = [f"[3]: x{parent(n)} <-> x{n}." for n in range(1, 500)], [1.0]
    Random(0).shuffle(rules)
    for n in range(1, 500):
        lean.append(lean[parent(n)] * math.tanh(1.5))
    found = infer("\n".join(rules), {"x0": 1}, limits=limits)
    assert found.marginals == pytest.approx({f"x{n}": (1 + x) / 2 for n, x in enumerate(lean)})
    assert set(found.best.values()) == {1}


def test_exactly_one_of_60_atoms_is_a_softmax():
    names, weights = [f"x{n}" for n in range(60)], np.linspace(0.1, 4, 60)
    rules = [" | ".join(names), *(f"~({a} & {b})" for a, b in combinations(names, 2))]
    rules += [f"[{weight}]: {name}" for name, weight in zip(names, weights, strict=True)]
    expected = np.exp(weights) / np.exp(weights).sum()
    assert [*infer(".\n".join(rules)).marginals.values()] == pytest.approx(expected)


def test_18_atoms_that_all_pull_on_each_other():
    pairs = "".join(f"[0.1]: x{a} <-> x{b}. " for a, b in combinations(range(18), 2))
    mass = [math.comb(17, k) * math.exp(-0.1 * k * (18 - k)) for k in range(18)]
    expected = 1 - np.average(range(18), weights=mass) / 17
    assert infer(pairs, {"x0": 1}).marginals["x1"] == pytest.approx(expected)


def test_a_diagram_may_be_deeper_than_the_usual_stack():
    def negate(decisions):
        whole = decisions.forall(map(decisions.variable, range(150_000)))
        return decisions.negation(whole).satisfiable()

    assert decide(negate, 150_000, 1_000_000)


def test_a_theory_with_no_structure_is_refused_at_the_limit():
    random = Random(0)
    pairs = (random.sample(range(200), 2) for _ in range(800))
    with pytest.raises(UserError, match=r"over 5,000 nodes.*limits\.nodes"):
        infer("".join(f"[1]: x{a} ^ x{b}. " for a, b in pairs), limits=Limits(nodes=5000))


def test_a_contradiction_names_just_the_statements_that_make_it():
    with pytest.raises(UserError) as caught:
        infer("x | y.\nfirst: a -> b.\n[2]: c.\nb -> c.\nb -> x.", {"a": 1, "c": 0, "y": 1})
    first, shown, _, *others = str(caught.value).splitlines()
    assert first.startswith("<rules>:2:1: no world is possible")
    assert shown == "  first: a -> b."
    assert others == ["<rules>:4:1: b -> c", "given:1:1: a=1", "given:1:1: c=0"]


@pytest.mark.parametrize(
    ("text", "given", "message"),
    [
        ("[1]: smokes(X) -> cancer(X).", {}, ":1:13: variables are not supported"),
        ("exists X: p(X).", {}, ":1:1: quantifiers are not supported"),
        ("a & size = 3.", {}, ":1:5: comparisons are not supported"),
        ("[learn]: a.", {}, "[learn] is not supported"),
        ("p(f(a)).", {}, ":1:3: compound terms are not supported"),
        ("p(a) | p(a, b).", {}, ":1:8: elsewhere, 'p' has 1 argument"),
        ("a :- ~b. b :- a.", {}, ":1:6: recursion through negation is not supported"),
        ("% nothing", {}, "there are no rules"),
        ("rain.", {"rian": 1}, "no atom 'rian'. Did you mean 'rain'?"),
        ("rain.", {"rain": 0.5}, "an atom is 0 or 1"),
        ("a | b.", {"a | b": 1}, "it is no atom"),
        ("p(a,b) | q.", {"p(a,b)": 1, "p(a, b)": 0}, "both 0 and 1"),
    ],
)
def test_a_mistake_is_named(text, given, message):
    with pytest.raises(UserError, match=re.escape(message)):
        infer(text, given)


@pytest.fixture
def command(tmp_path):
    (path := tmp_path / "wet.rules").write_text(f"[{math.log(3)}]: rain -> wet(lawn, 1).")
    return "infer", str(path)


def test_the_command_prints_json_and_loads_nothing_heavy(command):
    words = [sys.executable, "-X", "importtime", "-m", "ruleweave", *command]
    done = subprocess.run([*words, "--given", "rain=1", "--json"], capture_output=True, text=True)
    assert json.loads(done.stdout) == {
        "marginals": {"rain": 1, "wet(lawn,1)": pytest.approx(0.75)},
        "best": {"rain": 1, "wet(lawn,1)": 1},
    }
    assert not re.search(r"\b(tensorflow|keras|pandas|sklearn)\b", done.stderr)


@pytest.mark.parametrize(
    ("words", "status", "shown"),
    [
        (["--given", "wet(lawn, 1)=false"], 0, "0.25"),
        (["--given", "rain"], 2, "as in --given rain=1"),
        (["--given", "rain=1", "--given", "rain=0"], 2, "both 0 and 1"),
        (["--method", "exakt"], 2, "Did you mean 'exact'?"),
        (["--set", "limits.node=5"], 2, "Did you mean 'nodes'?"),
        (["--set", "limits.nodes=0"], 2, "greater than 0"),
    ],
)
def test_the_command_reads_its_options(command, words, status, shown):
    result = CliRunner().invoke(main, [*command, *words])
    assert (result.exit_code, shown in result.output) == (status, True)


def test_a_plugin_adds_a_method_with_settings(command, monkeypatch):
    class Guess(Options):
        chance: float = 0.5

    def guess(question, limits, chance):
        return Answer(dict.fromkeys(question.queries, chance), dict.fromkeys(question.queries, 0))

    monkeypatch.setattr(installed(), "plugins", [*installed().plugins])
    installed().register(Component("inference", "guess", "", guess, Guess))
    result = CliRunner().invoke(main, [*command, "--method", "guess", "--set", "chance=0.125"])
    assert result.output.count("0.125") == 2


def test_a_fact_about_a_defined_atom_says_nothing_of_its_bodies():
    assert infer("a. a :- b.").marginals == pytest.approx({"a": 1, "b": 0.5})
