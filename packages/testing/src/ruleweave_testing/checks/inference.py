"""Checks for an `inference` method: `f(question, limits, **options)` gives an `Answer`."""

from collections.abc import Iterator

import numpy as np

from ruleweave.energy import Distribution, enumerate_states
from ruleweave.limits import DEFAULT_LIMITS
from ruleweave.logic import Answer, Question, ask
from ruleweave_testing.assertions import require, require_close
from ruleweave_testing.subject import Subject

_RULES = "[2]: rain -> wet. [1.5]: ~rain. [0.5]: ~wet. [1]: wet <-> hose. ~(rain & hose)."
_SAMPLING_ERROR = 0.03


def marginals_are_right(subject: Subject) -> None:
    """`marginals` has each query's probability, to 0.03, among the worlds that meet `given`."""
    for question, found, exact in _answers(subject):
        for name, chance in exact.marginals.items():
            what = f"given {question.given}, P({name})"
            require_close(found.marginals[name], chance, what, _SAMPLING_ERROR)


def best_is_best(subject: Subject) -> None:
    """`best` is one most probable world that meets `given`, and not the rounded marginals."""
    for question, found, exact in _answers(subject):
        states = [
            [world[name] for name in question.variables] for world in (found.best, exact.best)
        ]
        energy, least = question.energy(np.array(states, np.int8))
        right = question.given.items() <= found.best.items() and np.isclose(energy, least)
        require(right, f"given {question.given}, it chose {found.best}.")


def _answers(subject: Subject) -> Iterator[tuple[Question, Answer, Distribution]]:
    for given in ({}, {"wet": 1}, {"rain": 1}):
        question = ask(_RULES, given)
        found = subject.component.load()(question, DEFAULT_LIMITS, **dict(subject.options))
        yield question, found, enumerate_states(question, given)


CHECKS = (marginals_are_right, best_is_best)
