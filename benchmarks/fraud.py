"""Made-up card payments, split by time: the defaults beside boosted trees.

The generator plants three kinds of fraud, so the table shows which of them a method can see, and
says nothing of real payments.
"""

import re
import time
from argparse import Namespace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score

import ruleweave as rw
from benchmarks.tables import header, percent, row

START, DAYS = pd.Timestamp("2023-01-01"), 180
PERIODS = {"val": "2023-04-20", "test": "2023-05-20"}
Tables = dict[str, pd.DataFrame]


def main(arguments: Namespace) -> None:
    methods = {
        "trees": partial(trees, history=False),
        "trees, with hand-made history": partial(trees, history=True),
        "ruleweave, payments as nodes": partial(network, form="nodes"),
        "ruleweave, payments as edges": partial(network, form="edges"),
    }
    header("Card payments: test average precision, in %", "Model", "Mean", "Seeds", "CPU s")
    for name, method in methods.items():
        if re.search(arguments.only, name):
            start = time.process_time()
            found = [method(generate(seed), seed) for seed in range(arguments.seeds)]
            seconds = round((time.process_time() - start) / len(found))
            row(name, percent(found), " ".join(f"{100 * each:.1f}" for each in found), seconds)


def generate(seed: int, size: int = 30_000) -> Tables:
    """Return payments, of which 1% are frauds, with their cards and shops.

    Payments have a day and no hour, one shop takes a third of them, and some cells are blank.
    """
    random, count = np.random.default_rng(seed), size // 40
    kinds = random.choice(["food", "fuel", "travel", "gadgets", "clothes"], size // 150)
    shops = pd.DataFrame({"id": [f"s{n}" for n in range(len(kinds))], "kind": kinds})
    ages = np.where(random.random(count) < 0.1, np.nan, random.integers(18, 85, count))
    cards = pd.DataFrame({"id": [f"c{n}" for n in range(count)], "age": ages})
    level, wanderlust = random.normal(3.3, 0.8, count), random.beta(0.4, 4, count)
    activity, appeal = random.gamma(2, size=count), 1 / np.arange(1, len(shops) + 1)
    appeal[0] = appeal[1:].sum() / 2

    def usual(card: np.ndarray, day: np.ndarray, fraud: bool) -> pd.DataFrame:
        columns = {
            "day": day,
            "card": card,
            "shop": random.choice(len(shops), len(card), p=appeal / appeal.sum()),
            "amount": random.lognormal(level[card], 0.5),
            "abroad": random.random(len(card)) < wanderlust[card],
            "channel": random.choice(["chip", "online", "phone"], len(card), p=[0.6, 0.35, 0.05]),
        }
        return pd.DataFrame({**columns, "fraud": fraud})

    def frauds(cases: int, each: int = 1) -> pd.DataFrame:
        card, day = random.integers(count, size=cases), random.integers(DAYS - 4, size=cases)
        later = random.integers(4, size=cases * each)
        return usual(card.repeat(each), day.repeat(each) + later, True)

    owners = random.choice(count, size - size // 100, p=activity / activity.sum())
    honest = usual(owners, random.integers(DAYS, size=len(owners)), False)
    # A stolen number is used online for some days, for more than its owner spends.
    stolen = frauds(size // 1000, 5).assign(channel="online")
    stolen["amount"] *= random.lognormal(1, 0.4, len(stolen))
    # A cloned card is used once, abroad, for far more.
    cloned = frauds(size // 300).assign(abroad=True, channel="chip")
    cloned["amount"] *= random.lognormal(1.7, 0.4, len(cloned))
    # An owner disputes a payment of their own, which nothing gives away.
    disputed = frauds(size - len(honest) - len(stolen) - len(cloned))

    table = pd.concat([honest, stolen, cloned, disputed]).sample(frac=1, random_state=seed)
    table = table.sort_values("day", kind="stable", ignore_index=True)
    table = table.assign(
        id=[f"p{n}" for n in range(size)],
        day=START + pd.to_timedelta(table["day"], "D"),
        card=cards["id"].to_numpy()[table["card"]],
        shop=shops["id"].to_numpy()[table["shop"]],
        amount=table["amount"].round(2).mask(random.random(size) < 0.02),
        channel=table["channel"].mask(random.random(size) < 0.05),
    )
    table["refunded"] = table["fraud"] | (random.random(size) < 0.005)
    return {"payment": table, "card": cards, "shop": shops}


def data(tables: Tables, form: str) -> dict[str, Any]:
    """Return the `data:` block, with payments as `nodes` or as `edges`."""
    nodes = {name: {"path": tables[name], "id": "id"} for name in ("card", "shop")}
    path = {"path": tables["payment"]}
    own = {**path, "id": "id", "time": "day", "split": PERIODS, "train_only": ["refunded"]}
    if form == "edges":
        ends = {"source": "card", "target": "shop", "from": "card", "to": "shop"}
        return {"nodes": nodes, "edges": {"payment": own | ends}}
    edges = {
        f"of_{name}": {**path, "source": "id", "target": name, "from": "payment", "to": name}
        for name in nodes
    }
    return {"nodes": {"payment": own, **nodes}, "edges": edges}


def network(tables: Tables, seed: int, form: str) -> float:
    run = rw.run({"data": data(tables, form), "predict": ["fraud"], "train": {"seed": seed}})
    return run.metrics["test"]["fraud"]["average_precision"]


def trees(tables: Tables, seed: int, history: bool) -> float:
    """Fit on the network's training rows, and choose the leaves and rounds on its validation."""
    table = tables["payment"]
    x = table[["amount", "abroad", "channel"]].assign(
        age=table["card"].map(tables["card"].set_index("id")["age"]),
        kind=table["shop"].map(tables["shop"].set_index("id")["kind"]),
    )
    x = pd.get_dummies(x.join(hand_made(table)) if history else x).astype(float)
    period = sum(table["day"] >= start for start in PERIODS.values())
    (train, val, test) = ((x[period == n], table["fraud"][period == n]) for n in range(3))
    scores = []
    for leaves in (4, 8, 31):
        model = HistGradientBoostingClassifier(
            learning_rate=0.05,
            max_iter=300,
            max_leaf_nodes=leaves,
            l2_regularization=1,
            early_stopping=False,
            random_state=seed,
        ).fit(*train)
        for stages in [*zip(*(model.staged_predict_proba(v) for v, _ in (val, test)), strict=True)][
            9::10
        ]:
            pairs = zip((val, test), stages, strict=True)
            scores.append([average_precision_score(y, p[:, 1]) for (_, y), p in pairs])
    return max(scores, key=lambda pair: pair[0])[1]


def hand_made(table: pd.DataFrame) -> pd.DataFrame:
    """Return what an analyst would work out from each card's earlier days."""
    size = np.log(table["amount"])
    cells = {"rows": 1, "priced": size.notna(), "size": size, "abroad": table["abroad"]}
    cells = pd.DataFrame({**cells, "online": table["channel"] == "online"}).astype(float).fillna(0)
    card, day = pd.factorize(table["card"])[0], (table["day"] - START).dt.days.to_numpy()
    daily = np.zeros((card.max() + 1, DAYS + 1, cells.shape[1]))
    np.add.at(daily, (card, day + 1), cells.to_numpy())
    totals, found = daily.cumsum(axis=1), {}
    for days in (3, DAYS):
        sums = totals[card, day] - totals[card, np.maximum(day - days, 0)]
        rows, priced, sizes, abroad, online = (pd.Series(each) for each in sums.T)
        own = {"rows": rows, "abroad": abroad / rows, "online": online / rows}
        own |= {"size": sizes / priced, "excess": size - sizes / priced}
        found |= {f"{name} in {days}": values for name, values in own.items()}
    return pd.DataFrame(found)
