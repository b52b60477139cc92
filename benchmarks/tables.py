"""Printing results as Markdown."""

import numpy as np


def header(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def percent(shares: list[float]) -> str:
    """Return the mean and standard deviation over seeds."""
    return f"{100 * np.mean(shares):.1f} ± {100 * np.std(shares):.1f}"
