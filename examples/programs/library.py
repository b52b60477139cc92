"""The functions of Python's own library, split so that no test function has been seen."""

import ast
import sysconfig
import warnings
from itertools import islice
from pathlib import Path
from zlib import crc32

from sklearn.feature_extraction.text import CountVectorizer

from .function import Function
from .syntax import descend, outermost

_FOREIGN = {"site-packages", "dist-packages", "test", "tests", "idle_test"}
_DEAL = "test", "test", "val", *["train"] * 7
_MOST_SHARED = 0.5


def functions_of(source: str | bytes, most_nodes: int) -> list[Function]:
    """Return a module's functions of up to `most_nodes` in which a variable could be misused."""
    with warnings.catch_warnings(action="ignore"):
        trees = outermost(ast.parse(source))
    small = (tree for tree in trees if not any(islice(descend(tree), most_nodes, None)))
    return [function for function in map(Function.of, small) if function.choices]


def library(pattern: str = "**/*.py", most_nodes: int = 200) -> dict[str, list[Function]]:
    """Deal whole top-level modules and packages to `train`, `val` and `test`, by their names."""
    root, parts = Path(sysconfig.get_path("stdlib")), {part: [] for part in _DEAL}
    for path in sorted(root.glob(pattern)):
        if _FOREIGN.isdisjoint(folders := path.relative_to(root).parts):
            part = _DEAL[crc32(folders[0].encode()) % len(_DEAL)]
            parts[part] += functions_of(path.read_bytes(), most_nodes)
    parts["val"] = unlike(parts["val"], parts["train"])
    parts["test"] = unlike(parts["test"], parts["train"] + parts["val"])
    return parts


def unlike(functions: list[Function], seen: list[Function]) -> list[Function]:
    """Drop the near-copies: those that share half of their `_runs` with one seen function."""
    runs = CountVectorizer(analyzer=_runs, binary=True).fit_transform([*functions, *seen])
    own, others = runs[: len(functions)], runs[len(functions) :]
    shares = (own @ others.T).max(axis=1).toarray().ravel() / own.getnnz(axis=1)
    return [each for each, share in zip(functions, shares, strict=True) if share < _MOST_SHARED]


def _runs(function: Function) -> list[str]:
    """Return each four nodes in a row, without the variables' names, which a copy may change."""
    labels = [
        kind if row in function.mentions else f"{kind} {name}"
        for row, (kind, name) in enumerate(zip(function.kinds, function.names, strict=True))
    ]
    return [" ".join(labels[row : row + 4]) for row in range(len(labels))]
