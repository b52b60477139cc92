"""`ruleweave export`."""

from pathlib import Path

import click

import ruleweave as rw
from ruleweave.cli.terminal import say, table


@click.command("export")
@click.argument("run", type=Path)
@click.option("--out", required=True, type=Path, metavar="DIR", help="The new folder to write.")
@click.option(
    "--network-only",
    is_flag=True,
    help="Accept the loss of hard-rule repair or, after task: link, of the rules that predict.",
)
def command(run: Path, out: Path, network_only: bool) -> None:
    """Write the model of the run folder RUN as a SavedModel, which needs TensorFlow alone."""
    export = rw.load(run).export(out, network_only=network_only)
    say(f"Wrote {out}")
    for signature in export.signatures:
        say(f"\nSignature {signature.name}")
        rows = [
            (way, port.name, port.dtype, str([*port.shape]).replace("None", "any"), port.holds)
            for way, ports in (("in", signature.inputs), ("out", signature.outputs))
            for port in ports
        ]
        table(("", "Name", "Type", "Shape", "Holds"), rows, text_columns=5)
    for note in export.notes:
        say(f"\n{note}")
