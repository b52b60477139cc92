"""The `predict` task, as core sees it. Importing this module does not import Keras."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ruleweave import Schema, UserError
from ruleweave.experiment.exporting import Signature
from ruleweave.experiment.task import Fit, Job, Model
from ruleweave.plugins import Component
from ruleweave.workers import Team
from ruleweave.workers.cluster import Cluster
from ruleweave_keras.chatter import silence_tensorflow

silence_tensorflow()
os.environ.setdefault("KERAS_BACKEND", "tensorflow")


def fit(job: Job) -> Fit:
    """Train without the rules and with them, and keep what is best."""
    require_tensorflow()
    from ruleweave_keras.learner import learn
    from ruleweave_keras.search import search

    return learn(job) if job.model.component.kind == "learner" else search(job)


def join(cluster: Cluster) -> Team:
    """Open the channel over which the trainer shares its steps, whatever the task."""
    require_tensorflow()
    from ruleweave_keras import channel

    return channel.join(cluster)


def require_tensorflow(work: str = "training") -> None:
    import keras

    if (backend := keras.config.backend()) != "tensorflow":
        raise UserError(f"{work} needs KERAS_BACKEND=tensorflow, but Keras is on {backend}.")


def load(path: Path, components: Sequence[Component]) -> Model:
    """Restore a model. No class but Keras's, ours and those of `components` is resolved."""
    from ruleweave_keras.loading import load_model
    from ruleweave_keras.network import Network
    from ruleweave_keras.predictor import Predictor

    model: Model = load_model(path, [Network, Predictor, *(each.load() for each in components)])
    if not hasattr(model, "predict_graph"):
        raise UserError(f"{path}: the model does not load. It is not the model of a run.")
    return model


def export(
    model: Model, schema: Schema, missing: Mapping[str, Sequence[str]], into: Path
) -> Sequence[Signature]:
    """Write a model with its preprocessing as a SavedModel."""
    require_tensorflow("export")
    from ruleweave_keras.exporting import predicting

    return predicting.export(model, schema, missing, into)
