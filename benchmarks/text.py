"""Does a graph of words classify Reuters R8 as well as TextGCN's paper, and as a linear model?"""

import textwrap
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from matplotlib.figure import Figure
from scipy.special import logit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

import ruleweave as rw
from benchmarks import tables
from benchmarks.costs import cost

EXPERIMENT = "data: {format: text, path: r8.csv, split: split}\npredict: [topic]\n"
NEW = (
    "The tanker left port with a cargo of crude after the dock strike ended",
    "The central bank cut its lending rate by half a point",
    "Farmers expect a smaller wheat harvest, and exports may fall",
)


def main(arguments: Namespace) -> None:
    columns = "Seed", "Graph, gcn", "TF-IDF, linear SVM", "Seconds of `run`", "Of CPU"
    tables.header("Reuters R8: test accuracy in %", *columns)
    shares = []
    with TemporaryDirectory() as scratch:
        (experiment := Path(scratch, "r8.yaml")).write_text(EXPERIMENT)
        for seed in range(arguments.seeds):
            table, out = r8(arguments.data / "r8", seed), Path(scratch, str(seed))
            table.to_csv(Path(scratch, "r8.csv"), index=False)
            *seconds, _ = cost("run", experiment, "--out", out, "--set", f"train.seed={seed}")
            run = rw.load(out)
            shares.append([run.metrics["test"]["topic"]["accuracy"], _linear(table)])
            tables.row(
                seed, *(f"{100 * s:.2f}" for s in shares[-1]), *(f"{s:.0f}" for s in seconds)
            )
        tables.row("Mean", *map(tables.percent, zip(*shares, strict=True)), "", "")
        test = table[table.split == "test"]
        same = run.predict(test[["text"]]).topic.to_numpy() == run.predictions.topic[test.index]
        print(f"\nAs new documents, {same.sum():,} of {len(test):,} test rows keep their class.")
        draw(run).savefig("text.png", dpi=110)


def r8(folder: Path, seed: int) -> pd.DataFrame:
    """Return the standard split, with a random tenth of the training rows for validation."""
    train, test = (
        pd.read_csv(folder / f"{part}.txt.gz", sep="\t", names=["topic", "text"]).assign(split=part)
        for part in ("train", "test")
    )
    train.loc[train.sample(frac=0.1, random_state=seed).index, "split"] = "val"
    return pd.concat([train, test], ignore_index=True)


def draw(run: rw.Run) -> Figure:
    """Show the words that move the prediction of some new sentences most."""
    figure, data = Figure(figsize=(9, 2.6), layout="constrained"), pd.DataFrame({"text": NEW})
    for row, axes in enumerate(figure.subplots(1, len(NEW))):
        found = run.explain(row, data=data)
        words = found.neighbours[::-1]
        moves = [logit(found.baseline) - logit(word.without) for word in words]
        axes.barh(
            [word.id for word in words], moves, color=["C0" if m > 0 else "C3" for m in moves]
        )
        sentence = "\n".join(textwrap.wrap(NEW[row], 38))
        axes.set_title(sentence, fontsize=9, style="italic")
        axes.set_xlabel(f"log-odds added to {found.prediction} ({found.probability:.0%})")
    return figure


def _linear(table: pd.DataFrame) -> float:
    """Return the test accuracy of TF-IDF with an SVM, whose C is chosen on the validation rows."""
    parts = dict(iter(table.groupby("split")))
    words = TfidfVectorizer(sublinear_tf=True, min_df=2).fit(parts["train"].text)
    data = {name: (words.transform(rows.text), rows.topic) for name, rows in parts.items()}
    models = (LinearSVC(C=c, random_state=0).fit(*data["train"]) for c in (0.3, 1, 3, 10))
    return max(models, key=lambda model: model.score(*data["val"])).score(*data["test"])
