"""Particles in a plane, joined by springs of rest length 1: the truth that is to be learned."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .integration import States


@dataclass(frozen=True)
class Springs:
    """Systems of `size` particles each, side by side. `ends` is [2, springs]."""

    size: int
    masses: NDArray[np.float64]
    ends: NDArray[np.int64]
    stiffness: NDArray[np.float64]
    start: States

    @classmethod
    def random(cls, systems: int, size: int, rng: np.random.Generator) -> Self:
        """Join pairs at random, so that a particle has three springs on average."""
        graphs = [nx.gnm_random_graph(size, 3 * size // 2, rng) for _ in range(systems)]
        ends, count = np.transpose(nx.disjoint_union_all(graphs).edges), systems * size
        masses, stiffness = rng.uniform(0.5, 1.5, count), rng.uniform(0.5, 1.5, ends.shape[1])
        return cls(size, masses, ends, stiffness, rng.normal(0, [0.8, 0.8, 0.5, 0.5], (count, 4)))

    def energy(self, states: States) -> NDArray[np.float64]:
        """Return each system's Σ |p|² / 2m + Σ k (|qᵢ − qⱼ| − 1)² / 2."""
        lengths = np.linalg.norm(self._incidence @ states[:, :2], axis=1)
        kinetic = np.square(states[:, 2:]).sum(axis=1) / (2 * self.masses)
        elastic = self.stiffness * np.square(lengths - 1) / 2
        systems = len(self.masses) // self.size
        return kinetic.reshape(systems, -1).sum(axis=1) + elastic.reshape(systems, -1).sum(axis=1)

    def gain(self, states: States) -> NDArray[np.float64]:
        """Return the share of its first energy that each system has gained, or lost if negative."""
        return self.energy(states) / self.energy(self.start) - 1

    def motion(self, states: States) -> States:
        """Newton's and Hooke's laws."""
        offsets = self._incidence @ states[:, :2]
        tension = self.stiffness * (1 - 1 / np.linalg.norm(offsets, axis=1))
        forces = -(self._incidence.T @ (tension[:, None] * offsets))
        return np.hstack([states[:, 2:] / self.masses[:, None], forces])

    @cached_property
    def _incidence(self) -> sparse.csr_array:
        particles = sparse.eye_array(len(self.masses), format="csr")
        return particles[self.ends[0]] - particles[self.ends[1]]
