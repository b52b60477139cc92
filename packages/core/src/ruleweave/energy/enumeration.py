"""Exact inference by visiting every state."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ruleweave.energy.model import EnergyModel
from ruleweave.errors import UserError, suggest
from ruleweave.limits import DEFAULT_LIMITS, Limits

_CHUNK = 2**16


@dataclass(frozen=True)
class Distribution:
    """Each variable's chance of being 1, a state of least energy, and log Σ exp(−energy)."""

    marginals: dict[str, float]
    best: dict[str, int]
    log_partition: float


def enumerate_states(
    model: EnergyModel, given: Mapping[str, int] | None = None, limits: Limits = DEFAULT_LIMITS
) -> Distribution:
    """Sum over all the states that agree with `given`."""
    names, given = [*model.variables], given or {}
    for name, value in given.items():
        if name not in names:
            raise UserError(f"no variable {name!r}.{suggest(name, names)}")
        if value not in (0, 1):
            raise UserError(f"{name!r} is given as {value!r}, but a variable is 0 or 1.")
    free = [place for place, name in enumerate(names) if name not in given]
    if 2 ** len(free) > limits.states:
        raise UserError(
            f"{len(free)} free variables have too many states to visit: the limit is "
            f"{limits.states:,}. Give more of them, or raise `limits.states`."
        )

    def states(numbers: np.ndarray) -> np.ndarray:
        rows = np.tile(np.array([given.get(name, 0) for name in names], np.int8), (len(numbers), 1))
        rows[:, free] = numbers[:, None] >> np.arange(len(free)) & 1
        return rows

    numbers = np.arange(2 ** len(free))
    chunks = np.array_split(numbers, -(-len(numbers) // _CHUNK))
    energies = np.concatenate([model.energy(states(chunk)) for chunk in chunks])
    if not np.isfinite(least := energies.min()):
        raise UserError("no state is possible with what is given.")
    weights = np.exp(least - energies)
    marginals = sum(weights[chunk] @ states(chunk) for chunk in chunks) / weights.sum()
    best = states(np.array([energies.argmin()]))[0]
    return Distribution(
        dict(zip(names, marginals.tolist(), strict=True)),
        dict(zip(names, best.tolist(), strict=True)),
        float(np.log(weights.sum()) - least),
    )
