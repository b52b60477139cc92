"""Rules as a loss."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from ruleweave import Graph, Schema, UserError
from ruleweave.graph.hiding import for_training
from ruleweave.graph.predictions import Predictions
from ruleweave.logic import (
    Circuit,
    Grounding,
    Portion,
    Theory,
    align,
    compile_program,
    ground,
    truth,
)
from ruleweave.logic.circuit import Predicted
from ruleweave.logic.evidence import weigh_rules
from ruleweave.logic.portions import deal, portion
from ruleweave.logic.typed import learned_cells
from ruleweave_keras import Regularizer, Tensor, gather
from ruleweave_ltn.choice import SemanticsChoice
from ruleweave_ltn.guard import drift, odds, sparing, weighted_shares
from ruleweave_ltn.pairs import Pairs

_FEWEST_TYPICAL = 128


@keras.saving.register_keras_serializable("ruleweave")
class LogicRegularizer(Regularizer):
    """Adds Σ over rules of weight · mean(−log truth of a grounding), and a guard against collapse.

    Call it on a model's probabilities, with the arrays that `ground` gives for the same graph.

    Args:
        semantics: The name of a `semantics` component, or a mapping of its `name` and options.
            With `probability`, the truth of a grounding is P(rule).
        guard: Whether to hold the mean prediction near the class shares of the training labels.
    """

    def __init__(
        self,
        rules: str | Theory,
        schema: Schema,
        semantics: str | Mapping[str, Any] = "probability",
        guard: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(rules, schema, **kwargs)
        self.guard, self.choice = guard, SemanticsChoice(semantics, self)
        self.semantics = self.choice.semantics
        self.circuits = tuple(compile_program(self.program, self.semantics.exact, self.limits))
        self.pairs = tuple(map(Pairs.of, self.circuits))
        self._wired: dict[str, NDArray[Any]] | None = None
        self.guarded = tuple(t for t in self.schema.targets if guard and t.kind != "number")

    def ground(
        self,
        graph: Graph,
        weights: Mapping[str, float] | None = None,
        baseline: Predictions | None = None,
    ) -> dict[str, NDArray[Any]]:
        """Return the rules' input arrays. If the graph has a split, only training labels count.

        By default each rule has its own weight, or 0 if those labels contradict it.
        """
        graph = for_training(graph, self.schema)
        if weights is None:
            evidence = weigh_rules(self.program, graph, None, self.limits)
            weights = {name: found.weight for name, found in evidence.items()}
        groundings = ground(self.program, self.circuits, graph, self.limits)
        arrays = {name: array for each in groundings for name, array in each.arrays.items()}
        shares = self._shares(graph, baseline)
        return self._as_wired(self._completed(arrays, groundings, weights, shares))

    def portions(
        self,
        graph: Graph,
        weights: Mapping[str, float],
        baseline: Predictions | None,
        size: int,
        most: int,
        rng: np.random.Generator,
    ) -> list[Portion]:
        """Rules favour some rows, such as hubs, so the guard gets uniform ones. They come first."""
        hands = deal(self.program, self.circuits, graph, self.limits, size, most, rng)
        shares, found = self._shares(graph, baseline), []
        uniform = super().portions(
            graph, weights, baseline, max(size // 2, _FEWEST_TYPICAL), most, rng
        )
        for number in range(max([len(uniform), *map(len, hands)])):
            groundings = [own[number % len(own)] for own in hands]
            typical = uniform[number % len(uniform)].rows
            rows, arrays = portion(groundings, typical)
            marks = {
                f"typical{n}": np.arange(len(typical[t.set]), dtype=np.int32)
                for n, t in enumerate(self.guarded)
            }
            found.append(
                Portion(rows, self._completed(marks | dict(arrays), groundings, weights, shares))
            )
        aligned = align([each.arrays for each in found])
        return [Portion(each.rows, arrays) for each, arrays in zip(found, aligned, strict=True)]

    def _shares(self, graph: Graph, baseline: Predictions | None) -> list[NDArray[np.float32]]:
        return [
            weighted_shares(graph.column(t.set, t.name), baseline[t.key] if baseline else None)
            for t in self.guarded
        ]

    def _completed(
        self,
        arrays: dict[str, NDArray[Any]],
        groundings: Sequence[Grounding],
        weights: Mapping[str, float],
        shares: Sequence[NDArray[np.float32]],
    ) -> dict[str, NDArray[Any]]:
        """Fold the groundings' arrays, and add each rule's weight and what the guard holds."""
        for pairs in filter(None, self.pairs):
            arrays |= pairs.fold(arrays)
        active = [weights[each.circuit.rule.name] * bool(each.groundings) for each in groundings]
        arrays["rule_weights"] = np.array(active, np.float32)
        for number, target in enumerate(self.guarded):
            pressure = sum(
                weight
                for weight, circuit in zip(active, self.circuits, strict=True)
                if any(
                    f"{c.set}.{c.column}" == target.key for c in learned_cells(circuit.rule.formula)
                )
            )
            arrays[f"shares{number}"] = np.float32(pressure) * shares[number]
        return arrays

    def compute_output_spec(self, predictions: Any, arrays: Any, training: bool = False) -> Any:
        self._wired = {name: np.ones((1, *t.shape[1:]), t.dtype) for name, t in arrays.items()}
        return keras.tree.map_structure(lambda t: keras.KerasTensor(t.shape), predictions)

    def _as_wired(self, arrays: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """A functional model has fixed inputs, and would drop any others with a mere warning."""
        if self._wired is None:
            return arrays
        if arrays.keys() - self._wired.keys():
            raise UserError(
                "this graph's loops or large groups need inputs that the functional model was "
                "built without. Ground every graph first, and build the model on "
                "`rw.logic.align(groundings)[0]`."
            )
        return align([self._wired, arrays])[1]

    def terms(
        self, predictions: Any, arrays: Mapping[str, Tensor], training: bool = False
    ) -> dict[str, Tensor]:
        terms = super().terms(predictions, arrays, training)
        if training:
            self.choice.advance()
        return terms

    def penalty(self, predictions: Mapping[str, Tensor], arrays: Mapping[str, Tensor]) -> Tensor:
        return sum(self.penalties(predictions, arrays).values())

    def penalties(
        self, predictions: Mapping[str, Tensor], arrays: Mapping[str, Tensor]
    ) -> dict[str, Tensor]:
        parts, semantics = {"rules": ops.zeros(())}, self.choice.now()
        for number, (circuit, pairs) in enumerate(zip(self.circuits, self.pairs, strict=True)):
            seen = partial(self._seen, circuit, arrays)
            truths, counts = truth(circuit, semantics, predictions, arrays, seen), None
            if pairs:
                truths, counts = pairs.joined(truths, predictions, arrays, seen)
            loss = arrays["rule_weights"][number] * semantics.loss(truths, counts)
            parts[f"rules/{circuit.rule.name}"] = loss
        for number, target in enumerate(self.guarded):
            shares = arrays[f"shares{number}"]
            # Of two classes, a rare one is spared instead, and must be free to grow.
            need = ops.min(odds(shares)) if target.width == 2 else 1.0
            chances, typical = predictions[target.key], arrays.get(f"typical{number}")
            chances = chances if typical is None else gather(chances, typical)
            parts["rules"] += need * drift(chances, shares)
        return parts

    def _seen(
        self, circuit: Circuit, arrays: Mapping[str, Tensor], leaf: Predicted, chances: Tensor
    ) -> Tensor:
        """Spare the rarer of two classes where a rule ties one row's class to another's."""
        column = leaf.cell.set, leaf.cell.column
        rows = {c.row for c in learned_cells(circuit.rule.formula) if (c.set, c.column) == column}
        if leaf.target not in self.guarded or leaf.target.width != 2 or len(rows) < 2:
            return chances
        return sparing(chances, arrays[f"shares{self.guarded.index(leaf.target)}"])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "semantics": self.choice.config, "guard": self.guard}
