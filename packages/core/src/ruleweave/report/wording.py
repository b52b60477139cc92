"""Numbers and names as a reader sees them."""

from collections.abc import Sequence

from ruleweave.graph.column import Column

_METRICS = {
    "macro_f1": "macro F1",
    "roc_auc": "ROC AUC",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "mean absolute error",
}


def number(value: float) -> str:
    """Give counts and large values in full, and small ones to three figures."""
    whole = isinstance(value, int) or 100 <= abs(value) < 1e12
    return (f"{value:,.0f}" if whole else f"{value:.3g}").replace("-", "−")


def cell(column: Column, value: float) -> str:
    """Spell a value of a column: a number, or the label of a class."""
    return number(float(value)) if column.kind == "number" else column.labels[int(value)]


def percent(share: float) -> str:
    """Never round to 0% or 100%, which a reader takes for never and always."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{share:.1%}"


def clip(text: str, most: int = 60) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def names(items: Sequence[str], most: int = 4) -> str:
    """Join names as in a sentence, and count those past `most`."""
    shown = [clip(item) for item in items[:most]]
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def metric_name(metric: str) -> str:
    return _METRICS.get(metric, metric.replace("_", " "))


def metric_value(value: float, metric: str) -> str:
    if metric == "accuracy":
        return percent(value)
    plain = metric in ("rmse", "mae") or abs(value) >= 100
    return number(value) if plain else f"{value:.3f}".replace("-", "−")


def metric_change(change: float, metric: str) -> str:
    if not change:
        return "no change"
    sign, size = "+" if change > 0 else "−", abs(change)
    if metric == "accuracy":
        return f"{sign}{100 * size:.{1 if size >= 0.0005 else 3}f} points"
    return sign + (metric_value(size, metric) if size >= 0.0005 else f"{size:.1g}")
