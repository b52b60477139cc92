"""The seconds and the peak memory of one `ruleweave` command, with its start-up."""

import json
import resource
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu: float
    gigabytes: float


def cost(*words: object) -> Cost:
    """Run the command below a small process, since a child's peak starts from its parent's."""
    command = [sys.executable, "-P", __file__, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"ruleweave {words[0]} failed:\n{done.stderr}")
    return Cost(*json.loads(done.stdout))


if __name__ == "__main__":
    start = time.perf_counter()
    command = [sys.executable, "-m", "ruleweave", *sys.argv[1:]]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = time.perf_counter() - start
    print(json.dumps([seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9]))
