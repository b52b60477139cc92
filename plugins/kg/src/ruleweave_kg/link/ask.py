"""`ruleweave ask`."""

from pathlib import Path

import click

import ruleweave as rw
from ruleweave.cli.terminal import table


@click.command("ask")
@click.argument("run", type=Path)
@click.argument("question")
@click.option("--top", default=10, show_default=True, metavar="N", help="How many answers.")
@click.option("--new", is_flag=True, help="Leave out the facts that are in the data.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(run: Path, question: str, top: int, new: bool, as_json: bool) -> None:
    """Put a QUESTION to a RUN of `task: link`: "r(x, ?)", "r(?, y)", "?(x, y)" or "r(x, y)"."""
    from ruleweave_kg.link.runs import LinkRun  # Help should not wait for pandas.

    if not isinstance(loaded := rw.load(run), LinkRun):
        raise rw.UserError(f"{run} is no run of `task: link`. Use `ruleweave predict`.")
    found = loaded.ask(question, top, new)
    if as_json:
        click.echo(found.to_json(orient="records", indent=2, double_precision=7))
    else:
        texts = found.drop(columns="score")
        rows = texts.assign(score=found["score"].map("{:.3f}".format))
        table([*rows.columns], rows.to_numpy().tolist(), text_columns=texts.shape[1])
