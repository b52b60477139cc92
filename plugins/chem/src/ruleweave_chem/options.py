"""The settings of the reader and the model. This module imports neither RDKit nor Keras."""

from typing import Any, ClassVar, Literal

from pydantic import Field, PositiveInt

from ruleweave import NodeTable, Options


class SmilesOptions(NodeTable):
    """A table with one row for each molecule."""

    default_model: ClassVar[str] = "dmpnn"

    smiles: str | None = None
    """The column of SMILES. By default, the one that has `smiles` in its name."""
    substructures: dict[str, str] = Field(default_factory=dict)
    """SMARTS patterns by name. Each is a Boolean column, true where the molecule has a match."""
    descriptors: bool = True
    """Whether the model also reads RDKit's descriptors of the whole molecule."""
    longest: PositiveInt = 1000
    """The most characters of one SMILES. A longer one is reported, and gets no prediction."""


class DMPNNOptions(Options):
    """Directed message passing."""

    hidden: int = Field(default=128, ge=1, le=2**16)
    """The width of the states of bonds and atoms."""
    depth: int = Field(default=3, ge=1, le=1000)
    """How many bonds away an atom sees."""
    dropout: float = Field(default=0.2, ge=0, lt=1)
    """The share of hidden units dropped in training."""
    readout: Literal["sum", "mean", "max", "attention"] = "sum"
    """How the states of a molecule's atoms are combined."""

    @staticmethod
    def training(batches: int) -> dict[str, Any]:
        """Return the defaults of `train:`. A small table needs more epochs to make 500 steps."""
        epochs = max(25, -(-500 // batches))
        return {"epochs": epochs, "learning_rate": 0.003, "schedule": "cosine", "weight_decay": 0.0}
