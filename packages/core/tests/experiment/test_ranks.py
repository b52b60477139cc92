import numpy as np

from ruleweave.experiment.listing import _ranks
from ruleweave.graph.schema import Target


def test_a_crowd_of_near_scores_is_not_one_tie():
    target = Target(set="graph", name="y", kind="number", center=0, spread=1)
    # Near 1, scores within 4 millionths tie. These are 1.5 millionths apart.
    scores = 1 - 1.5e-6 * np.arange(9)[:, None]
    assert _ranks(target, {target.key: scores}).tolist() == [1, 1, 1, 4, 4, 4, 7, 7, 7]
