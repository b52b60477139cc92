"""Formulas on one batch of inputs. Core's evaluator walks them; this supplies the leaves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import prod
from typing import TYPE_CHECKING

from keras import ops

from ruleweave.logic import Boolean, Groups, Semantics
from ruleweave.logic import syntax as s
from ruleweave.logic.evaluate import evaluate
from ruleweave_keras import Tensor
from ruleweave_ltn.logspace import OnLogs, logarithm
from ruleweave_ltn.real import atoms, quantifiers
from ruleweave_ltn.real import nodes as n
from ruleweave_ltn.real.analysis import Guards
from ruleweave_ltn.real.tables import Table, aligned

if TYPE_CHECKING:
    from ruleweave_ltn.real.batch import Batch

_SLACK = 1e-5


@dataclass(frozen=True)
class Scene:
    """The variables in scope, and the guards above. A truth has one axis for each of `axes`."""

    batch: "Batch"
    semantics: Semantics
    axes: tuple[int, ...]
    guards: Guards = ()

    @property
    def logs(self) -> bool:
        return isinstance(self.semantics, OnLogs)

    def leaf(self, node: s.Node) -> Tensor:
        match node:
            case n.Crisp():
                return self._placed(self.batch.holds(node))
            case n.Smooth():
                found = atoms.smoothly(node, self.batch.terms, self.batch.settings)
                truth = found.along(self.axes) if self.logs else ops.exp(found.along(self.axes))
                return self.semantics.negation(truth) if node.operator == "!=" else truth
            case s.Compare():
                return self._placed(atoms.crisply(node, self.batch.terms))
            case s.Chain():
                return self._placed(Table((), ops.convert_to_tensor(float(node == s.TRUE))))
            case n.Atom():
                return self._atom(node)
        return self._valid(node, self._pick(node, self._outputs(node, node, 1), n.Number(0)))

    def quantify(self, node: s.Quantified, combine: Callable[[Tensor, Groups], Tensor]) -> Tensor:
        free, sizes = n.axes_of(node), self.batch.terms.sizes
        bound = tuple(dict.fromkeys(v.axis for v in node.variables if isinstance(v, n.Each)))
        inner = replace(self, axes=free + bound, guards=self.guards + node.guards)
        count, size = (prod(sizes[axis] for axis in axes) for axes in (free, bound))

        def rows(values: Tensor) -> Tensor:
            shape = [sizes[axis] for axis in inner.axes]
            return ops.reshape(ops.broadcast_to(values, shape), (count * size, 1))

        body, mask = rows(evaluate(node.body, self.semantics, inner)), None
        if node.guards:
            mask = rows(self.batch.holds(*node.guards).along(inner.axes))
        if node.quantifier in ("forall", "exists"):
            found = combine(body, quantifiers.selected(count, size, mask))[:-1]
        else:
            if mask is not None:
                body = ops.where(mask > 0, body, replace(self, axes=()).leaf(s.FALSE))
            found = combine(body, quantifiers.paired(count, size))
        return Table(free, ops.reshape(found, [sizes[axis] for axis in free])).along(self.axes)

    def _atom(self, node: n.Atom) -> Tensor:
        predicate = self.batch.symbols.predicates[node.call.name]
        outputs = self._outputs(node, node.call, predicate.width)
        if predicate.activation:
            truths = atoms.activate(outputs.values, predicate.activation, self.logs)
            outputs = replace(outputs, values=truths)
        picked = self._pick(node, outputs, node.choice)
        if predicate.activation and self.logs:
            return picked.along(self.axes)
        return self._valid(node, picked)

    def _outputs(self, atom: s.Node, term: s.Node, width: int) -> Table:
        """Return the value of a term as [*axes, width]."""
        table = self.batch.terms.value(term)
        if isinstance(found := prod(table.features), int) and found != width:
            raise atom.span.error(f"this must have {width} value(s) for each row, but has {found}.")
        values = ops.reshape(ops.cast(table.values, "float32"), (*table.sizes, width))
        return Table(table.axes, values)

    def _pick(self, atom: s.Node, outputs: Table, choice: s.Node) -> Table:
        (width,) = outputs.features
        if isinstance(choice, n.Number) and choice.value in range(width):
            return Table(outputs.axes, outputs.values[..., int(choice.value)])
        given = self._outputs(atom, choice, 1)
        classes = Table(given.axes, ops.clip(ops.round(given.values[..., 0]), 0, width - 1))
        wrong = ops.not_equal(classes.values, given.values[..., 0])
        message = f"a class here is not a whole number from 0 to {width - 1}."
        self.batch.suspect(atom, message, Table(given.axes, wrong), self.guards)
        axes, places = aligned([*map(self.batch.terms.places, outputs.axes), classes])
        cells = Table((*outputs.axes, -1), outputs.values)
        return Table(axes, cells.at([ops.cast(each, "int32") for each in places]))

    def _valid(self, atom: s.Node, truth: Table) -> Tensor:
        values = truth.values
        if isinstance(self.semantics, Boolean):
            right = ops.equal(values, 0) | ops.equal(values, 1)
            message = "this is observed, so it must be 0 or 1. For a threshold, compare a value."
        else:
            right = (values >= -_SLACK) & (values <= 1 + _SLACK)
            message = "this has a truth outside [0, 1]. For logits, give Predicate an `activation`."
        self.batch.suspect(atom, message, Table(truth.axes, ~right), self.guards)
        return self._placed(truth)

    def _placed(self, truth: Table) -> Tensor:
        values = truth.along(self.axes)
        return logarithm(ops, values) if self.logs else values
