import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ruleweave as rw
from ruleweave.graph.hiding import for_training
from ruleweave.graph.splits import random_split


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["yes", "no", None], "boolean"),
        ([0, 1, 1], "boolean"),
        (["cat", "dog"], "class"),
        ([0, 1, 2, 3], "class"),
        ([5, 10, 5, 10, 20, 20], "class"),
        ([120, 250, 990], "number"),
        ([0, 1, 2.5], "number"),
    ],
)
def test_a_targets_kind_follows_its_cells(cells, kind):
    graph = rw.read({"nodes": {"row": pd.DataFrame({"x": range(len(cells)), "y": cells})}})
    assert rw.Schema.of(graph, ["y"]).targets[0].kind == kind


def test_a_numbers_scale_comes_from_training_rows_alone():
    table = pd.DataFrame({"y": [1.5, 3.5, 900], "split": ["train", "train", "test"]})
    graph = rw.read({"nodes": {"row": {"path": table, "split": "split"}}})
    (target,) = rw.Schema.of(graph, ["y"]).targets
    assert (target.center, target.spread) == (2.5, 1)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.sampled_from(["a", "b", "c", None]), min_size=1, max_size=80), st.integers(0, 9))
def test_a_random_split_deals_each_class_in_proportion(cells, seed):
    split = random_split([rw.as_column(cells)], seed)
    for label in set(cells) - {None}:
        own = split[np.array(cells) == label]
        assert (own == rw.Split.TRAIN).any()
        for part, share in ((rw.Split.TRAIN, 0.6), (rw.Split.VAL, 0.2), (rw.Split.TEST, 0.2)):
            assert abs((own == part).sum() - share * len(own)) < 1


def test_the_rare_class_of_a_second_target_is_dealt_evenly_too():
    common, rare = rw.as_column(["a", "b"] * 250), rw.as_column([1] * 10 + [0] * 490)
    assert np.bincount(random_split([common, rare], 0)[:10]).tolist() == [0, 6, 2, 2]


def test_an_edges_late_column_is_blank_unless_both_ends_train():
    nodes = rw.NodeSet("abc", split=np.array([rw.Split.TRAIN, rw.Split.TRAIN, rw.Split.TEST]))
    late = {"columns": {"total": rw.as_column([5, 6])}, "train_only": ("total",)}
    graph = rw.Graph({"n": nodes}, {"e": rw.EdgeSet("n", "n", [0, 1], [1, 2], **late)})
    hidden = for_training(graph, rw.Schema.of(graph))
    assert hidden.column("e", "total").spelled().tolist() == ["5", ""]
