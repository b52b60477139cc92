"""`infer` on ProbLog programs, against running each total choice as plain Datalog."""

import math
import re
from collections import Counter
from itertools import product
from random import Random

import numpy as np
import pytest

from ruleweave import Limits, UserError
from ruleweave.logic import infer

PEOPLE = "ab"
ARITIES = {"e": 2, "p": 1, "q": 1, "r": 0, "t": 2, "u": 1}
STRATA = ["e", "pq", "rt", "u"]


def spell(atom):
    name, arguments = atom
    return f"{name}({','.join(arguments)})" if arguments else name


def draw_program(random):
    """Return clauses as ([(chance, head)], [(positive, atom)]), lowest stratum first."""

    def atom(names, terms):
        return (name := random.choice(names)), tuple(random.choices(terms, k=ARITIES[name]))

    strata = []
    for level, names in enumerate(STRATA):
        lower = "".join(STRATA[:level])
        clauses = [([(random.choice([None, 0.3]), atom(name, PEOPLE))], []) for name in names]
        for _ in range(random.randint(1, 3)):
            body = [(True, atom(lower + names, "XXYYa")) for _ in range(random.randint(0, 2))]
            terms = [*PEOPLE, *[term for _, (_, row) in body for term in row] * 3]
            if lower and random.random() < 0.4:
                body.append((False, atom(lower, terms)))
            chances = random.choice([[None]] * 6 + [[0.6], [0], [1], [0.2, 0.5], [0.4, 0.35, 0.25]])
            clauses.append(([(chance, atom(names, terms)) for chance in chances], body))
        strata.append(clauses)
    return strata


def ground(strata):
    """Return each ground clause as (stratum, [(chance, head or None)], [(positive, atom)])."""
    found = []
    for level, clauses in enumerate(strata):
        for heads, body in clauses:
            variables = sorted({term for _, (_, row) in body for term in row if term.isupper()})
            for people in product(PEOPLE, repeat=len(variables)):
                table = str.maketrans(dict(zip(variables, people, strict=True)))
                options = [(1 if p is None else p, spell(h).translate(table)) for p, h in heads]
                options.append((round(1 - sum(p for p, _ in options), 9), None))
                goals = [(sign, spell(atom).translate(table)) for sign, atom in body]
                found.append((level, [each for each in options if each[0]], goals))
    return found


def worlds(clauses):
    """Yield the chance and the least model of each total choice."""
    for chosen in product(*(options for _, options, _ in clauses)):
        true = set()
        for stratum in range(len(STRATA)):
            size = None
            while size != (size := len(true)):
                for (level, _, goals), (_, head) in zip(clauses, chosen, strict=True):
                    if level == stratum and all((atom in true) == sign for sign, atom in goals):
                        true.add(head)
        yield math.prod(chance for chance, _ in chosen), true


def text_of(strata):
    lines = []
    for heads, body in (clause for clauses in strata for clause in clauses):
        head = "; ".join(spell(h) if p is None else f"{p}::{spell(h)}" for p, h in heads)
        goals = ", ".join("\\+" * (not sign) + spell(atom) for sign, atom in body)
        lines.append(f"{head} :- {goals}." if goals else f"{head}.")
    return "\n".join(lines + [f"query({spell((n, 'XY'[:k]))})." for n, k in ARITIES.items()])


@pytest.mark.parametrize("seed", range(100))
def test_a_random_program_agrees_with_its_total_choices(seed):
    random = Random(seed)
    strata = draw_program(random)
    while math.prod(len(options) for _, options, _ in ground(strata)) > 200:
        strata = draw_program(random)
    every = [*worlds(ground(strata))]
    atoms = sorted(set().union(*(true for _, true in every)) - {None})
    seen = {atom: random.random() < 0.6 for atom in random.sample(atoms, random.randint(0, 2))}
    text = text_of(strata) + "".join(f"\nevidence({a}, {str(v).lower()})." for a, v in seen.items())
    every = [(p, true) for p, true in every if all((a in true) == v for a, v in seen.items())]
    if not every:
        with pytest.raises(UserError, match=r"(?s)no world is possible.*evidence"):
            infer(text)
        return
    total, expected, found = sum(p for p, _ in every), Counter(), infer(text)
    for chance, true in every:
        expected.update(dict.fromkeys(true - {None}, chance / total))
    assert {a: p for a, p in found.marginals.items() if p} == pytest.approx(dict(expected))
    best = {atom for atom, truth in found.best.items() if truth}
    peak = max(p for p, true in every if true - {None} == best)
    assert peak == pytest.approx(max(p for p, _ in every))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.5::a. 0.5::a. query(a).", {"a": 0.75}),
        ("0.5::c(X). two :- c(1), c(2), c(1). query(two).", {"two": 0.25}),
        ("b(1). b(2). 0.5::a <- b(X). query(a).", {"a": 0.75}),
        ("0.5::b(1). 0.5::b(2). a :- \\+ b(_). query(a).", {"a": 0.25}),
        ("0.5::a. 0.2::b. c :- \\+ (a ; b), true ; fail. query(c).", {"c": 0.4}),
        ("w(a, 4). P::hit(X) :- w(X, W), P is 1 / W. query(hit(_)).", {"hit(a)": 0.25}),
        (
            "1/3::d(1); 1/3::d(2); 1/3::d(3). odd :- d(X), X mod 2 =:= 1. query(odd).",
            {"odd": 2 / 3},
        ),
        ("0.5::c(X) :- between(1, 9, X). query(c(X)) :- c(X), abs(X - 9) < 1.", {"c(9)": 0.5}),
        ("0.5::c(1). query(c(2)). query(c('A b')).", {"c(2)": 0, "c('A b')": 0}),
        ("0.5::a. b :- a. evidence(\\+b).", {"a": 0, "b": 0}),
        ("n(1). 0.5::c(X). evidence(c(X)) :- n(X). query(c(1)).", {"c(1)": 1}),
        ("e(0). e(N) :- N > 0, M is N - 1, \\+ e(M). query(e(7)).", {"e(7)": 0}),
        ("stop(3). n(0). n(Y) :- n(X), \\+ stop(X), Y is X + 1. query(n(4)) :- n(3).", {"n(4)": 0}),
        ("f(a, b). g(X) :- f(X, Y), X \\= Y.", {"f(a,b)": 1, "g(a)": 1}),
    ],
)
def test_a_program_has_problogs_meaning(text, expected):
    assert infer(text).marginals == pytest.approx(expected)


