"""Solutions and objectives as a reader wants to see them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ruleweave.problems.solver import Problem
from ruleweave.problems.sudoku import Sudoku

_WIDTH = 88


def figure(objective: float | None) -> float | None:
    whole = objective is not None and abs(objective) < 2**53 and objective == int(objective)
    return int(objective or 0) if whole else objective


def spelt(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.8g}" if abs(value) < 1e7 else f"{value:.15g}"
    return str(value).replace("\n", " ")


def lines(problem: Problem, answer: Any) -> Iterable[str]:
    """Write a whole solution in lines that fit a terminal."""
    if isinstance(problem, Sudoku):
        return _grid(problem, answer)
    solution = problem.solution(answer)
    if problem.kind in ("sat", "maxsat"):
        return _wrapped([*map(str, solution)])
    if isinstance(solution, list):
        return _wrapped(_listed(solution))
    groups = defaultdict(list)
    for name, value in solution.items():
        groups[("true", "false")[1 - value] if problem.kind == "rules" else value].append(name)
    labels = sorted(groups, reverse=problem.kind == "rules")
    return [line for each in labels for line in _wrapped(_listed(groups[each]), f"{each}: ")]


def _listed(names: list[Any]) -> list[str]:
    """Put commas between names, and quotes round one that has its own outside brackets."""
    words = [f'"{w}"' if "," in w and not w.endswith(")") else w for w in map(spelt, names)]
    return [f"{word}," for word in words[:-1]] + words[-1:]


def _wrapped(words: list[str], label: str = "") -> Iterator[str]:
    line = label
    for word in words or ["none"]:
        if len(line) + len(word) > _WIDTH and len(line) > len(label):
            yield line.rstrip()
            line = " " * len(label)
        line += f"{word} "
    yield line.rstrip()


def _grid(puzzle: Sudoku, answer: Any) -> Iterator[str]:
    (height, width), size = puzzle.box, max(map(len, puzzle.symbols))
    for number, boxes in enumerate(np.reshape(answer, (puzzle.side, -1, width))):
        parts = [" ".join(puzzle.symbols[each - 1].rjust(size) for each in box) for box in boxes]
        if number and number % height == 0:
            yield "-+-".join("-" * len(each) for each in parts)
        yield " | ".join(parts)
