"""The manual's Slurm script, with stand-ins that run no worker and look up no name."""

import os
import re
import subprocess
from pathlib import Path

from ruleweave.workers.cluster import Cluster

PAGE = Path(__file__).parents[2] / "docs/how-to/workers.md"
STAND_INS = {
    "scontrol": "echo 127.0.0.1; echo 127.0.0.2",
    "srun": 'for node in 0 1; do SLURM_NODEID=$node "$@"; done',
    "ruleweave": 'echo "$TF_CONFIG"',
}


def test_the_script_gives_each_node_its_place(tmp_path, monkeypatch):
    for name, text in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    script = re.search(r'title="job.sbatch"\n(.*?)```', PAGE.read_text(), re.DOTALL)[1]
    found = []
    for line in subprocess.check_output(["bash", "-c", script], text=True).splitlines():
        monkeypatch.setenv("TF_CONFIG", line)
        found.append(Cluster.from_environment())
    assert found == [Cluster(("127.0.0.1:23456", "127.0.0.2:23456"), index) for index in (0, 1)]
