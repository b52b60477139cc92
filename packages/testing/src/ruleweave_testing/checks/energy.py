"""Checks for an `energy`: called with its options as keywords, it gives an `EnergyModel`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

from ruleweave.energy import Distribution, enumerate_states
from ruleweave_testing.assertions import require, require_close
from ruleweave_testing.subject import Subject

_MOST_ENUMERATED = 16
_SAMPLING_ERROR = 0.03


def named_variables(subject: Subject) -> None:
    """`variables` lists distinct names, one for each column of a state."""
    names = [*_model(subject).variables]
    valid = all(isinstance(name, str) for name in names) and len(set(names)) == len(names)
    require(names and valid, f"the variables are {names}.")


def valid_energies(subject: Subject) -> None:
    """`energy` maps int8 [states, variables] to [states]. An impossible state has +inf, not NaN."""
    states = _states(model := _model(subject))
    energies = np.asarray(model.energy(states.copy()))
    require(energies.shape == (len(states),), f"{len(states)} states gave {energies.shape}.")
    for state, energy in zip(states, energies, strict=True):
        require(energy > -np.inf, f"the state {state.tolist()} has energy {energy}.")


def batch_independence(subject: Subject) -> None:
    """A state's energy depends on that state alone: not on the others, their order, or chance."""
    states = _states(model := _model(subject))
    together = np.asarray(model.energy(states.copy()))
    backwards = np.asarray(model.energy(states[::-1].copy()))[::-1]
    require_close(backwards, together, "with the states reversed, the energy")
    alone = [model.energy(state[None].copy())[0] for state in states[:32]]
    require_close(alone, together[:32], "one state at a time, the energy")


def keeps_its_input(subject: Subject) -> None:
    """`energy` does not write to the states, which a sampler goes on using. Work on a copy."""
    states = _states(model := _model(subject))
    model.energy(given := states.copy())
    require_close(given, states, "after the call, the array of states")


def marginals_match_enumeration(subject: Subject) -> None:
    """If there is a `marginals(given)`, it gives each variable's chance of being 1, to 0.03.

    The chance of a state that agrees with `given` is proportional to exp(−energy).
    """
    model = _model(subject)
    for given, exact in _questions(model, "marginals"):
        found = model.marginals(given)
        for name, chance in exact.marginals.items():
            require_close(found[name], chance, f"given {given}, P({name})", _SAMPLING_ERROR)


def best_matches_enumeration(subject: Subject) -> None:
    """If there is a `best(given)`, it gives a state of least energy that agrees with `given`."""
    model = _model(subject)
    for given, exact in _questions(model, "best"):
        found = model.best(given)
        require(given.items() <= found.items(), f"given {given}, it chose {found}.")
        states = [[state[name] for name in model.variables] for state in (found, exact.best)]
        energy, least = model.energy(np.array(states, np.int8))
        require_close(energy, least, f"given {given}, the energy of {found}")


def _model(subject: Subject) -> Any:
    return subject.component.load()(**dict(subject.options))


def _states(model: Any) -> NDArray[np.int8]:
    if (size := len(model.variables)) > 8:
        return np.random.default_rng(0).integers(0, 2, (256, size), np.int8)
    return (np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(np.int8)


def _questions(model: Any, method: str) -> Iterator[tuple[dict[str, int], Distribution]]:
    if not hasattr(model, method):
        pytest.skip(f"it has no `{method}`")
    if len(model.variables) > _MOST_ENUMERATED:
        pytest.skip(f"give options for a model of at most {_MOST_ENUMERATED} variables")
    yield {}, (free := enumerate_states(model))
    # Evidence against the best state shows whether `given` is heeded.
    for name in [name for name, chance in free.marginals.items() if 1e-9 < chance < 1 - 1e-9][:2]:
        given = {name: 1 - free.best[name]}
        yield given, enumerate_states(model, given)


CHECKS = (
    named_variables,
    valid_energies,
    batch_independence,
    keeps_its_input,
    marginals_match_enumeration,
    best_matches_enumeration,
)
