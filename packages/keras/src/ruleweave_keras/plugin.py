"""What this package offers to the registry."""

from collections.abc import Iterator

from ruleweave.plugins import Component, hookimpl
from ruleweave_keras.options import CNNOptions, MLPOptions, PredictOptions

RULEWEAVE_API = 1


@hookimpl
def ruleweave_components() -> Iterator[Component]:
    predict = "Predict columns of a table, nodes, edges or whole graphs."
    yield Component("task", "predict", predict, "ruleweave_keras.task", PredictOptions)
    mlp = "Dense layers, which see each row alone."
    yield Component("model", "mlp", mlp, "ruleweave_keras.mlp:mlp", MLPOptions)
    cnn = "Convolutions, for rows that are images."
    yield Component("model", "cnn", cnn, "ruleweave_keras.cnn:CNN", CNNOptions)
