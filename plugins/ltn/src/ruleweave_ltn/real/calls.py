"""Calling each network once for each distinct argument, and only where a guard lets it matter."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import prod

import keras
from keras import ops

from ruleweave.logic import syntax as s
from ruleweave_keras import Tensor
from ruleweave_ltn.networks import side_by_side
from ruleweave_ltn.real import nodes as n
from ruleweave_ltn.real.analysis import Guards, uses
from ruleweave_ltn.real.tables import Size, Table, everywhere, unravel


class Calls:
    """The outputs of networks on one batch.

    Calls that differ only in the names of their variables, such as `knows(X, Y)` and
    `knows(Y, Z)` over one domain, share one evaluation, on the rows that any of them needs.

    Args:
        value: Gives the table of a term.
        holds: Gives the 0/1 table of a guard. If it is `None`, networks are run on every row,
            and every shape is fixed.
    """

    def __init__(
        self,
        formulas: Iterable[s.Node],
        networks: Mapping[str, keras.layers.Layer],
        sizes: Mapping[int, Size],
        value: Callable[[s.Node], Table],
        holds: Callable[[s.Node], Table] | None,
    ) -> None:
        self.networks, self.sizes, self.value, self.holds = networks, sizes, value, holds
        self.outputs: dict[s.Node, Tensor] = {}
        self.uses: dict[s.Node, list[tuple[n.Applied, Guards]]] = defaultdict(list)
        for formula in formulas:
            for call, guards in uses(formula):
                own = set(n.axes_of(call))
                bearing = tuple(guard for guard in guards if own & set(n.axes_of(guard)))
                self.uses[_nameless(call)].append((call, bearing))

    def __call__(self, call: n.Applied) -> Table:
        if (key := _nameless(call)) not in self.outputs:
            self.outputs[key] = self._run(call, self._needed(self.uses[key]))
        return Table(n.axes_of(call), self.outputs[key])

    def _needed(self, uses: Sequence[tuple[n.Applied, Guards]]) -> Tensor | None:
        """Return the rows that some use needs, or `None` for all."""
        if self.holds is None or not all(guards for _, guards in uses):
            return None
        wanted = ops.zeros([self.sizes[axis] for axis in n.axes_of(uses[0][0])])
        for call, guards in uses:
            axes = n.axes_of(call)
            # Guards of different quantifiers are not joined first: no table has all their axes.
            wanted += everywhere([self.holds(each).anywhere(axes) for each in guards]).along(axes)
        wanted = ops.reshape(wanted, (-1,))
        # On no rows at all, batch normalisation would store NaN as its mean.
        spare = ops.equal(ops.arange(ops.shape(wanted)[0]), 0) & ops.equal(ops.sum(wanted), 0)
        return ops.nonzero((wanted > 0) | spare)[0]

    def _run(self, call: n.Applied, needed: Tensor | None) -> Tensor:
        sizes = {axis: self.sizes[axis] for axis in n.axes_of(call)}
        count = prod(sizes.values())
        rows = ops.arange(count) if needed is None else needed
        positions, arguments = unravel(rows, sizes), []
        for table in map(self.value, call.arguments):
            if needed is None and table.axes == tuple(sizes):
                arguments.append(table.rows())
            elif table.axes:
                arguments.append(table.at([positions[axis] for axis in table.axes]))
            else:
                arguments.append(Table((0,), table.values[None]).at([0 * rows]))
        outputs = ops.cast(_feed(self.networks[call.name], arguments), "float32")
        if needed is not None:
            outputs = ops.segment_sum(outputs, needed, count)
        return ops.reshape(outputs, (*sizes.values(), *ops.shape(outputs)[1:]))


def _nameless(call: n.Applied) -> s.Node:
    axes = n.axes_of(call)
    variables = (each for each in call.free_variables if isinstance(each, n.Each))
    return s.substitute(call, {v: n.Each("", v.domain, axes.index(v.axis)) for v in variables})


def _feed(network: keras.layers.Layer, arguments: list[Tensor]) -> Tensor:
    """Give a network a list of its arguments; or if it has one input, all of them side by side."""
    arguments = [each[:, None] if len(each.shape) == 1 else each for each in arguments]
    if len(arguments) == 1:
        return network(arguments[0])
    stacked = isinstance(network, keras.Sequential | keras.layers.Dense)
    single = stacked or len(getattr(network, "inputs", ())) == 1
    return network(side_by_side(arguments) if single else arguments)
