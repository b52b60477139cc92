"""What a model and its rules must know of the data: sets, columns, classes and preprocessing."""

from collections.abc import Collection, Iterable
from typing import Any, Literal, Self

from pydantic import Field

from ruleweave.errors import listing
from ruleweave.graph.column import Column, Kind
from ruleweave.graph.encoding import Encoding, Record
from ruleweave.graph.graph import EdgeSet, Graph
from ruleweave.graph.targets import TargetOptions
from ruleweave.names import is_number

_ROLES = ("messages", "reverse", "pool", "weight", "time")


class ColumnType(Record):
    """A `Column` without its cells."""

    kind: Kind
    labels: tuple[str, ...] = ()
    doubt: str | None = Field(default=None, exclude=True)
    notation: str | None = None

    @classmethod
    def of(cls, column: Column) -> Self:
        return cls(**{name: getattr(column, name) for name in cls.model_fields})

    @property
    def numeric(self) -> bool:
        """Whether rules may order its values and calculate with them."""
        return self.kind != "class" or all(map(is_number, self.labels))


class SetSchema(Record):
    """A node set, or an edge set between the node sets `ends`.

    If it is `symmetric`, the reverse of each edge was added as the data was read.
    """

    columns: dict[str, ColumnType]
    ends: tuple[str, str] | None = None
    messages: bool = True
    reverse: bool = False
    pool: bool = False
    symmetric: bool = False
    weight: str | None = None
    time: str | None = None
    encoding: Encoding = Encoding()
    listing: tuple[str, ...] = ()

    @property
    def roles(self) -> dict[str, Any]:
        """The fields of the set itself that say how a model uses it."""
        return {role: getattr(self, role) for role in (_ROLES if self.ends else ["time"])}


class Target(Record):
    """A column to predict.

    Its prediction is [rows, width]: a probability for each of `labels` (for a Boolean, false and
    then true), or the number itself. `center` and `spread` are those of the training labels.
    """

    set: str
    name: str
    kind: Literal["class", "boolean", "number"]
    labels: tuple[str, ...] = ()
    center: float = 0.0
    spread: float = 1.0

    @property
    def key(self) -> str:
        return f"{self.set}.{self.name}"

    @property
    def width(self) -> int:
        return len(self.labels) or 1


class Schema(Record):
    """The sets of a graph, by name, and its targets. It is saved with a model, as JSON."""

    sets: dict[str, SetSchema]
    targets: tuple[Target, ...] = ()
    fitted: dict[str, Any] = Field(default_factory=dict)

    def __repr__(self) -> str:
        targets = listing(target.key for target in self.targets) or "none"
        return f"Schema(sets: {listing(self.sets)}; targets: {targets})"

    @classmethod
    def of(cls, graph: Graph, predict: Iterable[str | TargetOptions] = ()) -> "Schema":
        """Describe a graph. The columns under `predict` are learned, and the rest observed."""
        from ruleweave.graph.labels import declare_targets, describe_target

        graph, declared = declare_targets(graph, predict)
        targets = tuple(describe_target(graph, each) for each in declared)
        sets = {}
        for name, rows in graph.sets.items():
            columns = {key: ColumnType.of(column) for key, column in rows.columns.items()}
            for target in targets:
                if target.set == name:
                    columns[target.name] = ColumnType(kind=target.kind, labels=target.labels)
            ends = (rows.source, rows.target) if isinstance(rows, EdgeSet) else None
            roles = {role: getattr(rows, role) for role in _ROLES if hasattr(rows, role)}
            roles["listing"] = tuple(getattr(rows, "listing", ()))
            roles["symmetric"] = getattr(rows, "listed", None) is not None
            sets[name] = SetSchema(columns=columns, ends=ends, **roles)
        return cls(sets=sets, targets=targets, fitted=dict(graph.fitted))

    def target(self, rows: str | None, column: str | None) -> Target | None:
        return next(
            (each for each in self.targets if (each.set, each.name) == (rows, column)), None
        )

    def reads(self, name: str) -> bool:
        """Tell whether a model needs a set. An edge set may be there for rules alone."""
        rows = self.sets[name]
        return rows.messages or rows.pool or any(target.set == name for target in self.targets)

    def is_whole(self, name: str) -> bool:
        """Tell whether a node set's rows are made of parts, as molecules are of atoms."""
        return any(rows.pool and rows.ends and rows.ends[1] == name for rows in self.sets.values())

    def keeping(self, columns: Collection[tuple[str, str]]) -> Self:
        """Forget all columns but these and the targets, so that a model holds no idle text.

        Times stay too, and inputs that are Booleans or have a notation, as nothing else tells how
        their cells are spelt.
        """
        kept = {*columns, *((target.set, target.name) for target in self.targets)}
        for name, rows in self.sets.items():
            spelt = {k for k, own in rows.columns.items() if own.kind == "boolean" or own.notation}
            kept |= {(name, key) for key in (*spelt & {*rows.encoding.numbers}, rows.time) if key}
        sets = {
            name: rows.model_copy(
                update={"columns": {k: v for k, v in rows.columns.items() if (name, k) in kept}}
            )
            for name, rows in self.sets.items()
        }
        return self.model_copy(update={"sets": sets})
