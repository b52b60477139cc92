"""Settings that follow from the data: how many labels it has, and what its features are like."""

import numpy as np

from ruleweave.experiment.task import Job

STRENGTHS = (0.5, 1.0, 2.0)
"""The strengths of the rules that validation rows choose among, beside zero."""


def strength(job: Job) -> float:
    """Return the strength of the rules where there are no validation rows to choose one."""
    found = []
    for target in job.program.schema.targets:
        labels = job.graph.column(target.set, target.name)
        if labels.blank.all() or target.kind == "number":
            found.append(1.0)
            continue
        fewest = np.unique(labels.values[~labels.blank], return_counts=True)[1].min()
        # Two classes are guarded more loosely, and collapse more easily, so they get less.
        two = target.width == 2
        found.append(0.25 * min(1, fewest / 10) if two else float(np.clip(2 / fewest, 0.25, 1)))
    return float(min(found))


def warmup(job: Job) -> int:
    """Return the epochs over which the rules come in."""
    return min(100 if job.validate else 20, job.options.epochs // 3)


def weight_decay(job: Job) -> float:
    """A fixed prior on the weights counts for less as labels grow."""
    targets = job.program.schema.targets
    labels = sum(int((~job.graph.column(each.set, each.name).blank).sum()) for each in targets)
    return min(2 / max(labels, 1), 0.015 if job.validate else 0.001)


def input_dropout(job: Job, dropout: float) -> float:
    """Words stand in for each other, and so do many numbers; a table's few columns do not."""
    encodings = [rows.encoding for rows in job.program.schema.sets.values() if not rows.ends]
    blocks = [block for each in encodings for block in (each.matrix, each.scaling) if block]
    if any(block.method == "counts" for block in blocks):
        return dropout
    return min(0.2, dropout) if sum(block.columns for block in blocks) >= 50 else 0.0
