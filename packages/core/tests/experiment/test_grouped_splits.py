import numpy as np
import pytest

import ruleweave as rw
from ruleweave.graph.splits import Fold, split_rows


def split(groups, labels, seed=0, fold=None):
    graph = rw.Graph({"row": rw.NodeSet(range(len(groups)), groups=np.asarray(groups))})
    return split_rows(graph, "row", [rw.as_column(labels)], seed, fold)


@pytest.mark.parametrize("seed", range(5))
def test_groups_stay_whole_and_each_class_is_shared_60_20_20(seed):
    random = np.random.default_rng(seed)
    groups = np.append(np.zeros(300, int), random.integers(1, 500, 700))
    rare = random.random(1000) < 0.1
    found = split(groups, rare, seed)
    assert all(len(set(found[groups == each])) == 1 for each in set(groups))
    assert found[0] == rw.Split.TRAIN
    for rows in (rare, ~rare):
        shares = np.bincount(found[rows])[1:] / rows.sum()
        np.testing.assert_allclose(shares, [0.6, 0.2, 0.2], atol=0.03)
    assert (found != split(groups, rare, seed + 1)).any()


def test_each_group_is_tested_in_one_fold():
    groups, labels = np.arange(40) // 4, np.arange(40) / 7
    tested = np.array([split(groups, labels, 0, Fold(n, 5)) == rw.Split.TEST for n in range(5)])
    assert (tested.sum(axis=0) == 1).all()
    assert (tested.reshape(5, 10, 4).sum(axis=2) % 4 == 0).all()
    assert (tested.sum(axis=1) == 8).all()


def test_more_folds_than_groups_are_refused():
    with pytest.raises(rw.UserError, match="only 2 groups"):
        split([0, 0, 1, 1], [0.5, 1.5, 2.5, 3.5], fold=Fold(0, 3))


def test_with_no_label_every_row_trains():
    assert split([0, 0, 1], [np.nan] * 3).tolist() == [rw.Split.TRAIN] * 3


@pytest.mark.parametrize("seed", range(5))
def test_training_has_a_row_of_each_class_however_rare(seed):
    labels = np.array([*"a" * 20, *"bcdeffgg"])
    assert set(labels[split(range(28), labels, seed) == rw.Split.TRAIN]) == set(labels)
