"""The epochs of `ruleweave run`. Like Chemprop here, `plain` has no descriptors or dropout."""

from collections.abc import Callable

from benchmarks.steps.molecule_case import BATCH, DEPTH, Molecules, measure
from ruleweave.experiment.dataset import prepare
from ruleweave.experiment.document import Document
from ruleweave.experiment.experiment import load_experiment
from ruleweave.experiment.training import job_of


def make(case: Molecules) -> Callable[[], float]:
    table, plain = case.table.assign(split="train"), case.way == "plain"
    settings = {
        "data": {"format": "smiles", "path": table, "split": "split", "descriptors": not plain},
        "predict": ["label"],
        "model": {"hidden": case.hidden, "depth": DEPTH, **({"dropout": 0} if plain else {})},
        "train": {"batch_size": BATCH},
    }
    experiment = load_experiment(Document.of(settings))
    experiment.task.component.load()  # As in a run, this sets TensorFlow up before its import.
    job = job_of(experiment, prepare(experiment))
    from ruleweave_keras.fitting import Fitting
    from ruleweave_keras.search import predictor

    trainer = Fitting(job, predictor(job)).trainer
    return lambda: trainer.epoch()["labels"]


measure(make)
