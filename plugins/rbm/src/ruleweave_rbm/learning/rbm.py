"""The restricted Boltzmann machine as a Keras model."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, reduce
from typing import Any, NamedTuple, Self

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray
from scipy.special import expit

from ruleweave import UserError
from ruleweave_keras import Tensor
from ruleweave_rbm.learning.columns import Columns, bernoulli
from ruleweave_rbm.machine import RuleMachine

Array = NDArray[np.floating[Any]]
_SPREAD, _LEANING, _ENOUGH = 0.01, 8, 2000


class Units(NamedTuple):
    """Hidden units with the input `states @ weights + bias`, and their usual `activity`."""

    weights: Array
    bias: Array
    activity: Array


@keras.saving.register_keras_serializable("ruleweave")
class RBM(keras.Model):
    """E(v, h) = −(v − μ) W (h − λ) − b·v − c·h, centred as by Montavon and Müller (2012).

    The offsets μ and λ stay fixed. They change no distribution that the machine can hold, and make
    it easier to train. Calling it maps states [rows, visible] to P(h = 1 | v) as [rows, hidden].
    A blank, which is NaN in all the units of its column, is read as μ.

    Args:
        visible: A number of binary units, or each column's size: 1 for a binary unit, and more
            for a one-hot group.
        hidden: The number of hidden units.
        seed: Fixes the first weights, and all sampling.
    """

    def __init__(
        self, visible: int | Sequence[int], hidden: int, seed: int = 0, **kwargs: Any
    ) -> None:
        super().__init__(**{**kwargs, "dtype": "float32"})
        sizes = [1] * int(visible) if isinstance(visible, int | np.integer) else [*visible]
        if min(sizes, default=0) < 1 or hidden < 1:
            raise UserError("an RBM needs a hidden unit, a column, and a unit in each column.")
        self.columns, self.hidden, self.seed = Columns(sizes), int(hidden), int(seed)
        self.seeds = keras.random.SeedGenerator(self.seed)
        width = self.columns.width
        self.kernel = self._zeros("kernel", width, self.hidden)
        self.visible_bias = self._zeros("visible_bias", width)
        self.hidden_bias = self._zeros("hidden_bias", self.hidden)
        self.visible_offset = self._zeros("visible_offset", width, trainable=False)
        self.hidden_offset = self._zeros("hidden_offset", self.hidden, trainable=False)
        self.built = True
        self.start()

    @classmethod
    def of(cls, machine: RuleMachine, free: int = 0, seed: int = 0) -> Self:
        """Return a compiled theory with `free` more hidden units, and a binary unit an atom."""
        if machine.pooled.any():
            raise UserError("pooled units cannot be trained. Compile with encoding='strict_dnf'.")
        rbm = cls(len(machine.variables), len(machine.pooled) + free, seed)
        bias = machine.hidden_bias
        rbm.start(rules=Units(machine.weights.toarray(), bias, np.zeros_like(bias)))
        return rbm

    def start(
        self, states: Array | None = None, rules: Units | None = None, targets: Sequence[int] = ()
    ) -> None:
        """Begin anew: with each column's shares in `states`, and `rules` as the first units.

        The others lean towards some values of `targets`, so that a few labels can move them.
        """
        count = 0 if rules is None else len(rules.bias)
        leaning = np.sqrt(_LEANING / max(self.hidden - count, 1))
        spread = np.where(self.columns.units_of(targets), leaning, _SPREAD)[:, None]
        random = np.random.default_rng(self.seed)
        kernel = random.normal(0, spread, self.kernel.shape)
        shares, logits = np.zeros((2, self.columns.width))
        if states is not None:
            shares = self.columns.shares(states)
            logits = self.columns.logits(shares)
        # A sigmoid does not bend at 0, so units that start there find no interaction, such as XOR.
        bias = random.normal(size=self.hidden)
        activity = expit(bias)
        if rules is not None:
            kernel[:, :count], activity[:count] = rules.weights, rules.activity
            bias[:count] = rules.bias + shares @ rules.weights
        self.set_weights([kernel, logits, bias, shares, activity])

    def center(self, states: Array) -> None:
        """Take the offsets and visible biases from some states, unless that was done before."""
        kernel, _, bias, shares, _ = self.get_weights()
        if not shares.any():
            known = np.where(np.isnan(some := states[:_ENOUGH]), self.columns.shares(some), some)
            self.start(states, Units(kernel, bias, expit(known @ kernel + bias).mean(axis=0)))

    def parameters(self) -> tuple[Array, Array, Array]:
        """Return W, b and c of the same machine with no offsets: E = −v W h − b·v − c·h."""
        kernel, visible, hidden, shares, activity = (w.astype(float) for w in self.get_weights())
        return kernel, visible - kernel @ activity, hidden - shares @ kernel

    def call(self, states: Tensor) -> Tensor:
        return ops.sigmoid(self.hidden_logits(self.unblanked(states)))

    def unblanked(self, states: Tensor) -> Tensor:
        states = ops.cast(states, "float32")
        return ops.where(ops.isnan(states), ops.convert_to_tensor(self.visible_offset), states)

    def hidden_logits(self, states: Tensor) -> Tensor:
        centred = ops.cast(states, "float32") - self.visible_offset
        return ops.matmul(centred, self.kernel) + self.hidden_bias

    def visible_logits(self, hidden: Tensor) -> Tensor:
        centred = ops.cast(hidden, "float32") - self.hidden_offset
        return ops.matmul(centred, ops.transpose(self.kernel)) + self.visible_bias

    def support(self, logits: Tensor) -> Tensor:
        """Return what hidden units with these logits, once summed out, add to a state's log P."""
        return ops.sum(ops.softplus(logits) - self.hidden_offset * logits, axis=-1)

    def free_energy(self, states: Tensor, logits: Tensor | None = None) -> Tensor:
        """Return −log P(v) for each row, up to a constant. Pass its hidden `logits` if known."""
        states = ops.cast(states, "float32")
        support = self.support(self.hidden_logits(states) if logits is None else logits)
        return -ops.sum(states * self.visible_bias, axis=-1) - support

    def sample_hidden(self, states: Tensor) -> Tensor:
        return bernoulli(self.hidden_logits(states), self.seeds)

    def sample_visible(self, hidden: Tensor) -> Tensor:
        return self.columns.sample(self.visible_logits(hidden), self.seeds)

    def sweep(self, states: Tensor) -> Tensor:
        """Draw all hidden units, and then all visible ones."""
        return self.sample_visible(self.sample_hidden(states))

    def gibbs(self, states: Tensor, steps: int = 1) -> Tensor:
        """Return where a chain from each row is after some sweeps, which are compiled."""
        self.columns.check_width(states)
        if keras.config.backend() != "tensorflow":  # Where a compiled loop cannot move the seeds.
            return reduce(lambda now, _: self.sweep(now), range(steps), self.unblanked(states))
        return self._chain(states if ops.is_tensor(states) else np.asarray(states), int(steps))

    def compute_output_shape(self, states_shape: Any) -> tuple[Any, int]:
        return states_shape[0], self.hidden

    def get_config(self) -> dict[str, Any]:
        own = {"visible": self.columns.sizes.tolist(), "hidden": self.hidden, "seed": self.seed}
        return {**super().get_config(), **own}

    @cached_property
    def _chain(self) -> Callable[[Tensor, int], Tensor]:
        from ruleweave_keras.compiling import compiled_by_shape  # It imports TensorFlow.

        def chain(given: tuple[Tensor, Tensor]) -> Tensor:
            states, steps = given
            return ops.fori_loop(0, steps, lambda _, now: self.sweep(now), self.unblanked(states))

        # Making a tensor of the count would cost a fifth of a small sweep.
        call, count = compiled_by_shape(chain, [self]), cache(ops.convert_to_tensor)
        return lambda states, steps: call((states, count(steps)))

    def _zeros(self, name: str, *shape: int, trainable: bool = True) -> keras.Variable:
        return self.add_weight(shape=shape, initializer="zeros", trainable=trainable, name=name)
