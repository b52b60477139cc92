"""The labels of the Hamiltonian example are exact, and its network sees more than degrees."""

from collections import Counter
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from examples.hamiltonian import families
from examples.hamiltonian.__main__ import main
from examples.hamiltonian.cycles import hamiltonian_cycle
from examples.hamiltonian.degrees import by_degrees
from examples.hamiltonian.learning import SMALL, sample


def is_tour(graph, order):
    return sorted(order) == sorted(graph) and nx.is_path(graph, [*order, order[0]])


def by_brute_force(graph):
    return len(graph) > 2 and any(is_tour(graph, (0, *p)) for p in permutations([*graph][1:]))


def test_every_graph_of_up_to_seven_vertices_gets_its_true_label():
    counts = Counter()
    for graph in nx.graph_atlas_g():
        cycle = hamiltonian_cycle(graph)
        assert cycle is None or is_tour(graph, cycle)
        assert len(graph) == 7 or bool(cycle) == by_brute_force(graph)
        counts[len(graph)] += bool(cycle)
    assert +counts == {3: 1, 4: 3, 5: 8, 6: 48, 7: 383}  # OEIS A003216


def test_larger_graphs_whose_answer_is_known():
    for graph in nx.petersen_graph(), nx.tutte_graph(), nx.grid_2d_graph(5, 5):
        assert hamiltonian_cycle(graph) is None
    for graph in nx.dodecahedral_graph(), nx.hypercube_graph(5), nx.grid_2d_graph(6, 7):
        assert is_tour(graph, hamiltonian_cycle(graph))


@pytest.mark.parametrize("family", [families.patched, families.hubs, families.geometric])
def test_neither_the_least_degree_nor_the_majority_answers(family):
    graphs, labels = sample([family], [20], 60, np.random.default_rng(0))
    assert [*map(len, graphs)] == [20] * 60
    assert not any(map(nx.number_of_selfloops, graphs))
    assert min(degree for graph in graphs for _, degree in graph.degree) == 2
    assert 0.25 < labels.mean() < 0.75


def test_degrees_are_enough_for_plain_graphs():
    graphs, labels = sample([families.plain], SMALL, 200, np.random.default_rng(0))
    model = by_degrees(linear=True).fit(graphs[:100], labels[:100])
    assert model.score(graphs[100:], labels[100:]) > 0.85 > labels.mean() > 0.15


def test_the_network_beats_degrees_on_patched_graphs():
    right = main(quick=True).loc["patched", 20]
    assert right["network"] > max(right["degrees"], right["majority"]) + 0.05
