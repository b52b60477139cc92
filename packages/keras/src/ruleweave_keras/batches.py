"""Cutting a job's graph into the batches of one epoch."""

from ruleweave import Graph
from ruleweave.experiment.task import Job
from ruleweave.graph.transforms import unbatch
from ruleweave.logic.locality import is_local


def batches(job: Job) -> list[Graph]:
    """Deal out the small graphs of a collection, unless a rule reaches from one to another."""
    collection = any(edges.pool for edges in job.graph.edges.values())
    local = all(is_local(rule, job.program) for rule in job.program.rules if rule.learned)
    if not (collection and local and job.options.batch_size):
        return [job.graph]
    return unbatch(job.graph, job.options.batch_size, job.options.seed)
