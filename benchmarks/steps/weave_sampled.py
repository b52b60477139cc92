"""An epoch of `ruleweave run` on samples: 1,024 labels a step, and 10 neighbours for two hops."""

from collections.abc import Callable
from dataclasses import replace

from benchmarks.steps.case import Case, measure
from benchmarks.steps.weave import job


def make(case: Case) -> Callable[[], float]:
    work = job(case)
    from ruleweave_keras.sampled.fitting import fitting_for
    from ruleweave_keras.search import predictor

    work = replace(work, options=work.options.filled(fanout=10))
    trainer = fitting_for(work, predictor(work)).trainer
    return lambda: trainer.epoch()["labels"]


measure(make)
