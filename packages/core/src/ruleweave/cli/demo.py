"""`ruleweave demo`."""

from pathlib import Path

import click

import ruleweave as rw
from ruleweave.cli.terminal import say, show


@click.command("demo")
@click.argument("folder", metavar="[DIR]", type=Path, default="ruleweave-demo")
def command(folder: Path) -> None:
    """Write a small real project into DIR, and run it into DIR/run. It needs no download."""
    from ruleweave.experiment.demo import write_demo
    from ruleweave.report import summaries

    experiment = write_demo(folder)
    say("1,797 handwritten digits, 20 of them labelled, and one rule: similar images agree.\n")
    show(summaries.run(rw.run(experiment, folder / "run")))
    say(f"Edit {folder / 'rules.txt'}, then: ruleweave run {experiment} --out {folder / 'run2'}")
