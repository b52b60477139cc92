"""A Logic Tensor Network as a Keras model."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from ruleweave import Limits, UserError
from ruleweave.logic import Semantics, Theory
from ruleweave.logic import syntax as s
from ruleweave.logic.nesting import deep_recursion
from ruleweave.options import validated
from ruleweave_keras import Tensor
from ruleweave_ltn.choice import SemanticsChoice
from ruleweave_ltn.logspace import Log, logarithm
from ruleweave_ltn.real.batch import Batch, Fault
from ruleweave_ltn.real.rules import read_axioms, read_query
from ruleweave_ltn.real.settings import Settings
from ruleweave_ltn.real.symbols import Constant, Predicate, Symbols


@keras.saving.register_keras_serializable("ruleweave")
class RealLogic(keras.Model):
    """Real Logic (Badreddine et al., 2022): rules over tensors, whose symbols are networks.

    Maps a dict of inputs to the truth of each rule, as [1, rules], and adds their loss. So it is
    compiled with an optimizer alone, and fitted with no labels.

    Args:
        rules: Rule text. A call of a name that is not declared reads the input of that name.
        predicates: By name, a network that gives truth, or a `Predicate`.
        functions: By name, a network that gives values.
        constants: By name, a tensor or a `Constant`.
        variables: By name, the input or constant whose rows it ranges over, or a list of constants
            or numbers. By default it is the input of its own name, or a predicate's classes.
        diagonal: Groups of variables that advance together, row by row.
        observed: The predicates and functions that are not learned, and so can be guards.
        semantics: The name of a `semantics` component, or a mapping of its `name` and options.
        equality: How true `=` is of learned values d apart: exp(−α d), or 1 / (1 + α d).
        sharpness: That α. An order between learned values is σ(α · margin).
        limits: Sizes past which a formula is refused.
    """

    def __init__(
        self,
        rules: str | Theory,
        predicates: Mapping[str, Any] | None = None,
        functions: Mapping[str, keras.layers.Layer] | None = None,
        constants: Mapping[str, Any] | None = None,
        variables: Mapping[str, str | Sequence[str | float]] | None = None,
        diagonal: Sequence[Sequence[str]] = (),
        observed: Sequence[str] = (),
        semantics: str | Mapping[str, Any] = "stable_product",
        equality: Literal["exponential", "reciprocal"] = "exponential",
        sharpness: float = 1.0,
        limits: Limits | Mapping[str, int] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{**kwargs, "dtype": "float32"})
        given = {"equality": equality, "sharpness": sharpness, "limits": limits or {}}
        self.rules, self.settings = str(rules), validated(Settings, given, "RealLogic")
        declared = _each(Predicate, predicates), dict(functions or {}), _each(Constant, constants)
        self.symbols = Symbols(*declared, dict(variables or {}), diagonal, observed)
        self.networks = self.symbols.networks
        self.constants = {name: it.weight(self, name) for name, it in declared[2].items()}
        self.choice = SemanticsChoice(semantics, self)
        if self.choice.semantics.exact:
            raise UserError("exact probability needs `LogicRegularizer`. Here, try 'product'.")
        with deep_recursion():
            self.axioms = read_axioms(self.rules, self.symbols, self.settings.limits)

    def build(self, input_shape: Any = None) -> None:
        """Make no further weights: each network makes its own when it is first called."""

    def call(self, inputs: Mapping[str, Tensor], training: bool = False) -> Tensor:
        formulas, weights = zip(*self.axioms.values(), strict=True)
        fixed_shapes = keras.config.backend() == "jax" or self.jit_compile
        truths, faults = self._evaluate(formulas, inputs, filtering=not fixed_shapes)
        stacked = ops.stack(truths)
        loss = self._semantics().loss(stacked, ops.convert_to_tensor(weights, "float32"))
        # A compiled step cannot raise, so it shows a fault as NaN, and `satisfaction` names it.
        count = sum((fault.count for fault in faults), ops.zeros(()))
        self.add_loss(loss + ops.where(count > 0, np.nan, 0.0))
        if training:
            self.choice.advance()
        return (ops.exp(stacked) if self._on_logs else stacked)[None]

    def query(
        self, formula: str, inputs: Mapping[str, Any] | None = None, log: bool = False
    ) -> NDArray[np.float32]:
        """Return the truth of any formula, or its logarithm, with an axis for each free variable.

        The axes are in order of first appearance, and the variables of a diagonal share one.
        """
        with deep_recursion():
            resolved = read_query(formula, self.symbols, self.settings.limits)
        return self._ask([resolved], inputs or {}, log)[0]

    def satisfaction(self, inputs: Mapping[str, Any] | None = None) -> dict[str, float]:
        """Return the truth of each rule, by name."""
        truths = self._ask([each.formula for each in self.axioms.values()], inputs or {})
        return dict(zip(self.axioms, map(float, truths), strict=True))

    def compute_output_shape(self, input_shape: Any) -> tuple[int, int]:
        return 1, len(self.axioms)

    def get_config(self) -> dict[str, Any]:
        own = {"rules": self.rules, "semantics": self.choice.config, **self.settings.model_dump()}
        symbols = self.symbols.get_config()
        return {"name": self.name, "trainable": self.trainable, "symbols": symbols, **own}

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        rest = {**config}
        return cls(**vars(Symbols.from_config(rest.pop("symbols"))), **rest)

    @property
    def _on_logs(self) -> bool:
        return isinstance(self.choice.semantics, Log)

    def _semantics(self) -> Semantics:
        now = self.choice.now()
        return now.on_logs() if isinstance(now, Log) else now

    @deep_recursion()
    def _evaluate(
        self, formulas: Sequence[s.Node], inputs: Mapping[str, Tensor], filtering: bool
    ) -> tuple[list[Tensor], list[Fault]]:
        batch = Batch(formulas, self.symbols, self.settings, inputs, self.constants, filtering)
        semantics = self._semantics()
        return [batch.truth(formula, semantics).values for formula in formulas], batch.faults

    def _ask(
        self, formulas: Sequence[s.Node], inputs: Mapping[str, Any], log: bool = False
    ) -> list[NDArray[np.float32]]:
        truths, faults = self._evaluate(formulas, inputs, filtering=True)
        for node, message, count in faults:
            if count > 0:
                raise node.span.error(message)
        if log != self._on_logs:
            truths = [logarithm(ops, each) if log else ops.exp(each) for each in truths]
        return [np.asarray(ops.convert_to_numpy(each)) for each in truths]


def _each(kind: type, given: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: it if isinstance(it, kind) else kind(it) for name, it in (given or {}).items()}
