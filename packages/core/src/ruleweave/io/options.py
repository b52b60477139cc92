"""The `data:` block of an experiment: which tables there are, and how to read them."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    PositiveInt,
    TypeAdapter,
    ValidationInfo,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from ruleweave.options import DataPath, Options


def _path(value: str | PathLike[str], info: ValidationInfo) -> Path:
    return TypeAdapter(DataPath).validate_python(value, context=info.context)


# DataFrames and arrays are known by their attributes, because their libraries are slow to import.
def _table(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, str | PathLike):
        return _path(value, info)
    if hasattr(value, "iloc") and hasattr(value, "columns"):
        return value
    raise ValueError("give the path of a CSV, TSV or Parquet file, or a pandas DataFrame")


def _features(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, str | PathLike):
        return _path(value, info)
    if isinstance(value, list | tuple) and all(isinstance(name, str | int) for name in value):
        return tuple(map(str, value))
    if value is None or hasattr(value, "shape"):
        return value
    raise ValueError("give a list of columns, the path of an .npy or .npz file, or an array")


def _saved(value: Any) -> str | tuple[str, ...] | None:
    if isinstance(value, Path):
        return str(value)
    return value if isinstance(value, tuple) else None


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


_Kind = Literal["class", "boolean", "number", "date"]
Words = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Saved = PlainSerializer(_saved, when_used="json")


class Periods(Options):
    """A split by time. Rows before the first period train."""

    val: Annotated[str, BeforeValidator(str)] | None = None
    """The first moment of validation, such as 2024-01-31."""

    test: Annotated[str, BeforeValidator(str)] | None = None
    """The first moment of the test."""


def _split(value: Any) -> str | Periods | None:
    if isinstance(value, Mapping | Periods):
        return Periods.model_validate(value)
    return None if value is None else str(value)


class Trained(NamedTuple):
    """What a column was in training."""

    kind: _Kind
    has_na: bool
    notation: str | None = None


class CellOptions(Options):
    """How the cells of a file become typed columns."""

    missing: Words = ()
    """Further markers of a blank cell."""

    keep_na: Words = ()
    """Columns in which NA is a class, such as North America, and no blank."""

    types: dict[str, _Kind] = Field(default_factory=dict)
    """The kind of a column, where its cells leave a doubt."""

    decimal: Literal[".", ","] | None = None
    """The decimal mark, for numbers such as 1,234 that could be read in two ways."""

    dates: Literal["day-first", "month-first"] | None = None
    """The order of dates such as 01/02/2024 that could be read in two ways."""

    trained: SkipJsonSchema[dict[str, Trained]] = Field(default_factory=dict, exclude=True)
    """How a run read each column, which a few new rows could not show. `predict` sets it."""


class TableOptions(CellOptions):
    """What node tables and edge tables share."""

    path: Annotated[Any, PlainValidator(_table, json_schema_input_type=Path), Saved]
    """A CSV, TSV or Parquet file, compressed or not. From Python, also a pandas DataFrame."""

    columns: Words = ()
    """The names of all the columns, for a text file that has no header."""

    features: Annotated[
        Any, PlainValidator(_features, json_schema_input_type=Path | list[str] | None), Saved
    ] = None
    """A list of columns, or an .npy or .npz file (from Python, also an array) in row order.
    By default, every column but the keys, the split and the targets."""

    shape: tuple[PositiveInt, ...] | None = Field(default=None, min_length=2, max_length=3)
    """Where each flat row of a `features` file is an image: its height, width and any channels."""

    split: Annotated[Any, PlainValidator(_split, json_schema_input_type=str | Periods | None)] = (
        None
    )
    """A column of train, val and test, in which another value leaves a row's labels unused.
    Or, with `time`, where the periods start: `{val: DATE, test: DATE}`."""

    time: str | None = None
    """The column of dates or numbers that orders the rows. No message flows to an earlier row."""

    train_only: Words = ()
    """Columns known only afterwards: never features, and blank outside training rows."""

    @model_validator(mode="before")
    @classmethod
    def _bare_path(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping | cls) else {"path": value}

    @model_validator(mode="after")
    def _periods_need_times(self) -> Self:
        if isinstance(self.split, Periods) and not self.time:
            raise ValueError("a split by periods needs `time:`, the column that dates each row")
        return self

    @model_validator(mode="after")
    def _shapes_need_files(self) -> Self:
        if self.shape and (self.features is None or isinstance(self.features, tuple)):
            raise ValueError("`shape` needs the pixels in an .npy or .npz file, under `features:`")
        return self


class NodeTable(TableOptions):
    """A table with one row for each node."""

    id: str | None = None
    """The column that names each node. Without it, rows count from 0."""


class EdgeTable(TableOptions):
    """A table with one row for each edge."""

    model_config = ConfigDict(validate_by_name=True)

    id: str | None = None
    """The column that names each edge in predictions. Without it, rows count from 0."""

    source: str = "source"
    """The column with the id of the node that each edge leaves."""

    target: str = "target"
    """The column with the id of the node that each edge reaches."""

    from_: str | None = Field(default=None, alias="from")
    """The node set of the sources. Needed only with several node sets."""

    to: str | None = None
    """The node set of the targets. Needed only with several node sets."""

    symmetric: bool = False
    """Whether to add the reverse of each edge, unless it is already listed."""

    messages: bool = True
    """Whether a model passes messages along these edges. If not, they serve rules alone."""

    reverse: bool | None = None
    """Whether messages also flow backwards. By default they do between two different node sets."""

    weight: str | None = None
    """A column of numbers that multiply each edge's messages."""

    pool: bool = False
    """Whether each edge leads from a part to its whole, as from an atom to its molecule.
    A target on the wholes is then predicted from their parts."""


class TablesOptions(Options):
    """A graph as one table for each node set and each edge set."""

    nodes: dict[str, NodeTable] = Field(min_length=1)
    """The table of each node set, by the name that rules use."""

    edges: dict[str, EdgeTable] = Field(default_factory=dict)
    """The table of each edge set, by the name that rules use."""

    missing: Words = ()
    """Further markers of a blank cell in every table."""
