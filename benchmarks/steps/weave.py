"""ruleweave. The way `run` is the step of `ruleweave run`, `fit` that of Keras's `fit` with
its defaults on a repeated batch, and `fit+xla` the same with `jit_compile=True`. Under
`fit+epochs` each step is an epoch of its own.
"""

from collections.abc import Callable

import numpy as np

import ruleweave as rw
from benchmarks.steps.case import DROPOUT, LEARNING_RATE, Case, measure
from ruleweave.experiment.dataset import prepare
from ruleweave.experiment.document import Document
from ruleweave.experiment.experiment import load_experiment
from ruleweave.experiment.task import Job
from ruleweave.experiment.training import job_of


def job(case: Case) -> Job:
    known = np.isin(np.arange(len(case.labels)), case.rows)
    arrays = {"y": case.labels, "train_mask": known, "batch": case.batch}
    graph = rw.convert.from_arrays(case.features, case.edges, **arrays)
    model = {"name": case.layer, "hidden": case.hidden, "layers": 2, "head": False}
    model |= {"activation": "relu", "dropout": DROPOUT, "input_dropout": 0}
    if case.layer in ("gat", "gatv2", "transformer"):
        model["attention_dropout"] = 0
    settings = {"data": graph, "predict": ["label"], "model": model}
    experiment = load_experiment(Document.of(settings))
    experiment.task.component.load()  # As in a run, this sets TensorFlow up before its import.
    return job_of(experiment, prepare(experiment))


def make(case: Case) -> Callable[[], float]:
    work = job(case)
    import keras

    import ruleweave_keras as rk
    from ruleweave_keras.fitting import Fitting
    from ruleweave_keras.search import predictor

    if case.way == "run":
        trainer = Fitting(work, predictor(work)).trainer
        return lambda: trainer.epoch()["labels"]

    arrays = {"features": rk.node_features(work.graph), "graph": rk.graph_tensors(work.graph)}
    inputs = rk.symbolic({**arrays, "rows": case.rows})
    logits = predictor(work).network(inputs["features"], inputs["graph"])
    model = keras.Model(inputs, keras.ops.take(logits, inputs["rows"], axis=0))
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(
        keras.optimizers.Adam(LEARNING_RATE), loss, jit_compile="xla" in case.way or "auto"
    )
    data = rk.as_dataset({**arrays, "rows": case.rows}, case.labels[case.rows])
    repeats = int(np.clip(5e6 // case.edges.shape[1], 4, 100))
    counts = iter([1])

    def fit() -> float:
        count = next(counts, repeats)
        batches, epochs = (data, count) if "epochs" in case.way else (data.repeat(count), 1)
        return model.fit(batches, epochs=epochs, verbose=0).history["loss"][-1]

    fit.repeats = repeats
    return fit


if __name__ == "__main__":
    measure(make)
