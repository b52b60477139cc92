"""Finding a misused variable from bags of tokens, with no syntax tree and no data flow."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from examples.programs.function import Fault, Function
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression

_TOKEN = re.compile(r"§\d+|\w+|\n|[=!<>+*/-]=|\S")
_WINDOWS = 1, 2, 4, 8, 16, 10**6


class Reads(NamedTuple):
    """For each read that could be misused: the tokens near it, their counts, and the truth.

    `starts` has the first read of each function.
    """

    bags: Any
    counts: Any
    wrong: list[bool]
    starts: Any

    @classmethod
    def of(cls, faults: Sequence[Fault]) -> "Reads":
        bags, counts = zip(*(read for each, _ in faults for read in _reads(each)), strict=True)
        wrong = [row in rows for function, rows in faults for row in function.choices]
        starts = np.cumsum([0, *(len(function.choices) for function, _ in faults[:-1])])
        hashed = FeatureHasher(2**20, input_type="string").transform(bags)
        return cls(hashed, np.array(counts), wrong, starts)

    def found(self, scores: Any) -> float:
        """Return the share of functions whose read of highest score is the wrong one."""
        firsts = self.starts + [own.argmax() for own in np.split(scores, self.starts[1:])]
        return float(np.take(self.wrong, firsts).mean())

    def beside(self, linear: Any) -> Any:
        return np.column_stack([linear.decision_function(self.bags), self.counts])


def linear_model(reads: Reads, c: float) -> Any:
    model = LogisticRegression(C=c, solver="liblinear", dual=True, random_state=0)
    return model.fit(reads.bags, reads.wrong)


def boosted_trees(reads: Reads, linear: Any, leaves: int) -> Any:
    """Join the linear score to the counts, on functions that the linear model has not seen."""
    trees = HistGradientBoostingClassifier(max_leaf_nodes=leaves, max_iter=300, random_state=0)
    return trees.fit(reads.beside(linear), reads.wrong)


def _reads(function: Function) -> Iterator[tuple[list[str], list[int]]]:
    marked = _marked(tuple(function.rows), tuple(function.choices))
    tokens = [function.names[each] if isinstance(each, int) else each for each in marked] + [""]
    whole, pairs = Counter(tokens), Counter(pairwise(tokens))
    for row in function.choices:
        at, name, rivals = marked.index(row), function.names[row], function.rivals(row)
        sides = {-n: tokens[max(at - n, 0) : at] for n in _WINDOWS}
        sides |= {n: tokens[at + 1 : at + 1 + n] for n in _WINDOWS}
        counts = [side.count(name) for side in sides.values()]
        counts += [pairs[tokens[at - 1], name], pairs[name, tokens[at + 1]], pairs[name, "."]]
        for tally in whole, Counter(sides[-16]), Counter(sides[-_WINDOWS[-1]]):
            own = sorted(tally[each] for each in rivals)
            counts += [own[0], own[-1], own.count(1)]
        counts += [max(pairs[each, tokens[at + 1]] for each in rivals), len(rivals)]
        bag = [f"{n} {token}" for n in (-4, -2, -1, 1, 2, 4) for token in sides[n]]
        bag += [f"{name} {each}" for each in bag]
        bag += [f"count {n} {min(count, 6)}" for n, count in enumerate(counts)]
        bag += [f"rival {each} {side}" for each in rivals for side in (sides[-1], sides[1])]
        yield [name, *bag], [*counts, len(tokens)]


@cache
def _marked(nodes: tuple[Any, ...], reads: tuple[int, ...]) -> list[Any]:
    """Return the tokens of a function less its docstring, with a row in place of each read."""
    names = {row: nodes[row].id for row in reads}
    for row in reads:
        nodes[row].id = f"§{row}"
    text = re.sub(r'(?s):\n +""".*?"""', ":", ast.unparse(nodes[0]))
    for row, name in names.items():
        nodes[row].id = name
    return [int(each[1:]) if each[0] == "§" and each[1:] else each for each in _TOKEN.findall(text)]
