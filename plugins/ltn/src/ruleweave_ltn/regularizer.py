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
from ruleweave.graph.schema import Target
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
from ruleweave_ltn.guard import chance_agreement, crowding, drift, odds, sparing, weighted_shares
from ruleweave_ltn.pairs import Pairs

_FEWEST_TYPICAL = 128
_Held = tuple[NDArray[np.float32], NDArray[np.float32] | None]
"""A target's weighted class shares, and its predictions without rules."""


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
        rows = {target.set: len(graph.sets[target.set]) for target in self.guarded}
        held = self._held(graph, baseline)
        return self._as_wired(self._completed(arrays, groundings, weights, held, rows))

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
        held, found, room = self._held(graph, baseline), [], self.limits.groundings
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
            sizes = {name: len(own) for name, own in rows.items()}
            arrays = self._completed(marks | dict(arrays), groundings, weights, held, sizes)
            found.append(Portion(rows, arrays))
            if (room := room - sum(sizes.values())) <= 0:  # A large group may be in every one.
                break
        aligned = align([each.arrays for each in found])
        return [Portion(each.rows, arrays) for each, arrays in zip(found, aligned, strict=True)]

    def _held(self, graph: Graph, baseline: Predictions | None) -> list[_Held]:
        found = []
        for target in self.guarded:
            own = baseline[target.key] if baseline else None
            found.append((weighted_shares(graph.column(target.set, target.name), own), own))
        return found

    def _completed(
        self,
        arrays: dict[str, NDArray[Any]],
        groundings: Sequence[Grounding],
        weights: Mapping[str, float],
        held: Sequence[_Held],
        rows: Mapping[str, int],
    ) -> dict[str, NDArray[Any]]:
        """Fold the groundings' arrays, and add each rule's weight and what the guard holds."""
        active = [weights[each.circuit.rule.name] * bool(each.groundings) for each in groundings]
        arrays["rule_weights"] = np.array(active, np.float32)
        for number, target in enumerate(self.guarded):
            shares, baseline = held[number]
            pressure = sum(
                weight
                for weight, circuit in zip(active, self.circuits, strict=True)
                if any(
                    f"{c.set}.{c.column}" == target.key for c in learned_cells(circuit.rule.formula)
                )
            )
            arrays[f"shares{number}"] = np.float32(pressure) * shares
            if any(_ties(circuit, target) for circuit in self.circuits):
                reads = self._reads(arrays, active, target, rows[target.set])
                arrays[f"reads{number}"] = reads = reads * np.float32(shares.any())
                own = None if f"typical{number}" in arrays else reads  # A portion has other rows.
                agreement = chance_agreement(shares, baseline, own) if reads.any() else 1.0
                arrays[f"agreement{number}"] = np.array([agreement], np.float32)
        for pairs in filter(None, self.pairs):
            arrays |= pairs.fold(arrays)
        return arrays

    def _reads(
        self,
        arrays: Mapping[str, NDArray[Any]],
        weights: Sequence[float],
        target: Target,
        rows: int,
    ) -> NDArray[np.float32]:
        """Spread the weight of each rule that ties rows over those that it reads, hubs the most."""
        found = np.zeros(rows, np.float32)
        for weight, circuit in zip(weights, self.circuits, strict=True):
            leaves = (n for n in circuit.scope.body.walk() if isinstance(n, Predicted))
            read = [arrays[leaf.key] for leaf in leaves if leaf.target == target]
            for own in read if _ties(circuit, target) else ():
                found += weight / len(read) * np.bincount(own, minlength=rows) / max(len(own), 1)
        return found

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
            if (reads := arrays.get(f"reads{number}")) is not None:
                parts["rules"] += need * crowding(chances, reads, arrays[f"agreement{number}"][0])
            chances = chances if typical is None else gather(chances, typical)
            parts["rules"] += need * drift(chances, shares)
        return parts

    def _seen(
        self, circuit: Circuit, arrays: Mapping[str, Tensor], leaf: Predicted, chances: Tensor
    ) -> Tensor:
        """Spare the rarer of two classes where a rule ties one row's class to another's."""
        target = leaf.target
        if target not in self.guarded or target.width != 2 or not _ties(circuit, target):
            return chances
        return sparing(chances, arrays[f"shares{self.guarded.index(target)}"])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "semantics": self.choice.config, "guard": self.guard}


def _ties(circuit: Circuit, target: Target) -> bool:
    """Tell whether a rule ties one row's class to another's."""
    cells = learned_cells(circuit.rule.formula)
    return len({c.row for c in cells if f"{c.set}.{c.column}" == target.key}) > 1
