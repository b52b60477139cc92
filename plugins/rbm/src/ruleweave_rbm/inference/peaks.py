"""Weighing the narrow peaks that all islands may have missed alike."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from ruleweave_rbm.inference.annealing import Population, Stranded
from ruleweave_rbm.inference.enumeration import count_states, enumerate_part
from ruleweave_rbm.inference.gibbs import Gibbs
from ruleweave_rbm.inference.network import Chains
from ruleweave_rbm.inference.scouts import Peak, rare_conjunctions, scout
from ruleweave_rbm.inference.splitting import split
from ruleweave_rbm.inference.steering import Steering
from ruleweave_rbm.machine import Index
from ruleweave_rbm.terms import Term

_LITERALS, _FEWEST = 2**21, 32
"""The rare conjunctions that get scouts: this many over the network's literals, or the fewest."""
_WEIGHED = 64
"""The peaks that are weighed, from the lowest energy up."""
_SUMMED, _CHAINS = 2**14, 8
"""In weighing, the states of a part that is summed, and an island's chains for a larger one."""


def missed_atoms(population: Population, best: Chains, tolerance: float) -> Index:
    """Return those whose marginals would move by over `tolerance` if no peak were missed."""
    marginals, shifts = population.states.mean(axis=1), np.zeros(len(best))
    rare, masses = rare_conjunctions(population), []
    scouted = rare[: max(_LITERALS // (population.network.signs.nnz + 1), _FEWEST)]
    for peak, known in islice(_peaks(population, best, scouted), _WEIGHED):
        log_mass = _log_sum(population, peak.state, known) - np.log(peak.inside)
        # The weighing is rough, so only what is well beyond the chains' share counts.
        mass = np.exp(min(log_mass - population.log_partition, 0)) - 2 * peak.share
        masses.append(max(mass, 0))
        shifts[peak.atoms] += masses[-1] * np.abs(peak.state - marginals)[peak.atoms]
        if shifts.max() > tolerance:
            return np.flatnonzero(shifts > tolerance)
    if len(rare) > (tried := min(len(scouted), _WEIGHED)):
        # Peaks too many to weigh may each be small, and yet all pull an atom one way.
        usual = np.median([*masses, *[0] * (tried - len(masses))])
        literals = np.fromiter(chain.from_iterable(rare), np.intp)
        atoms = np.abs(literals) - 1
        pulls = np.bincount(atoms, (literals > 0) - marginals[atoms], len(best))
        shifts = np.maximum(shifts, usual * np.abs(pulls))
    return np.flatnonzero(shifts > tolerance)


def _peaks(
    population: Population, best: Chains, terms: list[Term]
) -> Iterator[tuple[Peak, dict[int, int]]]:
    """Scout from the best state, from all off, from all on, and from each of some conjunctions."""
    steering = Steering(population.network)
    with steering.solver:
        starts = [best, *(steering.near(np.full_like(best, value)) for value in (0, 1))]
        starts += steering.meeting(terms, population.states[:, 0])
        pairs = zip([()] * 3 + terms, starts, strict=True)
        peaks = scout(population, [(term, state) for term, state in pairs if state is not None])
        met = []
        for peak in sorted(peaks, key=lambda each: each.energy):
            if (known := steering.implied(peak.state, peak.atoms)) not in met:
                met.append(known)
                yield peak, known


def _log_sum(population: Population, state: Chains, known: Mapping[int, int]) -> float:
    """Estimate log Σ exp(−energy) over the states that, like this one, have the `known` values."""
    total = -population.network.energy(state[:, None])[0]
    for places, part in split(population.network, known):
        own = part.energy(state[places, None])[0]
        if count_states(part) <= _SUMMED:
            found = enumerate_part(part, 0, population.random)
            total += own + found.log_ratio - part.energy(found.best[:, None])[0]
            continue
        with suppress(Stranded):
            annealed = Population(Gibbs(part), _CHAINS, 1, population.random)
            total += max(own + annealed.log_partition, 0)
    return float(total)
