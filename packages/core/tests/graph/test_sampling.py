from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from ruleweave import Column, EdgeSet, Graph, NodeSet, Sampler, UserError


def graph_of(nodes, senders, receivers, **more):
    return Graph({"n": NodeSet(range(nodes))}, {"e": EdgeSet("n", "n", senders, receivers, **more)})


def pairs(sample):
    ends = sample.nodes[sample.senders].tolist(), sample.nodes[sample.receivers].tolist()
    return [*zip(*ends, strict=True)]


def test_a_sample_lists_nodes_and_messages_hop_by_hop():
    sampler = Sampler(graph_of(6, [1, 2, 3, 0, 4, 0], [0, 0, 1, 2, 3, 5]))
    sample = sampler.sample([0, 0], [None, None])
    assert sample.nodes.tolist() == [0, 1, 2, 3]
    assert sample.seeds.tolist() == [0, 0]
    assert pairs(sample) == [(1, 0), (2, 0), (3, 1), (0, 2)]
    assert (sample.node_counts, sample.edge_counts) == ((1, 3, 4), (0, 2, 4))
    assert sampler.rows(sample.messages).tolist() == [0, 1, 2, 3]


def test_every_subset_of_neighbours_is_as_likely():
    hubs = 4000
    senders, receivers = hubs + np.tile(np.arange(5), hubs), np.repeat(np.arange(hubs), 5)
    sample = Sampler(graph_of(hubs + 5, senders, receivers)).sample(range(hubs), [3], 0)
    drawn = np.sort(sample.nodes[sample.senders].reshape(hubs, 3) - hubs)
    counts = Counter(map(tuple, drawn.tolist()))
    assert counts.keys() == set(combinations(range(5), 3))
    assert stats.chisquare([*counts.values()]).pvalue > 0.001
    assert np.allclose(sample.repeats, 5 / 3)


@pytest.mark.parametrize("seed", range(5))
def test_each_relation_has_its_own_fanout_and_repeats_add_up_to_the_degree(seed):
    rng = np.random.default_rng(seed)
    weights = Column("number", rng.random(200))
    common = EdgeSet("a", "b", *rng.integers(8, size=(2, 200)), columns={"w": weights}, weight="w")
    rare = EdgeSet("b", "b", *rng.integers(8, size=(2, 6)), reverse=True)
    sampler = Sampler(
        Graph({"a": NodeSet(range(8)), "b": NodeSet(range(8))}, {"c": common, "r": rare})
    )
    sample = sampler.sample(range(8, 16), [2], seed)
    relations, rows = sampler.relations(sample.messages), sampler.rows(sample.messages)
    ends = [
        (common.senders, common.receivers),
        (rare.senders + 8, rare.receivers),
        (rare.receivers + 8, rare.senders),
    ]
    for number, (senders, receivers) in enumerate(ends):
        own, degrees = relations == number, np.bincount(receivers, minlength=8)
        assert np.array_equal(sample.nodes[sample.senders[own]], senders[rows[own]])
        assert np.array_equal(np.bincount(sample.receivers[own], None, 8), np.minimum(degrees, 2))
        assert np.allclose(np.bincount(sample.receivers[own], sample.repeats[own], 8), degrees)
    wanted = np.where(relations == 0, weights.values[rows], 1)
    assert np.allclose(sampler.weights(sample.messages), wanted)


def test_no_message_comes_from_a_later_row():
    graph = graph_of(3, [0, 2], [1, 1])
    graph = graph.update("n", columns={"year": Column("number", [1, 2, 3])}, time="year")
    assert pairs(Sampler(graph).sample([1], [5])) == [(0, 1)]


def test_one_seed_gives_one_sample():
    sampler = Sampler(graph_of(50, *np.random.default_rng(0).integers(50, size=(2, 900))))
    first, again, other = (pairs(sampler.sample([3, 4], [3, 3], seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_a_graph_with_no_edges_gives_its_seeds():
    sample = Sampler(Graph({"n": NodeSet(range(3))})).sample([2], [4, 4])
    assert (sample.nodes.tolist(), sample.edge_counts) == ([2], (0, 0, 0))


@pytest.mark.parametrize(
    ("seeds", "fanout", "message"),
    [
        ([2], [1], "from 0 to 1"),
        ([-1], [1], "from 0 to 1"),
        (["a"], [1], "from 0"),
        ([0], [-1], "None for all"),
    ],
)
def test_bad_arguments_are_refused(seeds, fanout, message):
    with pytest.raises(UserError, match=message):
        Sampler(graph_of(2, [0], [1])).sample(seeds, fanout)
