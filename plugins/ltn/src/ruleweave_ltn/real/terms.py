"""The values of terms on one batch of inputs."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import keras
from keras import ops

from ruleweave.errors import suggest
from ruleweave.logic import syntax as s
from ruleweave.logic.evaluate import calculate
from ruleweave_keras import Tensor
from ruleweave_ltn.real import nodes as n
from ruleweave_ltn.real.tables import Size, Table, aligned


@dataclass(frozen=True)
class Terms:
    """Evaluates terms. Integers stay integers, so ids and labels compare exactly.

    Attributes:
        sizes: The length of each axis, which `measure` fills in.
        apply: Gives the outputs of a network.
    """

    inputs: Mapping[str, Tensor]
    constants: Mapping[str, Tensor]
    sizes: dict[int, Size]
    apply: Callable[[n.Applied], Table]

    def measure(self, variable: n.Each) -> None:
        size = ops.shape(self._individuals(variable))[0]
        known = self.sizes.setdefault(variable.axis, size)
        if isinstance(size, int) and isinstance(known, int) and size != known:
            raise variable.span.error(
                f"{variable.name} has {size} rows, but the rest of its diagonal has {known}."
            )

    def value(self, term: s.Node) -> Table:
        match term:
            case n.Each():
                return Table((term.axis,), self._individuals(term))
            case n.Number(value):
                return Table((), ops.convert_to_tensor(value, _type_of(value)))
            case n.Named(name):
                return Table((), ops.convert_to_tensor(self.constants[name]))
            case n.Applied():
                return self.apply(term)
            case n.Lookup():
                return self._lookup(term)
            case n.Distance(_, (left, right)):
                return self.distance(left, right)
        return self._arithmetic(term)

    def places(self, axis: int) -> Table:
        """Return the positions along an axis."""
        return Table((axis,), ops.arange(self.sizes[axis]))

    def distance(self, left: s.Node, right: s.Node) -> Table:
        """Return the Euclidean distance, whose gradient at equal points is taken to be 0."""
        axes, (a, b) = self.alike([left, right], "float32")
        squares = over_features(ops.sum, ops.square(a - b), len(axes))
        apart = squares > 0
        return Table(axes, ops.where(apart, ops.sqrt(ops.where(apart, squares, 1.0)), squares * 0))

    def alike(
        self, terms: list[s.Node], least: str = "int32"
    ) -> tuple[tuple[int, ...], list[Tensor]]:
        """Return the axes of some terms, and their values in one type, ready to broadcast."""
        axes, values = aligned([self.value(term) for term in terms])
        types = [least, *(keras.backend.standardize_dtype(each.dtype) for each in values)]
        whole = "int64" if "int64" in types else "int32"
        common = "float32" if any(map(keras.backend.is_float_dtype, types)) else whole
        return axes, [ops.cast(each, common) for each in values]

    def _individuals(self, variable: n.Each) -> Tensor:
        if isinstance(domain := variable.domain, tuple):
            return ops.stack(self.alike([*domain])[1]) if domain else ops.zeros((0,))
        tensors = {**self.constants, **self.inputs}
        if domain not in tensors:
            raise variable.span.error(
                f"{variable.name} ranges over the input {domain!r}, but there is none."
                f"{suggest(domain, tensors)}"
            )
        if not len(tensors[domain].shape):
            raise variable.span.error(f"{variable.name} ranges over rows, but {domain!r} has none.")
        return ops.convert_to_tensor(tensors[domain])

    def _lookup(self, term: n.Lookup) -> Table:
        axes = tuple(each.axis for each in term.arguments if isinstance(each, n.Each))
        values = self.inputs[term.name]
        found, wanted = tuple(values.shape), [self.sizes[axis] for axis in axes]
        if len(found) < len(axes) or any(
            isinstance(size, int) and length not in (None, size)
            for length, size in zip(found, wanted, strict=False)
        ):
            raise term.span.error(
                f"the input {term.name!r} has the shape {found}, but it needs an axis for each "
                "argument, as long as that variable has rows."
            )
        if axes == (distinct := n.axes_of(term)):
            return Table(axes, values)
        places = [self.places(axis).along(distinct) for axis in axes]
        return Table(distinct, Table(axes, values).at(places))

    def _arithmetic(self, term: s.Node) -> Table:
        leaves = [*_leaves(term)]
        divides = any(
            isinstance(each, s.Arithmetic) and "/" in each.operators for each in term.walk()
        )
        axes, values = self.alike(leaves, "float32" if divides else "int32")
        return Table(axes, calculate(term, dict(zip(leaves, values, strict=True)).get, _nonzero))


def over_features(reduction: Callable[..., Tensor], values: Tensor, axes: int) -> Tensor:
    """Reduce all but the first so many axes."""
    features = tuple(range(axes, len(values.shape)))
    return reduction(values, axis=features) if features else values


def _leaves(term: s.Node) -> Iterator[s.Node]:
    if isinstance(term, s.Arithmetic):
        for operand in term.operands:
            yield from _leaves(operand)
    else:
        yield term


def _type_of(number: float) -> str:
    return "int32" if isinstance(number, int) and abs(number) < 2**31 else "float32"


def _nonzero(divisor: Tensor) -> Tensor:
    """A guard drops the rows that divide by zero, but their gradient must still be finite."""
    least = 1e-6 if keras.backend.is_float_dtype(divisor.dtype) else 1
    return ops.where(ops.equal(divisor, 0), least * ops.ones_like(divisor), divisor)