def test_given_is_evidence():
    found = infer("0.1::rain. 0.2::hose. wet :- rain ; hose. query(rain).", {"wet": 1})
    assert (found.marginals, found.best) == ({"rain": pytest.approx(0.1 / 0.28)}, {"rain": 0})


def test_the_best_of_a_disjunction_is_its_likeliest_head():
    assert infer("0.4::a; 0.3::b; 0.3::c.").best == {"a": 1, "b": 0, "c": 0}
    assert infer("0.3::a; 0.3::b; 0.4::c.").best == {"a": 0, "b": 0, "c": 1}


def test_a_hidden_markov_model_of_200_steps_is_smoothed():
    text = """0.5::sun(0).
        0.8::sun(T) :- T > 0, S is T - 1, sun(S).  0.3::sun(T) :- T > 0, S is T - 1, \\+ sun(S).
        0.1::wet(T) :- sun(T).  0.7::wet(T) :- \\+ sun(T).
        query(sun(T)) :- between(0, 199, T)."""
    wet = np.random.default_rng(0).integers(0, 2, 200)
    move, emit = np.array([[0.7, 0.3], [0.2, 0.8]]), np.array([[0.3, 0.9], [0.7, 0.1]])[wet]
    ahead, behind = [emit[0]], [np.ones(2)]
    for step in range(1, 200):
        ahead.append(ahead[-1] @ move * emit[step])
        behind.insert(0, move @ (emit[-step] * behind[0]))
    joint = np.multiply(ahead, behind)
    found = infer(text, {f"wet({step})": each for step, each in enumerate(wet)})
    assert [*found.marginals.values()] == pytest.approx(joint[:, 1] / joint.sum(axis=1))


def test_a_path_around_a_ring_of_100_two_way_links():
    text = "".join(f"0.99::link({n}, {(n + 1) % 100}). " for n in range(100))
    text += "reach(0). reach(Y) :- reach(X), (link(X, Y) ; link(Y, X)). query(reach(30))."
    assert infer(text).marginals["reach(30)"] == pytest.approx(0.99**30 + 0.99**70 - 0.99**100)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a :- c(f(x)).", ":1:8: compound terms are not supported"),
        ("a :- c([1, 2]).", ":1:8: lists are not supported"),
        ("a :- c(1), !.", ":1:12: unexpected '!'. Write '~' for \"not\". Prolog's cut is not"),
        ("a :- findall(X, c(X), L).", ":1:6: the built-in findall/3 is not supported"),
        (":- use_module(library(lists)).", "directives, denials and negated heads are not"),
        ("a :- (c(1) -> c(2) ; c(3)).", "if-then-else and arrows are not supported"),
        ("t(_)::a.", ":1:1: learnable probabilities"),
        ("a :- c(1 + 1).", "arithmetic in an argument is not supported"),
        ("a :- c(1), \\+ b. b :- a.", ":1:12: recursion through negation is not supported"),
        ("a :- cc(1).", ":1:6: no clause defines 'cc'. Did you mean 'c'?"),
        ("a :- c(1, 2).", "'c' takes 1 argument(s), not 2"),
        ("a :- X > 1, c(X).", ":1:6: X has no value here"),
        ("a :- c(X), X / 0 > 1.", "divides by zero"),
        ("a :- c(X), X > b.", "expected a number, but this is 'b'"),
        ("1.5::a.", "a probability is from 0 to 1, and this is 1.5"),
        ("0.6::a; 0.6::b.", "sum to 1.2"),
        ("0.6::a; b.", "each head of a disjunction needs a probability"),
        ("c(1) -> a.", "facts and clauses only"),
        ("a. evidence(c(1), maybe).", "evidence is true or false"),
        ("a. evidence(c(2)).", ":1:4: no world is possible, as this can never hold"),
        ("a :- n(_). n(0). n(Y) :- n(X), Y is X + 1.", "raise `limits.steps`"),
        ("a :- n(_). n(2). n(Y) :- n(X), Y is X * X.", "out of range"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        infer(f"{text}\n0.5::c(1). query(a).", limits=Limits(steps=1000))
