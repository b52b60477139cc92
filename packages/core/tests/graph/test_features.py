import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import ruleweave as rw
from ruleweave.graph.features import encode, fit_encodings


def table(**columns):
    return rw.read({"nodes": {"row": pd.DataFrame(columns)}})


def encoded(graph, new=None, predict=()):
    schema = fit_encodings(rw.Schema.of(graph, predict), graph)
    saved = rw.Schema.model_validate_json(schema.model_dump_json())
    matrix = encode(new or graph, saved).nodes["row"].features
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def test_numbers_are_standardised_and_blanks_are_marked():
    graph = table(a=[1000, 3000, None], b=[5, 5, 5], y=["p", "q", "p"])
    np.testing.assert_allclose(encoded(graph, predict=["y"]), [[-1, 0, 0], [1, 0, 0], [0, 0, 1]])


def test_new_rows_get_the_first_scale_and_an_unseen_class_gets_zeros():
    graph = table(a=[1, 3, 1, 3], c=["x", "y", "y", "x"], name=["i", "j", "k", "l"])
    found = encoded(graph, table(C=["Y", "z"], a=[4, 2]))
    np.testing.assert_allclose(found * 2**0.5, [[2, 0, 1], [0, 0, 0]], atol=1e-6)


@pytest.mark.parametrize("form", ["sparse", "dense", "columns"])
def test_word_counts_get_rows_of_unit_length_however_they_are_stored(form):
    counts, expected = np.zeros((3, 100)), np.zeros((3, 100))
    counts[0, :2], counts[1, 5] = (3, 4), 9
    expected[0, :2], expected[1, 5] = (0.6, 0.8), 1
    if form == "columns":
        graph = table(**{f"w{n:03}": counts[:, n] for n in range(100)})
    else:
        features = sparse.csr_array(counts) if form == "sparse" else counts
        graph = rw.Graph({"row": rw.NodeSet(range(3), features=features)})
    np.testing.assert_allclose(encoded(graph), expected, atol=1e-7)


def test_the_order_of_columns_does_not_matter():
    columns = {"a": [1, 2, 4], "b": [9, 3, 3]}
    np.testing.assert_array_equal(
        encoded(table(**columns)), encoded(table(b=columns["b"], a=columns["a"]))
    )


def test_nodes_with_no_features_are_known_by_their_ids():
    def linked(ids):
        return rw.Graph({"row": rw.NodeSet(ids)}, {"e": rw.EdgeSet("row", "row", [0], [1])})

    assert encoded(linked(["a", "b"]), linked(["b", "c", "a"])).tolist() == [[0, 1], [0, 0], [1, 0]]


def test_a_features_file_of_another_width_is_refused():
    def graph(width):
        return rw.Graph({"row": rw.NodeSet(range(2), features=np.ones((2, width)))})

    with pytest.raises(rw.UserError, match=r"3 columns for 'row', and the data has one of 4"):
        encoded(graph(3), graph(4))


def test_all_pixels_of_a_channel_share_one_scale_though_most_are_zero():
    images = np.zeros((4, 5, 10, 2), np.float32)
    images[:, 0, :5, 0], images[..., 1] = 7, 3
    graph = rw.Graph({"row": rw.NodeSet(range(4), features=images)})
    # A tenth of the first channel is lit, so its pixels stand at 3 and −1/3 standard deviations.
    expected = np.where(images == 7, 3, -1 / 3) * [1, 0] / 50**0.5
    np.testing.assert_allclose(encoded(graph), expected.reshape(4, 100), atol=1e-6)
    moved = graph.update("row", features=np.roll(images, 2, axis=1))
    wanted = np.roll(expected, 2, axis=1).reshape(4, 100)
    np.testing.assert_allclose(encoded(graph, moved), wanted, atol=1e-6)
