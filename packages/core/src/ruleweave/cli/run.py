"""`ruleweave run`."""

import signal
import sys
from pathlib import Path
from typing import Any

import click

import ruleweave as rw
from ruleweave.cli.terminal import show

overrides_option = click.option(
    "--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Such as train.seed=1."
)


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
    from ruleweave.report import summaries  # Help should not wait for NumPy.

    try:
        run = rw.run(experiment, out, **choices)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    if isinstance(run, rw.Run):
        show(summaries.run(run))
    elif run:  # In a cluster, only the chief has results.
        run.summarize()
