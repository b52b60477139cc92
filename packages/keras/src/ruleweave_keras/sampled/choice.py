"""Whether a job is sampled, with what fan-out, and what is said if it cannot be."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

from ruleweave import UserError
from ruleweave.experiment.task import Job
from ruleweave_keras import defaults
from ruleweave_keras.collection import is_collection
from ruleweave_keras.predictor import Predictor, excess
from ruleweave_keras.sampled.blocks import Blocks, Stage
from ruleweave_keras.sampled.probing import MOST_HOPS, stages_of

_WIDEST, _MOST_LEAVES = 10, 128


def is_sampled(job: Job) -> bool:
    """Collections, images and unlabelled tables have batches of their own."""
    asked = job.options.fanout is not None
    if asked and is_collection(job.graph):
        raise UserError(
            "train.fanout: a whole is predicted from all its parts, so a collection is not "
            "sampled. Remove `fanout`: it trains in batches of `batch_size` small graphs."
        )
    return asked or (bool(excess(job.evaluated, job.limits)) and not defaults.by_rows(job))


def plan(job: Job, model: Predictor, example: Mapping[str, Any]) -> tuple[list[Stage], list[int]]:
    """Return the model's stages and the fan-out of each hop, or refuse before any training."""
    cause = excess(job.evaluated, job.limits)
    remedy = f"train it whole by raising a limit: {cause}" if cause else "remove `train.fanout`"
    if job.regularizer and not job.regularizer.component.load().can_be_sampled():
        raise UserError(
            f"the regularizer {job.regularizer.name!r} grounds a whole graph, and cannot be "
            f"sampled until its author writes `portions`. Choose another, or {remedy}."
        )
    if not (stages := stages_of(model.network, example)):
        raise UserError(
            f"the model {job.model.name!r} cannot be sampled: a layer's output for a node depends "
            f"on more than the messages within {MOST_HOPS} hops. Choose another, or {remedy}."
        )
    fanout = fanout_of(job.options.fanout, sum(stage.hops for stage in stages))
    most = Blocks.of(job.graph, model.schema).sampler.counts.max(initial=0)
    if any(stage.biased for stage in stages) and min(fanout) < most:
        raise UserError(
            f"the model {job.model.name!r} cannot be sampled: a layer adds up messages without "
            "their `weights`, so a few cannot stand for all. Its author can use `collect` or "
            f"`propagate`. Otherwise draw them all with `train.fanout: {most}`, or {remedy}."
        )
    return stages, fanout


def fanout_of(given: int | Sequence[int] | None, hops: int) -> list[int]:
    """By default, deeper models draw fewer, so that a row has about as many leaves."""
    if given is not None:
        listed = [given] if isinstance(given, int) else [*given]
        return [*listed, *listed[-1:] * hops][:hops]
    found = [1] * hops
    for hop in [*range(hops)] * (_WIDEST - 1):
        if prod(found) // found[hop] * (found[hop] + 1) > _MOST_LEAVES:
            break
        found[hop] += 1
    return found
