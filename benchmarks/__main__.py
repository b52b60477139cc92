import argparse
from importlib import import_module
from pathlib import Path

SUITES = (
    *("rules", "accuracy", "speed", "homophily", "addition", "logic", "repair"),
    *("energies", "kinship", "promoters", "gibbs", "geometry", "decision", "routing", "tours"),
    *("solving", "networks", "ablations", "rounds", "systems"),
    *("links", "embeddings", "mining", "templates"),
    *("large", "workers", "checkpoints", "serving"),
    *("molecules", "text", "programs", "scenes", "physics", "hamiltonian", "partof"),
    *("fraud", "commands", "functions"),
)

parser = argparse.ArgumentParser(prog="nox -s bench --", description="Print Markdown tables.")
parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {SUITES}; all by default")
parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
parser.add_argument("--peers", type=Path, default=Path(".cache/peers"), help="their environment")
parser.add_argument("--seeds", type=int, default=10)
parser.add_argument("--only", default="", help="run just the cases whose names match this")
arguments = parser.parse_args()
if unknown := set(arguments.suites) - set(SUITES):
    parser.error(f"no suite {unknown.pop()!r}")
if not (arguments.data / "cora").is_dir():
    parser.error(f"{arguments.data} has no folder cora. See docs/benchmarks.md")
for suite in arguments.suites or SUITES:
    import_module(f"benchmarks.{suite}").main(arguments)
