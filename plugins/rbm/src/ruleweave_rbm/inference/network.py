"""A machine as bare arrays, which can be clamped and cut into parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave_rbm.inference.options import Distribution
from ruleweave_rbm.machine import Floats, Group, Index, Mask, RuleMachine

Chains = NDArray[np.int8]
"""[variables, chains] of 0 and 1. With the chains last, each step works on whole rows."""


@dataclass(frozen=True, eq=False)
class Network:
    """Hidden units, whose worth in a state depends only on how many literals they lack.

    Attributes:
        rules: For each unit, its ground rule. They are in order.
        weights: For each unit, its confidence, which is infinite if its rule cannot be broken.
        epsilon: ε, if the hidden units are summed out. With `None`, they are maximised out and
            scaled by 1 / ε, so that a unit is worth its weight if it lacks nothing.
    """

    signs: sparse.csr_array
    needs: Index
    pooled: Mask
    rules: Index
    weights: Floats
    groups: Sequence[Group]
    epsilon: float | None

    @classmethod
    def of(cls, machine: RuleMachine, distribution: Distribution) -> Self:
        summed = distribution == "free_energy"
        weights = np.where(machine.hard[machine.rule] & (not summed), np.inf, machine.confidence)
        layout = machine.signs, machine.needs, machine.pooled, machine.grounding
        return cls(*layout, weights, machine.groups, machine.epsilon if summed else None)

    @property
    def size(self) -> int:
        return int(self.signs.shape[1])

    @cached_property
    def sites(self) -> list[Group]:
        """All that is sampled as one: each group, and each variable that is in none."""
        grouped = {member for each in self.groups for member in each.members}
        return [*self.groups, *(Group((v,), False) for v in range(self.size) if v not in grouped)]

    @cached_property
    def scales(self) -> Floats:
        """[2, units]: what a unit's `worth` takes from the energy, and from the broken rules."""
        hard = np.isinf(self.weights)
        return np.stack([np.where(hard, 0, self.weights if self.epsilon is None else 1.0), hard])

    @cached_property
    def counter(self) -> sparse.csr_array:
        """`signs` in the narrowest type that can count a unit's literals."""
        longest = np.diff(self.signs.indptr).max(initial=0)
        return self.signs.astype(np.int8 if longest < 126 else np.int32, copy=False)

    @cached_property
    def totals(self) -> Floats:
        """[2]: the energy and the broken hard rules, if no unit were worth anything."""
        firsts = np.diff(self.rules, prepend=-1) > 0
        return np.asarray(self.scales[:, firsts].sum(axis=1) * (self.epsilon is None))

    def lacking(self, states: Chains) -> NDArray[np.signedinteger]:
        """Return [units, chains]. It is negative for a pooled unit with literals to spare."""
        return np.asarray(self.needs.astype(self.counter.dtype)[:, None] - self.counter @ states)

    def worth(self, lacking: NDArray[Any], units: Index | slice = slice(None)) -> NDArray[Any]:
        """Map [units, chains] of what some units lack to what they are worth."""
        if self.epsilon is None:
            return (lacking <= 0).view(np.int8)
        inputs = self.weights[units, None] * (self.epsilon - np.maximum(lacking, 0))
        return np.asarray(np.logaddexp(inputs, 0))

    def costs(self, lacking: NDArray[Any]) -> Floats:
        """Return [2, chains]: the energy of the other rules, and the hard ones that are broken."""
        # On a busy machine, BLAS's threads would wait far longer than so thin a product takes.
        gains = np.einsum("ku,uc->kc", self.scales, self.worth(lacking))
        return np.asarray(self.totals[:, None] - gains)

    def energy(self, states: Chains) -> Floats:
        soft, broken = self.costs(self.lacking(states))
        return np.where(broken > 0, np.inf, soft)


def options_of(site: Group) -> int:
    """Count a site's values. Value n turns on member n, and any further one turns on none."""
    return len(site.members) + (not site.exhaustive)
