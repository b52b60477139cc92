"""`ruleweave run`."""

import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

import ruleweave as rw
from ruleweave.cli.terminal import say, table

overrides_option = click.option(
    "--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Such as train.seed=1."
)
_SHARES = {"accuracy", "average_precision", "macro_f1", "roc_auc"}


@click.command("run")
@click.argument("experiment", type=Path)
@click.option("--out", required=True, type=Path, metavar="DIR", help="The run folder to make.")
@overrides_option
@click.option("--force", is_flag=True, help="Replace an earlier run in that folder.")
@click.option("--resume", is_flag=True, help="Go on with an unfinished run, if there is one.")
@click.option(
    "--workers", default=1, metavar="N", help="Share the batches among N processes of this machine."
)
def command(experiment: Path, out: Path, **choices: Any) -> None:
    """Train on the data and rules of EXPERIMENT, evaluate, and write a run folder."""
    try:
        run = rw.run(experiment, out, **choices)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    if isinstance(run, rw.Run):
        summarize(run)
    elif run:  # In a cluster, only the chief has results.
        run.summarize()


def summarize(run: "rw.Run") -> None:
    metrics, rules = run.metrics, run.metrics["rules"]
    baseline = metrics.get("without_rules") if rules else None
    if split := next((each for each in ("test", "val") if metrics[each]), None):
        results = [baseline[split], metrics[split]] if baseline else [metrics[split]]
        table(
            [
                "target",
                f"{split} metric",
                *(["without rules", "with rules"] if baseline else ["value"]),
            ],
            [
                [target, name, *(_figure(name, each[target][name]) for each in results)]
                for target, found in metrics[split].items()
                for name in found
                if name != "rows"
            ],
            text_columns=2,
        )
        say()
    if folds := metrics.get("folds"):
        say(f"Mean ± standard deviation over {folds['count']} folds:")
        for target, found in folds["test"].items():
            for name, value in found.items():
                spread = " ± ".join(_figure(name, value[part]) for part in ("mean", "std"))
                say(f"  {target} {name}: {spread}")
        say()
    if rules:
        header = ["rule", "groundings", *(["held without rules"] if baseline else []), "holds", ""]
        table(header, [_rule_row(name, entry) for name, entry in rules.items()])
        if baseline and metrics[split or "val"] and not metrics.get("training", {}).get("strength"):
            say("The rules did not help in training, so the model is the one trained without them.")
        for target, count in metrics.get("repair", {}).get("changed", {}).items():
            say(f"To satisfy the hard rules, repair changed {count:,} prediction(s) of {target}.")
        say()
    say(f"Report: {run.path and run.path / 'report.html'}")


def _rule_row(name: str, entry: Mapping[str, Any]) -> list[str]:
    audits = [each for each in (entry.get("without_rules"), entry) if each]
    shares = [f"{each['satisfaction']:.1%}" if entry["groundings"] else "-" for each in audits]
    notes = []
    if entry.get("contradicted"):
        outcome = "yet guaranteed" if entry["weight"] == "hard" else "so not used"
        notes.append(f"contradicted by the data, {outcome}")
    if test := entry.get("test"):
        notes.append(f"{test['satisfaction']:.1%} on test edges")
    if whole := entry.get("sampled_from"):
        notes.append(f"a sample of about {whole:,}")
    return [name, f"{entry['groundings']:,}", *shares, "; ".join(notes)]


def _figure(name: str, value: float) -> str:
    return f"{value:.1%}" if name in _SHARES else f"{value:,.4g}"
