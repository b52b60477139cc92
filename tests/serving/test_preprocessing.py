"""What an export does to raw columns in TensorFlow is what ruleweave does in NumPy."""

import keras
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf

import ruleweave as rw
import ruleweave_keras as rk
from ruleweave.experiment.exporting import Port
from ruleweave.graph.features import encode, fit_encodings
from ruleweave.names import label_key
from ruleweave_keras.exporting.cells import Table
from ruleweave_keras.exporting.dates import days_since_1970
from ruleweave_keras.exporting.feed import Feed, identifier
from ruleweave_keras.exporting.lookup import find_labels
from ruleweave_keras.exporting.predicting import inputs_of

WORDS = ["Café", "CAFE\u0301 ", "cafe", "Straße", "STRASSE", "new  roof", "New\u00a0Roof", "３"]
WORDS += ["3.0", "3.50", "3.5", "03", "-0", "0.0", "ﬁn", "Fin", "한글", "İ", "x\0", "Ω", "ω", "10"]


def shops(random, size):
    """Return data that has every kind of set, column and role. The seed picks the roles."""

    def cells(*choices, rows=size):
        return random.choice(np.array(choices, object), rows)

    def links(senders, receivers, rows, **settings):
        frame = pd.DataFrame(random.integers(0, [senders, receivers], (rows, 2)))
        frame = frame.set_axis(["source", "target"], axis=1).assign(
            w=random.normal(size=rows), kind=cells("a", "b", rows=rows), y=random.random(rows)
        )
        return {"path": frame.assign(when=np.datetime64("2024-03-01")), **settings}

    shop = {
        "Net income": cells(1.5, 7.0, -1.0, 1e30, np.nan).astype(float),
        "open": cells("yes", "No", "TRUE", ""),
        "late": cells(0, 1).astype(int),
        "class": cells(*WORDS[:7], "?", "N/A", "NA", None),
        "since": cells("2020-02-29", "1999-12-31T23:59:30+02:00", ""),
        "when": np.datetime64("2024-02-28") + random.integers(0, 5, size),
    }
    towns, rows = size // 3 + 1, 2 * size
    words = random.poisson(0.1, (towns, 60))
    return {
        "missing": ["-1", "?", "1e30"],
        "nodes": {
            "shop": {"path": pd.DataFrame(shop), "time": "when"},
            "town": {"path": pd.DataFrame({"y": random.random(towns)}), "features": words},
        },
        "edges": {
            "near": links(size, size, rows, to="shop", from_="shop", symmetric=True, weight="w"),
            "owns": links(towns, size, rows, to="shop", from_="town", time="when"),
            "in": links(size, towns, size, to="town", from_="shop", pool=True),
            "rival": links(size, size, size, to="shop", from_="shop", messages=False),
        },
    }


def anonymous(random, size):
    """Return nodes that are known by their ids alone."""
    ids = pd.DataFrame({"name": random.permutation(40)[:size], "y": random.random(size)})
    loops = pd.DataFrame({"source": ids["name"], "target": ids["name"]})
    return {"nodes": {"n": {"path": ids, "id": "name"}}, "edges": {"e": {"path": loops}}}


def measured(random, size):
    """Return a dense features file, and images in colour."""
    shapes = {"a": (size, 3), "b": (size, 2, 3, 3)}
    frame = pd.DataFrame({"y": random.random(size)})
    nodes = {n: {"path": frame, "features": random.normal(5, 2, s)} for n, s in shapes.items()}
    return {"nodes": nodes}


def wide(random, size):
    """Return many columns of numbers, and others whose names fall among theirs."""
    frame = pd.DataFrame(random.normal(size=(size, 40)) + np.arange(40)).add_prefix("x")
    frame = frame.assign(x15=random.integers(0, 2, size), x25=random.choice(["yes", "no"], size))
    return {"nodes": {"row": {"path": frame.assign(x3=frame["x3"].where(frame["x0"] > 0))}}}


@pytest.fixture(scope="module")
def served(raw):
    """Return a function that runs an export's preprocessing on a `data:` block."""

    def inputs(data, schema, sparse=False, **changed):
        class Given(Feed):
            def take(self, name, dtype, holds, shape=(None,), **about):
                port = Port(name=name, dtype=dtype, shape=(), holds=holds, **about)
                return tf.constant(changed.get(name, raw(port, data)), dtype)

        missing = data.get("missing", ())
        read = filter(schema.reads, schema.sets)
        return inputs_of({n: Table(Given(), schema, n, missing, sparse) for n in read}, schema)

    return inputs


def fitted(make, predict):
    graph = rw.read(make(np.random.default_rng(0), 30))
    return fit_encodings(rw.Schema.of(graph, predict), graph).keeping([])


