"""Weighted model counting on a decision diagram whose variables are independent."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import exp, inf, log1p
from typing import NamedTuple

from ruleweave.logic.decisions import Decisions, Diagram, branches


class _Mass(NamedTuple):
    """A probability, exp(rest − cost / scale). `cost` is that of the best world alone.

    Costs are whole numbers, which add without rounding, so a weight of 1 still counts beside one
    of 1e300.
    """

    cost: int
    rest: float


class Counting:
    """The distribution in which each variable is true at its own log-odds."""

    def __init__(self, decisions: Decisions, odds: Sequence[float]) -> None:
        self.decisions, self.odds = decisions, odds
        ratios = [each.as_integer_ratio() for each in odds]
        self.scale = max((below for _, below in ratios), default=1)
        self.gains = [above * (self.scale // below) for above, below in ratios]
        self.norms = [log1p(exp(-abs(each))) for each in odds]
        self.masses: dict[Diagram, _Mass | None] = {}

    def best(self, evidence: Diagram) -> list[bool]:
        """Return the variables' values in a most probable world that meets `evidence`."""
        world = [each > 0 for each in self.odds]
        while (level := evidence.node_level()) is not None:
            ways = self._ways(level, *map(self._mass, both := branches(evidence, level)))
            high, low = (way.cost if way else inf for way in ways)
            world[level] = high < low
            evidence = both[not world[level]]
        return world

    def marginals(self, queries: Mapping[str, Diagram], evidence: Diagram) -> dict[str, float]:
        """Return P(query | evidence) for each query, in one sweep down the evidence.

        `reached` has the chance of each way in which the variables so far may leave it.
        """
        found = {name: float(query.valid()) for name, query in queries.items()}
        starting = defaultdict(list)
        for name, query in queries.items():
            starting[query.node_level()].append(name)
        reached = {evidence: 1.0}
        for level in range(len(self.odds)):
            for name in starting[level]:
                chances = (p * self._given(queries[name], node) for node, p in reached.items())
                found[name] = min(sum(chances), 1.0)
            for node in [node for node in reached if node.node_level() == level]:
                chance, both = reached.pop(node), branches(node, level)
                ways = self._ways(level, *map(self._mass, both))
                for child, way in zip(both, ways, strict=True):
                    if flow := chance * self._ratio(way, self._mass(node)):
                        reached[child] = reached.get(child, 0.0) + flow
        return found

    def _given(self, query: Diagram, node: Diagram) -> float:
        both = self.decisions.conjunction(query, node)
        return self._ratio(self._mass(both), self._mass(node))

    def _mass(self, root: Diagram) -> _Mass | None:
        masses, stack = self.masses, [root]
        while root not in masses:
            node = stack[-1]
            if (level := node.node_level()) is None:
                masses[stack.pop()] = _Mass(0, 0.0) if node.valid() else None
                continue
            high, low = branches(node, level)
            if high not in masses:
                stack.append(high)
            elif low not in masses:
                stack.append(low)
            else:
                masses[stack.pop()] = self._sum(*self._ways(level, masses[high], masses[low]))
        return masses[root]

    def _ways(
        self, level: int, high: _Mass | None, low: _Mass | None
    ) -> tuple[_Mass | None, _Mass | None]:
        """Multiply the masses below a variable by its chances of being true and false."""
        gain, norm = self.gains[level], self.norms[level]
        return (
            high and _Mass(high.cost - min(gain, 0), high.rest - norm),
            low and _Mass(low.cost + max(gain, 0), low.rest - norm),
        )

    def _sum(self, a: _Mass | None, b: _Mass | None) -> _Mass | None:
        if not (a and b):
            return a or b
        a, b = sorted((a, b))
        other = b.rest - self._gap(b, a)
        return _Mass(a.cost, max(a.rest, other) + log1p(exp(-abs(a.rest - other))))

    def _ratio(self, part: _Mass | None, whole: _Mass | None) -> float:
        return exp(part.rest - whole.rest - self._gap(part, whole)) if part and whole else 0.0

    def _gap(self, worse: _Mass, better: _Mass) -> float:
        return min(worse.cost - better.cost, self.scale << 64) / self.scale
