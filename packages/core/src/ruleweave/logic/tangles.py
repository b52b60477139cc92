"""Finding the groundings that reach one predicted cell in two ways.

A circuit multiplies the chances of cells that are written differently. That is wrong where two
variables name one row, or two rows of a quantifier read one cell.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import Index, between
from ruleweave.logic.circuit import Circuit, Known, OverClasses, OverRows, Predicted
from ruleweave.logic.unrolling import too_tangled

_Reads = dict[str, list[tuple[Index, Index]]]
"""For each target, rows of a table beside the target's rows that they read."""


def tangled(
    circuit: Circuit, arrays: Mapping[str, NDArray[Any]], groundings: int, most_reads: int
) -> Index:
    """Return the groundings for which the circuit's products are not the rule's probability."""
    leaves = (node for node in circuit.scope.body.walk() if isinstance(node, Predicted))
    uses = Counter(leaf.target.key for leaf in leaves)

    def visit(
        node: s.Node, marks: NDArray[np.bool_], reads: _Reads, depth: int, repeated: bool
    ) -> None:
        if isinstance(node, Predicted):
            marks |= repeated
            if depth or uses[node.target.key] > 1:
                pairs = np.arange(len(marks)), arrays[node.key]
                reads.setdefault(node.target.key, []).append(pairs)
        elif isinstance(node, OverRows):
            ids, sizes, places = (arrays[f"{node.key}_{n}"] for n in ("ids", "sizes", "places"))
            inner, below = np.zeros(len(ids), bool), _Reads()
            visit(node.body, inner, below, depth + 1, repeated)
            groups = np.bincount(ids, inner, len(sizes)) > 0
            for target, parts in below.items():
                owners, rows = _joined(parts)
                groups[_twice(owners := ids[owners], rows)] = True
                if depth or uses[target] > len(parts):
                    reads.setdefault(target, []).append(spread(owners, rows, places))
            marks |= groups[places]
        elif not isinstance(node, Known):
            for child in node.children():
                visit(child, marks, reads, depth, repeated or isinstance(node, OverClasses))

    def spread(groups: Index, rows: Index, places: Index) -> tuple[Index, Index]:
        order = np.argsort(groups, kind="stable")
        matches = between(rows[order], groups[order], places, places)
        if (size := int(matches.counts.sum())) > most_reads:
            finding = f"its quantifiers read {size:,} predicted cells that may coincide"
            raise too_tangled(circuit.rule.span, finding, "groundings", most_reads)
        return matches.pairs()

    marks, reads = np.zeros(groundings, bool), _Reads()
    visit(circuit.scope.body, marks, reads, 0, False)
    for parts in reads.values():
        marks[_twice(*_joined(parts))] = True
    return np.flatnonzero(marks)


def _joined(parts: list[tuple[Index, Index]]) -> tuple[Index, Index]:
    owners, rows = map(np.concatenate, zip(*parts, strict=True))
    return owners, rows


def _twice(owners: Index, rows: Index) -> Index:
    """Return the owners that have some row more than once."""
    keys = np.sort(owners.astype(np.int64) << 32 | rows)
    repeats: Index = keys[1:][keys[1:] == keys[:-1]] >> 32
    return repeats
