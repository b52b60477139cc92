"""The model that a run saves: a machine, and the layout of the table that it reads."""

from collections.abc import Mapping
from typing import Any, Self
from weakref import WeakKeyDictionary

import keras
import numpy as np

from ruleweave import Column, Graph
from ruleweave.graph.predictions import Predictions
from ruleweave_keras import Tensor
from ruleweave_rbm.extraction import Extraction
from ruleweave_rbm.learning.conditionals import conditional, fill
from ruleweave_rbm.learning.layout import Layout
from ruleweave_rbm.learning.rbm import RBM, Array
from ruleweave_rbm.learning.reading import read_rules

_STATES: WeakKeyDictionary[Graph, tuple[Layout, Array]] = WeakKeyDictionary()
"""Validation predicts on one graph after every epoch."""


@keras.saving.register_keras_serializable("ruleweave")
class TableRBM(keras.Model):
    """An `RBM` over the units of a `Layout`, with so many `hidden` units."""

    def __init__(self, layout: Layout, hidden: int, seed: int = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.layout, self.rbm = layout, RBM(layout.columns.sizes.tolist(), hidden, seed)
        self.built = True

    def call(self, states: Tensor) -> Tensor:
        return self.rbm(states)

    def predict_graph(self, graph: Graph) -> Predictions:
        """Return P(each target | all the columns that are not targets), for every row."""
        layout = self.layout
        if graph not in _STATES or _STATES[graph][0] is not layout:
            _STATES[graph] = layout, layout.states(graph, labelled=False)
        chances = conditional(self.rbm, _STATES[graph][1], layout.targets)
        return {
            target.key: field.prediction(chances[:, layout.units(place)]).astype(np.float32)
            for place, (target, field) in enumerate(
                zip(layout.data.targets, layout.fields, strict=False)
            )
        }

    def predict_tensors(self, tables: Mapping[str, Any]) -> dict[str, Tensor]:
        """Do as `predict_graph` for the inputs of an export."""
        from ruleweave_rbm.learning.serving import predict  # It imports TensorFlow.

        return predict(self.rbm, self.layout, tables[self.layout.table])

    def fill(self, graph: Graph) -> dict[str, Column]:
        """Return a guess for each blank cell: the likeliest class, or the expected number.

        The other cells of the result are blank.
        """
        states, guesses = fill(self.rbm, self.layout.states(graph)), {}
        for place, field in enumerate(self.layout.fields):
            if not field.computed:
                found = field.prediction(states[:, self.layout.units(place)])
                guess = found[:, 0] if field.means else found.argmax(axis=1)
                blank = graph.column(self.layout.table, field.name).blank
                guesses[field.name] = Column(field.kind, guess, field.labels).only(blank)
        return guesses

    def rules(self, graph: Graph | None = None) -> Extraction:
        """Read the hidden units back as rules. Given a graph, also measure them on its rows."""
        return read_rules(self.rbm, self.layout, graph)

    def get_config(self) -> dict[str, Any]:
        own = {"hidden": self.rbm.hidden, "seed": self.rbm.seed}
        return {**super().get_config(), "layout": self.layout.model_dump_json(), **own}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**{**config, "layout": Layout.model_validate_json(config["layout"])})
