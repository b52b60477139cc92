"""Scouts: chains that start where annealing may not lead, to see whether they stay there."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ruleweave_rbm.inference.annealing import Population
from ruleweave_rbm.inference.gibbs import RIGID
from ruleweave_rbm.inference.network import Chains, Network
from ruleweave_rbm.machine import Index
from ruleweave_rbm.terms import Term

_SCOUTS, _SWEEPS = 16, 4
_RARE = 0.05
"""Up to this share of the chains, those in a peak may be too few to show its mass."""


class Peak(NamedTuple):
    """The states that agree with `state` on some `atoms`, and those around them.

    Attributes:
        energy: The mean of the scouts'.
        inside: The share of the scouts that agree.
        share: That of the population which is at the peak.
    """

    energy: float
    state: Chains
    atoms: Index
    inside: float
    share: float


def rare_conjunctions(population: Population) -> list[Term]:
    """Return those of the units that few chains turn on, and that these are not seen to leave.

    What is soon left is as soon entered, so the chains have it in the right proportion. The
    heaviest and longest come first.
    """
    network, before = population.network, population.lacking <= 0
    population.measure(_SWEEPS)
    stayed = (before & (population.lacking <= 0)).sum(axis=1)
    rare = np.flatnonzero((before.mean(axis=1) < _RARE) & (2 * stayed >= before.sum(axis=1)))
    weights = network.weights.clip(max=network.scales[0].max(initial=1))
    steepness = weights * np.where(network.pooled, 1, np.diff(network.signs.indptr))
    return [*dict.fromkeys(_terms(network, rare[np.argsort(-steepness[rare], kind="stable")]))]


def scout(population: Population, starts: Sequence[tuple[Term, Chains]]) -> Iterator[Peak]:
    """Sweep from each state, which meets a conjunction, and yield the peaks that hold scouts."""
    at_once = max(population.states.shape[1] // _SCOUTS, 1)
    for first in range(0, len(starts), at_once):
        batch = starts[first : first + at_once]
        states = np.stack([state for _, state in batch], axis=1).repeat(_SCOUTS, axis=1)
        lacking, seen = population.network.lacking(states), np.zeros(states.shape)
        for sweep in range(2 * _SWEEPS):
            record = seen if sweep >= _SWEEPS else None
            population.gibbs.sweep(states, lacking, 1.0, RIGID, population.random, record)
        energies = population.network.costs(lacking)[0]
        for place, (term, state) in enumerate(batch):
            own = slice(place * _SCOUTS, (place + 1) * _SCOUTS)
            kept = np.abs(1 - state - seen[:, own].mean(axis=1) / _SWEEPS)
            scouts, chains = states[:, own] == state[:, None], population.states == state[:, None]
            energy, atoms = float(energies[own].mean()), np.abs(np.array(term, np.intp)) - 1
            if scouts[atoms].all(axis=0).mean() < 0.5:
                continue
            if term:
                yield Peak(energy, state, atoms, 1.0, chains[atoms].all(axis=0).mean())
            # A peak that many rules make together shows only in where the scouts stay.
            atoms = np.flatnonzero((kept > 0.7) & (kept > chains.mean(axis=1) + 0.2))
            matches = scouts[atoms].sum(axis=0)
            share = 2 * (chains[atoms].sum(axis=0) >= np.median(matches)).mean()
            if share < 2 * _RARE:
                inside = max((matches == len(atoms)).mean(), kept[atoms].prod())
                yield Peak(energy, state, atoms, inside, share)


def _terms(network: Network, units: Index) -> Iterator[Term]:
    for unit in units:
        row = slice(*network.signs.indptr[unit : unit + 2])
        literals = ((network.signs.indices[row] + 1) * network.signs.data[row]).tolist()
        yield from zip(literals) if network.pooled[unit] else [tuple(sorted(literals))]
