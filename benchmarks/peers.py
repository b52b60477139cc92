"""The peers' own environment, and running a library's step in a new process."""

import json
import subprocess
import sys
from pathlib import Path

PACKAGES = (
    *("torch==2.13.0", "torch_geometric==2.8.1", "k3-node==1.0.0", "LTNtorch==1.0.2"),
    *("rl4co==0.7.0", "pykeen==1.11.1", "chemprop==2.3.1", "tensorflow", "scipy"),
    *("python-sat==1.9.dev28", "dwave-samplers==1.8.0", "chszlablib==0.5.27", "gcol==2.2"),
)


def python_in(folder: Path) -> Path:
    """Return the peers' interpreter, installing them first if the folder is new."""
    python = folder / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PACKAGES], check=True)
    return python


def timed(python: Path | str, library: str, graph: Path, layer: str, way: str) -> dict[str, float]:
    command = [python, "-m", f"benchmarks.steps.{library}", graph, layer, way]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{library} failed on {graph.stem}, {layer}, {way}:\n{done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])
