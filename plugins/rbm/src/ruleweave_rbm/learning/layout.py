"""A table as visible units."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ruleweave import Column, Graph, Schema, UserError
from ruleweave.graph.encoding import Record
from ruleweave.limits import DEFAULT_LIMITS
from ruleweave.logic import parse, typecheck
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import Bindings
from ruleweave.logic.typed import Rule
from ruleweave.logic.world import World
from ruleweave_rbm.learning.columns import Columns
from ruleweave_rbm.learning.fields import Comparison, Field
from ruleweave_rbm.learning.row_rules import column_of, comparison_text


class Layout(Record):
    """The `fields` of the node set `table`, in the order of their units. Targets come first."""

    table: str
    fields: tuple[Field, ...]
    data: Schema

    @classmethod
    def of(
        cls,
        graph: Graph,
        schema: Schema,
        table: str,
        inputs: Sequence[str],
        rules: Sequence[Rule],
        bins: int,
    ) -> Self:
        """Lay out the targets, the `inputs`, and all else that rules from `row_rule` need."""
        named, computed = defaultdict[str, list[Comparison]](list), {}
        for atom in (atom for rule in rules for atom in s.atoms(rule.formula)):
            if parts := column_of(atom):
                named[parts[0]].append(parts[1])
            else:
                text = comparison_text(atom)
                computed[text] = Field(name=text, kind="boolean", computed=True)
        fields = {}
        for target in schema.targets:
            name, column = target.name, graph.column(table, target.name)
            if target.kind != "number":
                fields[name] = Field(name=name, kind=target.kind, labels=target.labels)
            elif column.blank.all():
                raise UserError(f"rbm needs some labels of {name!r}, to cut the numbers into bins.")
            else:
                fields[name] = Field.of(name, column, bins, named[name])
        for name in (*inputs, *named):
            if name not in fields:
                own = bins if name in inputs else 1
                fields[name] = Field.of(name, graph.column(table, name), own, named[name])
        return cls(table=table, fields=(*fields.values(), *computed.values()), data=schema)

    @cached_property
    def columns(self) -> Columns:
        return Columns([field.size for field in self.fields])

    @property
    def targets(self) -> range:
        return range(len(self.data.targets))

    @cached_property
    def places(self) -> dict[str, int]:
        return {field.name: place for place, field in enumerate(self.fields)}

    @cached_property
    def links(self) -> list[int]:
        """The units that are the bin just below the next one."""
        starts = zip(self.columns.starts.tolist(), self.fields, strict=True)
        return [start + step for start, field in starts for step in range(len(field.cuts))]

    def units(self, place: int) -> slice:
        return slice(start := self.columns.starts[place], start + self.fields[place].size)

    def states(self, graph: Graph, labelled: bool = True) -> NDArray[np.float32]:
        """Return [rows, units], with NaN for a blank. Unless `labelled`, all targets are."""
        rows = len(graph.nodes[self.table])
        states = np.full((rows, self.columns.width), np.nan, np.float32)
        for place, field in enumerate(self.fields):
            if labelled or place not in self.targets:
                states[:, self.units(place)] = field.states(self._column(graph, field))
        return states

    def comparison(self, field: Field) -> s.Node:
        """Return the checked formula of a `computed` field."""
        (rule,) = typecheck(parse(field.name), self._alone).rules
        return rule.formula

    @property
    def _alone(self) -> Schema:
        return Schema(sets={self.table: self.data.sets[self.table]})

    def _column(self, graph: Graph, field: Field) -> Column:
        if not field.computed:
            return graph.column(self.table, field.name)
        formula, rows = self.comparison(field), np.arange(len(graph.nodes[self.table]))
        each_row = Bindings.start(dict.fromkeys(formula.free_variables, rows), len(rows))
        return Column("boolean", World(graph, self._alone, DEFAULT_LIMITS).truth(formula, each_row))
