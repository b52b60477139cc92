"""What the commands print and a notebook shows, as lines and tables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from io import StringIO
from typing import TYPE_CHECKING, Any

import numpy as np

from ruleweave.display import Code, Part, Tabular
from ruleweave.errors import counted
from ruleweave.graph.graph import EdgeSet, Split
from ruleweave.report.wording import cell, metric_name, names, percent

if TYPE_CHECKING:
    from ruleweave import Check, Column, Explanation, Graph, NodeSet, Run
    from ruleweave.experiment.workflow import TaskRun
    from ruleweave.logic import Answer, RuleAudit
    from ruleweave.problems import Result

_SHARES = {"accuracy", "average_precision", "macro_f1", "roc_auc"}
_LEADING = ("accuracy", "macro_f1", "average_precision", "rmse", "r2")
_FEW_TARGETS = 2
_CASES = 3


def text(thing: object) -> Iterator[Part]:
    yield Code(thing)


def graph(data: Graph) -> Iterator[Part]:
    sets = [[name, _holds(rows), _splits(rows)] for name, rows in data.sets.items()]
    yield Tabular(["set", "holds", "split"], sets, 3)
    columns = [
        [name, key, column.kind, _values(column), f"{column.blank.sum():,}"]
        for name, rows in data.sets.items()
        for key, column in rows.columns.items()
    ]
    if columns:
        yield Tabular(["set", "column", "kind", "values", "blank"], columns, 4)


def _holds(rows: NodeSet | EdgeSet) -> str:
    size = counted(len(rows), "node")
    if isinstance(rows, EdgeSet):
        size = f"{counted(len(rows), 'edge')} from {rows.source} to {rows.target}"
    if rows.features is None:
        return size
    return f"{size}, with {' × '.join(f'{n:,}' for n in rows.features.shape[1:])} features"


def _splits(rows: NodeSet | EdgeSet) -> str:
    sizes = () if rows.split is None else np.bincount(rows.split)
    return ", ".join(f"{n:,} {Split(at).name.lower()}" for at, n in enumerate(sizes) if n)


def _values(column: Column) -> str:
    if column.labels or column.blank.all():
        return names(column.labels, 3)
    ends = column.take(np.array([np.nanargmin(column.values), np.nanargmax(column.values)]))
    spelt = ends.spelled() if column.kind == "date" else [cell(ends, v) for v in ends.values]
    return " to ".join(spelt)


def check(found: Check) -> Iterator[Part]:
    sizes = (f"{name} ({len(rows):,} rows)" for name, rows in found.graph.sets.items())
    yield f"Data: {', '.join(sizes)}"
    kinds: dict[str, list[str]] = {}
    for target in found.schema.targets:
        kind = f"{target.width} classes" if target.kind == "class" else target.kind
        kinds.setdefault(kind, []).append(target.key)
    for kind, keys in kinds.items():
        yield f"Target{'s' * (len(keys) > 1)}: {', '.join(keys)} ({kind})"
    if found.rules:
        yield ""
        yield from audit(found.rules)


def audit(rules: Mapping[str, RuleAudit]) -> Iterator[Part]:
    rows = [
        [
            name,
            each.rule.weight if isinstance(each.rule.weight, str) else f"{each.rule.weight:g}",
            *(f"{count:,}" for count in (each.groundings, each.violations, each.skipped)),
            percent(each.satisfaction) if each.groundings else "-",
        ]
        for name, each in rules.items()
    ]
    yield Tabular(["rule", "weight", "groundings", "violations", "skipped", "holds"], rows)
    if violated := {name: each for name, each in rules.items() if each.violations}:
        yield ""
    for name, each in violated.items():
        verb = "is hard, and is broken" if each.rule.weight == "hard" else "fails"
        yield f"{name} {verb} at {each.cases(_CASES)}{'; ...' * (each.violations > _CASES)}"


def run(finished: Run) -> Iterator[Part]:
    metrics, rules = finished.metrics, finished.metrics["rules"]
    baseline = metrics.get("without_rules") if rules else None
    if split := next((each for each in ("test", "val") if metrics[each]), None):
        yield from _scores(split, [each[split] for each in (baseline, metrics) if each])
        yield ""
    if folds := metrics.get("folds"):
        yield f"Mean ± standard deviation over {folds['count']} folds:"
        for target, found in folds["test"].items():
            for name, value in found.items():
                spread = " ± ".join(_figure(name, value[part]) for part in ("mean", "std"))
                yield f"  {target} {name}: {spread}"
        yield ""
    if rules:
        header = ["rule", "groundings", *(["held without rules"] if baseline else []), "holds", ""]
        yield Tabular(header, [_rule_row(name, entry) for name, entry in rules.items()])
        if baseline and split and metrics.get("training", {}).get("strength") == 0:
            yield "The rules did not help in training, so the model without them was kept."
        if repair := metrics.get("repair"):
            yield _repaired(repair["changed"])
        yield ""
    if finished.path:
        yield f"Report: {finished.path / 'report.html'}"


def _scores(split: str, models: list[Mapping[str, Mapping[str, float]]]) -> Iterator[Part]:
    """Give a row to each metric of a few targets, or else to each target."""
    kept, compared = models[-1], len(models) > 1

    def figures(target: str, name: str) -> list[str]:
        return [_figure(name, each[target][name]) for each in models if name in each[target]]

    if len(kept) <= _FEW_TARGETS:
        header = ["without rules", "with rules"] if compared else ["value"]
        rows = [[t, name, *figures(t, name)] for t in kept for name in kept[t] if name != "rows"]
        yield Tabular(["target", f"{split} metric", *header], rows, 2)
        return
    shown = [name for name in _LEADING if any(name in found for found in kept.values())]
    if compared:
        yield "Without rules → with rules:"
    rows = [[t, f"{kept[t]['rows']:,}", *(" → ".join(figures(t, n)) for n in shown)] for t in kept]
    yield Tabular(["target", f"{split} rows", *map(metric_name, shown)], rows)


def _figure(name: str, value: float) -> str:
    return percent(value) if name in _SHARES else f"{value:,.4g}"


def _rule_row(name: str, entry: Mapping[str, Any]) -> list[str]:
    audits = [each for each in (entry.get("without_rules"), entry) if each]
    shares = [percent(each["satisfaction"]) if entry["groundings"] else "-" for each in audits]
    notes = []
    if entry.get("contradicted"):
        outcome = "yet guaranteed" if entry["weight"] == "hard" else "so not used"
        notes.append(f"contradicted by the data, {outcome}")
    if test := entry.get("test"):
        notes.append(f"{percent(test['satisfaction'])} on test edges")
    if whole := entry.get("sampled_from"):
        notes.append(f"a sample of about {whole:,}")
    return [name, f"{entry['groundings']:,}", *shares, "; ".join(notes)]


def _repaired(changed: Mapping[str, int]) -> str:
    if not (total := sum(changed.values())):
        return "The model's own predictions satisfy the hard rules."
    most = sorted((name for name in changed if changed[name]), key=lambda name: -changed[name])
    targets = names([f"{name} ({changed[name]:,})" for name in most] if len(most) > 1 else most)
    return f"To satisfy the hard rules, repair changed {counted(total, 'prediction')} of {targets}."


def task_run(finished: TaskRun) -> Iterator[Part]:
    with redirect_stdout(StringIO()) as printed:
        finished.summarize()
    yield Code(printed.getvalue().rstrip())


def explanation(found: Explanation) -> Iterator[Part]:
    from ruleweave.report import reasons

    yield reasons.verdict(found)
    if note := reasons.repair_note(found):
        yield note
    for rule in found.rules:
        lines = (f"  {word:<9} {line}" for word, line in reasons.ground_lines(rule))
        yield from ("", Code("\n".join([rule.text, *lines])))
    yield from ("", reasons.influence_note(found))
    for header, rows in reasons.influence_tables(found):
        yield from ("", Tabular(header, rows, 2))


def answer(found: Answer) -> Iterator[Part]:
    rows = [[name, f"{p:.6g}", str(found.best[name])] for name, p in found.marginals.items()]
    yield Tabular(["atom", "probability", "best"], rows)


def result(found: Result) -> Iterator[Part]:
    from ruleweave.report.solutions import figure, lines, spelt

    fields = {
        "problem": found.problem,
        "status": found.status,
        "objective": None if found.problem.decision else figure(found.objective),
        "method": found.method,
        "seconds": round(found.seconds, 2),
    }
    shown = [f"{name:<11}{spelt(value)}" for name, value in fields.items() if value is not None]
    if found.answer is not None:
        shown.append("solution   " + f"\n{'':11}".join(lines(found.problem, found.answer)))
    yield Code("\n".join(shown))
