"""Any variables of a machine from any others."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from ruleweave import Limits, UserError, energy
from ruleweave.errors import suggest
from ruleweave.limits import DEFAULT_LIMITS
from ruleweave.options import validated
from ruleweave_rbm.inference.enumeration import count_states, enumerate_part
from ruleweave_rbm.inference.gibbs import Gibbs
from ruleweave_rbm.inference.mixing import Sampler
from ruleweave_rbm.inference.network import Chains, Network
from ruleweave_rbm.inference.options import Distribution, Effort
from ruleweave_rbm.inference.satisfying import consequences
from ruleweave_rbm.inference.splitting import split
from ruleweave_rbm.machine import Floats, Index, RuleMachine, States

Given = Mapping[str, int] | None

_HEAVIEST = 1e11
"""Past this sum of weights, rounding could hide a small one."""


@dataclass(frozen=True)
class Posterior(energy.Distribution):
    """The marginals, a best state and log Σ exp(−energy), over the states that meet the evidence.

    Attributes:
        sampled: How many variables were sampled. The others' marginals are exact.
        error: The largest standard error of a marginal.
        log_partition_error: The standard error of `log_partition`.
        optimal: Whether `best` is proved to be best.
    """

    sampled: int
    error: float
    log_partition_error: float
    optimal: bool

    def log_doubts(self) -> None:
        """Say how far the marginals can be trusted, where they are given without these fields."""
        if self.sampled:
            best = "" if self.optimal else " `best` is only the best that was found."
            logging.getLogger("ruleweave").warning(
                f"{self.sampled:,} atoms were sampled, so their probabilities are not certain. The "
                f"standard error is up to {max(self.error, 0.001):.3f}, but a narrow peak that "
                "every chain missed could make them far off. The method 'exact' has no such risk."
                + best
            )


class Reasoner:
    """Answers questions about a machine: exactly for its small parts, and by annealed chains.

    Args:
        machine: Compiled rules.
        distribution: With `rules`, a state's probability is proportional to exp(the weight that it
            satisfies), and hard rules always hold. With `free_energy`, it is that of the RBM, in
            which partly met rules count too, and a hard rule is only a strong one.
        limits: `states` bounds a part that is summed exactly.
        **effort: `exact`, `tolerance`, `rounds`, `proof` and `seed`, as for `infer`.

    Its methods raise `UserError` if no state is possible, and `Unmixed` if sampling fails.
    """

    def __init__(
        self,
        machine: RuleMachine,
        distribution: Distribution = "rules",
        limits: Limits = DEFAULT_LIMITS,
        **effort: Any,
    ) -> None:
        if distribution not in (known := get_args(Distribution)):
            hint = suggest(str(distribution), known)
            raise UserError(f"there is no distribution {distribution!r}.{hint}")
        self.machine, self.limits = machine, limits
        self.effort: Effort = validated(Effort, effort, "a reasoner")
        self._network = Network.of(machine, distribution)
        if (weights := self._network.scales[0] * (distribution == "rules")).sum() > _HEAVIEST:
            raise machine.statements[machine.rule[weights.argmax()]].span.error(
                f"the confidences sum to over {_HEAVIEST:g}, where rounding hides small ones. "
                "Make this rule [hard], or use the method 'exact'."
            )

    @property
    def variables(self) -> Sequence[str]:
        return self.machine.variables

    def energy(self, states: States) -> Any:
        """Return −log of each state's probability, but for a constant."""
        if self._network.epsilon is None:
            return self.machine.energy(states)
        return np.where(self.machine.allows(states), self.machine.free_energy(states), np.inf)[()]

    def conditionals(self, states: States) -> Floats:
        """Return each variable's exact chance of being on, given all those outside its group."""
        array = self.machine.array(states)
        chains = array.reshape(-1, array.shape[-1]).T.astype(np.int8, order="C")
        return Gibbs(self._network).conditionals(chains).T.reshape(array.shape)

    def marginals(self, given: Given = None) -> dict[str, float]:
        (found := self.posterior(given)).log_doubts()
        return found.marginals

    def posterior(self, given: Given = None) -> Posterior:
        return self._estimate(given, 0)[0]

    def sample(self, count: int, given: Given = None) -> NDArray[np.int8]:
        """Draw [count, variables]. Those from chains are not wholly independent."""
        if not 0 <= count * len(self.variables) <= self.limits.values:
            raise UserError(f"cannot draw {count:,} states: see `limits.values`.")
        return self._estimate(given, count)[1].T

    def best(self, given: Given = None) -> dict[str, int]:
        """Return a most probable state or, past `proof`, the best found. No chains need mix."""
        best, random = np.zeros(len(self.variables), np.int8), self._random()
        for places, part, sampler in self._parts(given, best):
            best[places] = sampler.best(random) if sampler else enumerate_part(part, 0, random).best
        return self._named(best)

    def _estimate(self, given: Given, draws: int) -> tuple[Posterior, Chains]:
        best, random = np.zeros(len(self.variables), np.int8), self._random()
        parts = [*self._parts(given, best)]
        marginals, samples = best.astype(float), best[:, None].repeat(draws, axis=1)
        found = [
            sampler.estimate(draws, random) if sampler else enumerate_part(part, draws, random)
            for _, part, sampler in parts
        ]
        for (places, *_), each in zip(parts, found, strict=True):
            marginals[places], best[places], samples[places] = each[:3]
        return Posterior(
            self._named(marginals.clip(0, 1)),
            self._named(best),
            float(sum(each.log_ratio for each in found) - self.energy(best)),
            sampled=sum(len(places) for places, _, sampler in parts if sampler),
            error=max((each.errors[0] for each in found), default=0.0),
            log_partition_error=float(np.linalg.norm([each.errors[1] for each in found])),
            optimal=all(each.optimal for each in found),
        ), samples

    def _parts(
        self, given: Given, state: Chains
    ) -> Iterator[tuple[Index, Network, Sampler | None]]:
        """Write all that is known to `state`. Yield the parts, with a sampler for a large one."""
        machine, effort, limits = self.machine, self.effort, self.limits
        known = consequences(machine, self._network, machine.places(given or {}), limits)
        state[[*known]] = [*known.values()]
        for places, part in split(self._network, known):
            small = effort.exact and count_states(part) <= limits.states
            names = [] if small else [machine.variables[each] for each in places]
            yield places, part, None if small else Sampler(part, names, effort, limits)

    def _random(self) -> np.random.Generator:
        return np.random.default_rng(self.effort.seed)

    def _named(self, values: NDArray[Any]) -> dict[str, Any]:
        return dict(zip(self.variables, values.tolist(), strict=True))
