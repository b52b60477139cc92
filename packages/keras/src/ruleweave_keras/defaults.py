"""Settings that follow from the data: how many labels it has, and what its features are like."""

from dataclasses import replace

import numpy as np

from ruleweave.experiment.task import Job
from ruleweave_keras.options import EPOCHS, TrainOptions

STRENGTHS = (0.5, 1.0, 2.0)
"""The strengths of the rules that validation rows choose among, beside zero."""
SAMPLED_ROWS, _SAMPLED_STEPS, _FEWEST_SAMPLED_EPOCHS = 1024, 1000, 3
_STEPS, _FEWEST_EPOCHS, _SMALL_TABLE = 2000, 10, 1000


def unlabelled(job: Job) -> bool:
    """Tell whether rules are all that there is to learn from."""
    return all(job.graph.column(t.set, t.name).blank.all() for t in job.program.schema.targets)


def needs_rules(job: Job) -> bool:
    """Tell whether some target has no label, so that no model can be trained without rules."""
    return any(job.graph.column(t.set, t.name).blank.all() for t in job.program.schema.targets)


def has_images(job: Job) -> bool:
    return any(rows.encoding.image for rows in job.program.schema.sets.values())


def by_rows(job: Job) -> bool:
    """Tell whether to train in batches of rows, which needs a model that sees each row alone."""
    alone = getattr(job.model.options, "sees_rows_alone", False)
    if not (alone and job.options.batch_size) or any(e.pool for e in job.graph.edges.values()):
        return False
    large = sum(map(len, job.graph.nodes.values())) > _SMALL_TABLE
    return has_images(job) or (large and unlabelled(job))


def training(job: Job, batches: int) -> TrainOptions:
    """Return the job's `train:` block, with what follows from the model and the data filled in."""
    options: TrainOptions = job.options
    if own := getattr(job.model.options, "training", None):
        options = options.filled(**own(batches))
    if by_rows(job):
        epochs = int(np.clip(-(-_STEPS // batches), _FEWEST_EPOCHS, EPOCHS))
        # Small batches are noisy, so the last steps must be short.
        options = options.filled(epochs=epochs, learning_rate=0.004, schedule="cosine")
    options = options.filled(learning_rate=getattr(job.model.options, "learning_rate", None))
    return options.filled(weight_decay=0.0 if has_images(job) else weight_decay(job))


def sampled_rows(job: Job) -> int | None:
    """Return the labelled rows in one step of a sampled graph, or `None` for all."""
    given = "batch_size" in job.options.model_fields_set
    return job.options.batch_size if given else SAMPLED_ROWS


def sampled_training(job: Job, steps: int) -> TrainOptions:
    """Return the same for a sampled graph, whose epoch has `steps`."""
    epochs = int(np.clip(-(-_SAMPLED_STEPS // steps), _FEWEST_SAMPLED_EPOCHS, EPOCHS))
    options = job.options.filled(epochs=epochs, schedule="cosine" if steps > 1 else None)
    return training(replace(job, options=options), steps)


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


def warmup(job: Job, epochs: int, steps: int) -> int:
    """Return the steps over which the rules come in, so that labels have the first word."""
    if by_rows(job) and unlabelled(job):
        return 0
    return min((100 if job.validate else 20) * steps, epochs * steps // 3)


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
