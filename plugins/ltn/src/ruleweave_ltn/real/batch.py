"""Some formulas on one set of inputs, and all that they share."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

import numpy as np
from keras import ops

from ruleweave.errors import UserError, suggest
from ruleweave.logic import Boolean, Semantics
from ruleweave.logic import syntax as s
from ruleweave.logic.evaluate import evaluate
from ruleweave_keras import Tensor
from ruleweave_ltn.real import nodes as n
from ruleweave_ltn.real.analysis import Guards
from ruleweave_ltn.real.calls import Calls
from ruleweave_ltn.real.scene import Scene
from ruleweave_ltn.real.settings import Settings
from ruleweave_ltn.real.symbols import Symbols
from ruleweave_ltn.real.tables import Size, Table, everywhere
from ruleweave_ltn.real.terms import Terms


class Fault(NamedTuple):
    """A mistake that only values can show. `count` is how many rows have it, which may be none."""

    node: s.Node
    message: str
    count: Tensor


class Batch:
    """Checks the inputs against the formulas, and works each network and guard out once.

    Args:
        filtering: Whether guards choose the rows that networks see, so that shapes vary.
    """

    def __init__(
        self,
        formulas: Sequence[s.Node],
        symbols: Symbols,
        settings: Settings,
        inputs: Mapping[str, Tensor],
        constants: Mapping[str, Tensor],
        filtering: bool,
    ) -> None:
        self.symbols, self.settings = symbols, settings
        self.faults: list[Fault] = []
        self._guards: dict[s.Node, Table] = {}
        sizes: dict[int, Size] = {}
        self.terms = Terms(_tensors(inputs), constants, sizes, lambda call: calls(call))
        holds = self.holds if filtering else None
        calls = Calls(formulas, symbols.networks, sizes, self.terms.value, holds)
        for formula in formulas:
            self._check(formula)

    def truth(self, formula: s.Node, semantics: Semantics) -> Table:
        axes = n.axes_of(formula)
        return Table(axes, evaluate(formula, semantics, Scene(self, semantics, axes)))

    def holds(self, guard: s.Node) -> Table:
        assert isinstance(guard, n.Crisp)
        if guard not in self._guards:
            self._guards[guard] = self.truth(guard.formula, Boolean(ops))
        return self._guards[guard]

    def suspect(self, node: s.Node, message: str, wrong: Table, guards: Guards) -> None:
        """Note a mistake on the rows that are `wrong`, unless a guard rules them out."""
        marks = Table(wrong.axes, ops.cast(wrong.values, "float32"))
        kept = [self.holds(guard).anywhere(wrong.axes) for guard in guards]
        self.faults.append(Fault(node, message, ops.sum(everywhere([marks, *kept]).values)))

    def _check(self, formula: s.Node) -> None:
        inputs, most = self.terms.inputs, self.settings.limits.values
        for node in formula.walk():
            if isinstance(node, n.Lookup) and node.name not in inputs:
                hint = suggest(node.name, [*self.symbols.networks, *inputs])
                raise node.span.error(f"no predicate, function or input {node.name!r}.{hint}")
        variables = {(v.axis, v.name): v for v in formula.walk() if isinstance(v, n.Each)}
        for variable in variables.values():
            self.terms.measure(variable)
        for node in formula.walk():
            bound = node.variables if isinstance(node, s.Quantified) else ()
            axes = {*n.axes_of(node), *(v.axis for v in bound if isinstance(v, n.Each))}
            sizes = (self.terms.sizes[axis] for axis in axes)
            if (count := prod(size for size in sizes if isinstance(size, int))) > most:
                raise node.span.error(
                    f"this takes {count:,} combinations of individuals, and the limit is {most:,}. "
                    "Use smaller batches or a diagonal, or raise `limits.values`."
                )


def _tensors(inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
    if not isinstance(inputs, Mapping):
        raise UserError("the inputs must be a dict by name, as in {'X': points}.")
    found = dict(inputs)
    for name, values in inputs.items():
        if not ops.is_tensor(values):
            if (kind := np.asarray(values).dtype.kind) not in "biuf":
                raise UserError(f"the input {name!r} must hold numbers. Give a class its position.")
            found[name] = ops.convert_to_tensor(np.asarray(values, "f" if kind == "f" else None))
    return found
