"""Noticing that a worker is missing, so that the others do not wait for ever."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, sleep

import tensorflow as tf
from tensorflow.python.eager.context import context

from ruleweave.experiment.resuming import Stopped
from ruleweave.workers.cluster import TIMEOUT, Cluster

_BEAT = 1.0


class Watch:
    """Asks the other workers' servers whether they are there. They answer even while busy."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self._others = [at for at in range(len(cluster.addresses)) if at != cluster.index]
        self._lost: str | None = None

    def wait_for_all(self) -> None:
        deadline, absent = monotonic() + self.cluster.timeout, self._others
        while absent := [at for at in absent if _fault(at)]:
            if monotonic() > deadline:
                raise Stopped(
                    f"{', '.join(map(self.cluster.name, absent[:8]))} did not join within "
                    f"{self.cluster.timeout:g} s. Start the same command there and check that its "
                    f"port can be reached, or wait longer by setting {TIMEOUT}."
                )
            sleep(0.05)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """During the block, break off any exchange once a worker is lost."""
        done = threading.Event()
        thread = threading.Thread(target=self._patrol, args=(done,), daemon=True)
        thread.start()
        try:
            yield
        except BaseException:
            self._abort(f"{self.cluster.name(self.cluster.index)} stopped with an error")
            raise
        finally:
            done.set()
            thread.join()

    def lost(self) -> Stopped:
        """Return the error that says why an exchange failed."""
        gone = (f"{self.cluster.name(at)} has stopped" for at in self._others if _fault(at))
        cause = self._lost or next(gone, "another worker has stopped")
        return Stopped(f"{cause}, so training cannot go on. Its own log may say why.")

    def _patrol(self, done: threading.Event) -> None:
        # Silence is counted in questions, not by the clock: the whole machine may be suspended.
        silences = dict.fromkeys(self._others, 0)
        while not (self._lost or done.wait(_BEAT)):
            for at in self._others:
                fault = _fault(at)
                silent = isinstance(fault, tf.errors.DeadlineExceededError)
                silences[at] = silences[at] + 1 if silent else 0
                if fault and not silent:
                    self._abort(f"{self.cluster.name(at)} has stopped")
                elif 2 * _BEAT * silences[at] >= self.cluster.timeout:
                    self._abort(f"{self.cluster.name(at)} no longer answers")

    def _abort(self, reason: str) -> None:
        self._lost = self._lost or reason
        context().abort_collective_ops(tf.errors.UNAVAILABLE, reason)


def _fault(index: int) -> tf.errors.OpError | None:
    try:
        task = f"/job:worker/replica:0/task:{index}"
        context().check_collective_ops_peer_health(task, int(1000 * _BEAT))
    except tf.errors.OpError as error:
        return error
    return None
