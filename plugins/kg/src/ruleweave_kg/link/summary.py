"""The results in a few lines, for the terminal and the report."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ruleweave.cli.terminal import say, table
from ruleweave.errors import counted, listing
from ruleweave.report.wording import percent

METRICS = {"mrr": "MRR", "hits_at_1": "Hits@1", "hits_at_3": "Hits@3", "hits_at_10": "Hits@10"}
SPLITS = {"test": "test", "val": "validation"}
_MOST_RULES = 10


def print_summary(metrics: Mapping[str, Any], path: Path | None) -> None:
    if split := leading(metrics):
        title = counted(metrics["data"][split]["triples"], f"{SPLITS[split]} fact")
        rows = (
            [name, *(f"{each[key]:.3f}" for key in METRICS)]
            for name, each in results(metrics, split)
        )
        table([title, *METRICS.values()], rows)
        say()
    ranked = sorted(metrics["rules"].items(), key=lambda each: each[1]["satisfaction"])
    if rules := ranked[:_MOST_RULES]:
        table(
            ["rule", "groundings", "held without rules", "holds"],
            [
                [name, f"{entry.get('sampled_from', entry['groundings']):,}"]
                + [
                    percent(each["satisfaction"]) if each and entry["groundings"] else "-"
                    for each in (entry.get("without_rules"), entry)
                ]
                for name, entry in rules
            ],
        )
        if more := len(metrics["rules"]) - len(rules):
            say(f"and {counted(more, 'more rule')}, in metrics.json")
        say()
    for note in notes(metrics):
        say(note)
    if path:
        say(f"Report: {path / 'report.html'}")


def leading(metrics: Mapping[str, Any]) -> str | None:
    """Return the split whose figures are shown first, if any facts were held out."""
    return next((each for each in SPLITS if metrics[each]), None)


def results(metrics: Mapping[str, Any], split: str) -> list[tuple[str, Mapping[str, float]]]:
    """Name each model that was scored on a split, with the one that is kept last."""
    alone = metrics["alone"]
    kept = "both" if len(alone) > 1 else next(iter(alone))
    rows = [(f"{name} alone", each) for name, each in alone.items() if name != kept]
    if metrics["rules"] or "hard" in metrics:
        rows.append(("without your rules", metrics["without_rules"]))
    return [(name, each[split]["link"]) for name, each in (*rows, (kept, metrics))]


def notes(metrics: Mapping[str, Any]) -> Iterator[str]:
    """Say what a reader of the figures must know."""
    training, soft = metrics["training"], "soft " * ("hard" in metrics)
    if hard := metrics.get("hard"):
        implied = counted(sum(each["implied"] for each in hard.values()), "new fact")
        yield f"No answer breaks the hard rules {listing(hard)}, which imply {implied}."
    if metrics["rules"] and not (training["strength"] or training["given_rules"]):
        yield (
            f"Your {soft}rules did not help, so the model is the one made without them."
            if training["rules_tried"]
            else f"Your {soft}rules had no effect: none was used to predict or to train embeddings."
        )
    if derived := training["derived"]:
        yield f"Not predicted, since only your rules have it: {listing(derived)}."
    if removed := metrics["data"]["train"]["reverses_removed"]:
        yield f"Removed from the facts to learn from: {counted(removed, 'reverse')}."
    if (split := leading(metrics)) and (easy := metrics["data"][split]["reverse_in_training"]):
        rest = metrics["without_reverses"][split]
        yield (
            f"The training facts state the reverse of {counted(easy, f'{SPLITS[split]} fact')}."
            + (f" On the others, the MRR is {rest['link']['mrr']:.3f}." if rest else "")
            + " To hide those too, set `data.reverses: remove`."
        )
    for split, word in SPLITS.items():
        counts = metrics["data"][split]
        if removed := counts["removed_from_training"]:
            yield f"Removed from the facts to learn from: {counted(removed, f'{word} fact')}."
        if unseen := counts["unseen_triples"]:
            names = [
                counted(counts[f"unseen_{plural}"], noun, plural)
                for noun, plural in (("entity", "entities"), ("relation", "relations"))
                if counts[f"unseen_{plural}"]
            ]
            yield (
                f"Not in the training facts: {' and '.join(names)}, named by "
                f"{counted(unseen, f'{word} fact')}. The metrics count those, at chance or below."
            )