@pytest.mark.parametrize(
    ("make", "predict"),
    [
        (shops, ["town.y", "near.y"]),
        (shops, ["late", "owns.y"]),
        (anonymous, ["y"]),
        (measured, ["a.y", "b.y"]),
        (wide, ["x39"]),
    ],
)
def test_both_give_a_model_the_same_inputs(make, predict, served):
    schema = fitted(make, predict)
    for seed, size in enumerate([1, 2, 7, 25]):
        data = make(np.random.default_rng(seed), size)
        graph = encode(rw.read(data), schema)
        if make is anonymous:
            data["edges"]["e"]["path"] = pd.DataFrame(
                {"source": range(size), "target": range(size)}
            )
        wanted, found = rk.Predictor(None, schema).inputs_of(graph), served(data, schema, seed % 2)
        np.testing.assert_allclose(*(rk.dense(e["features"]) for e in (found, wanted)), atol=1e-6)
        assert {*found["graph"], "negative"} == {*wanted["graph"]}
        for key, values in found["graph"].items():
            np.testing.assert_allclose(values, wanted["graph"][key], atol=1e-6, strict=True)
        for target, own, other in zip(schema.targets, *(e["subjects"] for e in (found, wanted))):  # noqa: B905
            rows = len({**data["nodes"], **data.get("edges", {})}[target.set]["path"])
            keras.tree.map_structure(
                lambda a, b, rows=rows: np.testing.assert_allclose(a, b[:rows], atol=1e-6),
                own,
                other,
            )


@pytest.mark.parametrize(
    ("changed", "problem"),
    [
        ({"shop late": [1.0]}, "has another length"),
        ({"shop late": [1.0, 2.0]}, "`late` must be 0 or 1"),
        ({"shop open": ["yes", "maybe"]}, "`open` must be 0/1"),
        ({"shop Net income": [1, np.inf]}, "is infinite"),
        ({"shop since": ["31/01/2024", ""]}, "must hold dates"),
        ({"shop since": ["2023-02-29", ""]}, "must hold dates"),
        ({"shop when": ["2023-02-28", ""]}, "the time `when` is blank"),
        (
            {"town feature_rows": [1], "town feature_columns": [0], "town feature_values": [1]},
            "outside",
        ),
        ({"near senders": [0, 0, 0, -1]}, "one of the senders is no row of `shop`"),
        ({"near w": [0, 0, 0, 1e31]}, "blank or too large"),
    ],
)
def test_what_a_reader_refuses_fails_the_request(changed, problem, served, schema):
    with pytest.raises(tf.errors.InvalidArgumentError, match=problem):
        served(shops(np.random.default_rng(0), 2), schema, sparse=True, **changed)


@pytest.fixture(scope="module")
def schema():
    return fitted(shops, ["town.y"])


def test_a_matrix_of_numbers_must_name_each_column_once(served):
    schema, data = fitted(wide, ["x39"]), wide(np.random.default_rng(1), 2)
    names = [*data["nodes"]["row"]["path"].select_dtypes("number")]
    for wrong in (["other", *names[1:]], [*names[:-1], "x0"], names[:-1]):
        with pytest.raises(tf.errors.InvalidArgumentError, match="must name each column"):
            served(data, schema, number_names=wrong)


def test_a_marker_with_an_exponent_is_a_blank_in_stored_numbers_too():
    graph = rw.read({"nodes": {"n": pd.DataFrame({"x": [2, 1e30]})}, "missing": "1e30"})
    assert graph.column("n", "x").blank.tolist() == [False, True]


def test_spellings_are_one_class_exactly_where_their_keys_are_equal():
    for known in (WORDS, WORDS[::2], WORDS[1::3], []):
        keys = [*map(label_key, known)]
        wanted = [keys.index(key) if key in keys else -1 for key in map(label_key, WORDS)]
        assert find_labels(tf.constant(WORDS), known).numpy().tolist() == wanted


def test_dates_are_counted_as_the_reader_counts_them():
    random = np.random.default_rng(0)
    moments = np.datetime64("1850-01-01T00:00:00") + random.integers(0, 10**10, 200)
    text = [f"{each}{random.choice(['', 'Z', '-03:30', '.25+01'])}" for each in moments]
    text += ["2000-02-29", "1900/3/1", "2024-01-31 8:05"]
    found = days_since_1970(tf.constant(text), "")
    np.testing.assert_allclose(found, rw.as_column(text).values, rtol=0, atol=1e-9)


def test_any_column_gets_a_name_of_its_own():
    names = []
    for column in ["Net Income", "net_income", "class", "2019", "Größe", "名前", "年齢"]:
        names.append(identifier(column, names))
    assert names == [
        "net_income",
        "net_income_2",
        "column_class",
        "column_2019",
        "groe",
        "column",
        "column_2",
    ]
