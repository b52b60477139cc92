"""The saved recipe that turns a set's features and columns into one matrix."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from ruleweave.graph.column import Kind

End = Literal["source", "target"]


class Record(BaseModel):
    """Part of a schema: frozen, and stored as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Scaling(Record):
    """How a block of numbers is brought to one scale.

    With `counts`, each row is brought to unit length, so zeros stay zeros.
    With `standard`, a value becomes (value − center) · scale, and each
    column in `gaps` gets a companion that marks its blank cells.
    With `pixels`, a row is an image of `shape`: height, width and channels. All the pixels of a
    channel share one center and scale, so that a stroke looks the same wherever it lies.
    """

    method: Literal["counts", "standard", "pixels"]
    columns: int
    scale: tuple[float, ...] = ()
    center: tuple[float, ...] = ()
    gaps: tuple[int, ...] = ()
    shape: tuple[int, ...] = ()

    @property
    def width(self) -> int:
        return self.columns + len(self.gaps)

    @property
    def energy(self) -> int:
        """The mean square of a scaled row's length."""
        if self.method == "counts":
            return 1
        return sum(map(bool, self.scale)) * self.columns // len(self.scale)


class Link(Record):
    """Rows share the node at one `end` of `edges`.

    Each recalls the rows of that node's last `depth` moments, which fade over each of `spans`.
    """

    edges: str
    end: End
    spans: tuple[float, ...]
    depth: int


class History(Record):
    """For each link, summaries of the earlier rows' `inputs`. They all share `scaling`.

    `reach` is how far back in time the rows of training could look.
    """

    links: tuple[Link, ...]
    inputs: "Encoding"
    scaling: Scaling
    reach: float


class Encoding(Record):
    """A set's inputs, in the order of their columns in the matrix.

    Attributes:
        matrix: For the set's `features`.
        numbers: The columns of numbers, Booleans and dates, which share `scaling`.
        classes: The classes of each other column that get an indicator each.
        ids: For a node set with no other input, the ids that get an indicator each.
        history: For a dated set with a target, whose rows share nodes.
    """

    matrix: Scaling | None = None
    numbers: dict[str, Kind] = {}
    scaling: Scaling | None = None
    classes: dict[str, tuple[str, ...]] = {}
    ids: tuple[str, ...] = ()
    history: History | None = None

    @property
    def image(self) -> tuple[int, ...]:
        """The height, width and channels of a row that is an image and no more, or else nothing."""
        return self.matrix.shape if self.matrix and self.matrix.width == self.width else ()

    @property
    def gain(self) -> float:
        """What multiplies the whole matrix, so that a row is about 1 long however wide it is."""
        scaled = sum(each.energy for each in self._scalings)
        return float(max(scaled + len(self.classes) + bool(self.ids), 1) ** -0.5)

    @property
    def width(self) -> int:
        scaled = sum(each.width for each in self._scalings)
        return scaled + sum(map(len, self.classes.values())) + len(self.ids)

    @property
    def _scalings(self) -> list[Scaling]:
        given = self.matrix, self.scaling, self.history.scaling if self.history else None
        return [each for each in given if each]
