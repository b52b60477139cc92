"""Starting workers on this machine, and ending them all when one ends."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from time import sleep
from typing import Any, NamedTuple

from ruleweave.errors import UserError
from ruleweave.experiment.interrupts import Interrupts
from ruleweave.workers.cluster import Cluster
from ruleweave.workers.failures import raise_first_cause
from ruleweave.workers.loopback import check_loopback, reserved_addresses

_NOTICE, _GRACE = 4, 20
"""The seconds that the chief has to notice another worker's end, and then to save its work."""
_THREADS = ("TF_NUM_INTRAOP_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS")


class _Worker(NamedTuple):
    process: subprocess.Popen[bytes]
    line: socket.socket


def launch(count: int, arguments: Mapping[str, Any]) -> None:
    """Have `count` new processes call `rw.run(**arguments)` together, and wait for them."""
    check_loopback()
    cores = len(os.sched_getaffinity(0))
    if not (isinstance(count, int) and 1 <= count <= max(cores, 4)):
        raise UserError(f"workers: this machine takes 1 to {max(cores, 4)}, not {count!r}.")
    if Cluster.from_environment():
        raise UserError("TF_CONFIG names a cluster already. Leave out --workers, or unset it.")
    request, threads = _request(arguments), dict.fromkeys(_THREADS, str(max(cores // count, 1)))
    with Interrupts().caught(), reserved_addresses(count) as addresses, ExitStack() as stack:
        clusters = (Cluster(addresses, index) for index in range(count))
        workers = [stack.enter_context(_started(each, threads, request)) for each in clusters]
        statuses = _wait([each.process for each in workers])
        if workers[0].process.returncode != 0:
            raise_first_cause(statuses, [each.line for each in workers])


def _request(arguments: Mapping[str, Any]) -> bytes:
    try:
        return json.dumps(arguments, default=os.fspath).encode() + b"\n"
    except TypeError:
        raise UserError(
            "workers are processes of their own, so they cannot use data that is in memory. "
            "Save it, as with `frame.to_parquet`, and give its path."
        ) from None


@contextmanager
def _started(cluster: Cluster, threads: Mapping[str, str], request: bytes) -> Iterator[_Worker]:
    ours, theirs = socket.socketpair()
    output = subprocess.DEVNULL if cluster.index else None
    with ours:
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "ruleweave.workers"],
                stdin=theirs.fileno(),
                stdout=output,
                stderr=output,
                env={**threads, **os.environ, "TF_CONFIG": cluster.config()},
            )
        try:
            with suppress(ConnectionError):
                ours.sendall(request)
            yield _Worker(process, ours)
        finally:
            process.kill()
            process.wait()


def _wait(processes: Sequence[subprocess.Popen[bytes]]) -> list[int | None]:
    """Wait until the chief has ended. Return the status of each that ended by itself."""
    chief = processes[0]
    try:
        while chief.poll() is None and not any(each.poll() for each in processes):
            sleep(0.05)
        with suppress(subprocess.TimeoutExpired):
            chief.wait(_NOTICE)
    except (KeyboardInterrupt, SystemExit):
        chief.terminate()  # It saves its work first. A second Ctrl-C ends this wait.
        chief.wait()
        raise
    statuses = [each.poll() for each in processes]
    chief.terminate()
    with suppress(subprocess.TimeoutExpired):
        chief.wait(_GRACE)
    return statuses
