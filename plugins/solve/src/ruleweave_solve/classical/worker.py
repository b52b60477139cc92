"""A job in a process of its own, which can be killed wherever it is.

It is a new interpreter: a fork would be unsafe beside TensorFlow's threads, and `multiprocessing`
would run the user's script again. Objects pass only through the two processes' private pipes.
"""

import ctypes
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from queue import SimpleQueue
from tempfile import TemporaryFile
from threading import Thread
from typing import Any

from ruleweave.__main__ import collect_rarely
from ruleweave.problems import Problem, Search
from ruleweave_solve.classical.jobs import Job
from ruleweave_solve.classical.record import Report

_PR_SET_PDEATHSIG = 1


class Worker:
    """Puts `(itself, report)` in a queue for each report of a job, and then `(itself, None)`."""

    def __init__(
        self, job: Job, problem: Problem, search: Search, queue: "SimpleQueue[Message]"
    ) -> None:
        terms = pickle.dumps((job, problem, search, os.getpid()), pickle.HIGHEST_PROTOCOL)
        self.job, self.queue, self.errors = job, queue, TemporaryFile()  # noqa: SIM115
        paths = {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))}
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.errors,
                env=os.environ | paths | {"OPENBLAS_NUM_THREADS": "1"},
            )
        except OSError:
            self.errors.close()
            raise
        self.thread = Thread(target=self._relay, args=(terms,), daemon=True)
        self.thread.start()

    def complain(self) -> None:
        """Warn if the job, which has ended, failed."""
        if status := self.process.wait():
            self.errors.seek(0)
            lines = self.errors.read().decode(errors="replace").splitlines()
            guess = f"exit status {status}, perhaps for want of memory"
            self.job.warn(lines[-1].strip() if lines else guess)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.thread.join()
        self.errors.close()

    def _relay(self, terms: bytes) -> None:
        pipes: Any = self.process
        with suppress(OSError, EOFError, pickle.UnpicklingError), pipes.stdout:
            with pipes.stdin:
                pipes.stdin.write(terms)
            while True:
                self.queue.put((self, pickle.load(pipes.stdout)))
        self.queue.put((self, None))


Message = tuple[Worker, Report | None]


def _serve() -> None:
    collect_rarely()
    # A SAT solver holds the interpreter's lock, so whatever ends an orphan must do without it.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # The parent answers Ctrl-C.
    job, problem, search, parent = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux" and os.getppid() != parent:
        return
    faulthandler.dump_traceback_later(min(search.remaining + 1, 1e8), exit=True)
    with os.fdopen(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)  # What a library prints must not enter the pipe.
        for report in job.run(problem, search):
            pickle.dump(report, pipe, pickle.HIGHEST_PROTOCOL)
            pipe.flush()
        os._exit(0)  # Freeing a large formula would only keep the next job waiting.


if __name__ == "__main__":
    _serve()
