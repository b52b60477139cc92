"""How rules fare on edges that training never saw, such as pairs of images kept for a test."""

from collections.abc import Iterator

import numpy as np

from ruleweave.experiment.dataset import Dataset
from ruleweave.graph.graph import Split
from ruleweave.graph.hiding import withheld
from ruleweave.graph.predictions import Predictions, with_predictions
from ruleweave.graph.transforms import subgraph
from ruleweave.limits import Limits
from ruleweave.logic.auditing import RuleAudit, audit


def held_out_audits(
    dataset: Dataset, predictions: Predictions, limits: Limits
) -> Iterator[tuple[str, RuleAudit]]:
    """Yield `val` or `test`, and the audit there of each rule that rests on such edges."""
    if not (names := withheld(dataset.graph, dataset.schema)):
        return
    graph = with_predictions(dataset.graph, dataset.schema, predictions)

    def on(*splits: Split) -> dict[str, RuleAudit]:
        keep = {name: np.isin(np.asarray(graph.edges[name].split), splits) for name in names}
        return audit(dataset.program, subgraph(graph, keep), limits, sample=True)

    bare = on()
    for split in (Split.VAL, Split.TEST):
        for name, found in on(split).items():
            if found.rule.learned and found.groundings and not bare[name].groundings:
                yield split.name.lower(), found
