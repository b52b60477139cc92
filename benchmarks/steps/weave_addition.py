"""ruleweave, on digit addition: an epoch of `ruleweave run`. `+shifts` keeps its augmentation."""

from collections.abc import Callable

from benchmarks import addition
from benchmarks.steps.case import Case, measure
from ruleweave.experiment.dataset import prepare
from ruleweave.experiment.document import Document
from ruleweave.experiment.experiment import load_experiment
from ruleweave.experiment.training import job_of


def make(case: Case) -> Callable[[], float]:
    settings = addition.experiment(addition.Images(case.features, case.labels), 1, 0)
    settings["model"] = {"name": "cnn", "filters": case.hidden // 8, "hidden": case.hidden}
    if "shifts" not in case.way:
        settings["model"]["shift"] = 0
    experiment = load_experiment(Document.of(settings))
    experiment.task.component.load()  # As in a run, this sets TensorFlow up before its import.
    job = job_of(experiment, prepare(experiment))
    from ruleweave_keras.fitting import Fitting
    from ruleweave_keras.search import predictor
    from ruleweave_ltn import LogicRegularizer

    fitting = Fitting(job, predictor(job))
    rules = LogicRegularizer(job.rules, job.program.schema, strength=1.0, warmup=0)
    fitting.use(rules, {rule.name: 1.0 for rule in job.program.rules})
    assert len(fitting.batches) == 100, "the peer takes 30 pairs to a step"
    return lambda: sum(v for k, v in fitting.trainer.epoch().items() if k.startswith("rules"))


measure(make)
