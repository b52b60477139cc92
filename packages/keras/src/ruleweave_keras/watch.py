"""Noticing that a worker is missing, so that the others do not wait for ever."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, sleep

import tensorflow as tf
from tensorflow.python.eager.context import context

from ruleweave.experiment.resuming import Stopped
from ruleweave.workers.cluster import TIMEOUT, Cluster
from ruleweave.workers.ports import hang_up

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
            self.leave()
            raise
        finally:
            done.set()
            thread.join()

    def leave(self) -> None:
        """Fall silent even if the process lives on, once the last answers are on their way."""
        self._abort("this worker left the cluster after an earlier error")
        timer = threading.Timer(_BEAT, hang_up, (self.cluster.port,))
        timer.daemon = True
        timer.start()

    def lost(self) -> Stopped:
        """Return the error that says why an exchange failed."""
        gone = (at for at in self._others if len(self._others) == 1 or _fault(at))
        names = map(self.cluster.name, gone)
        cause = self._lost or f"{next(names, 'another worker')} has stopped"
        return Stopped(f"{cause}, so training cannot go on. Its own log may say why.")

    def _patrol(self, done: threading.Event) -> None:
        # Silence is counted in questions, not by the clock: the whole machine may be suspended.
        heard, now = dict.fromkeys(self._others, 0.0), 0.0
        while not (self._lost or done.wait(_BEAT)):
            now += _BEAT
            for at in self._others:
                if not (fault := _fault(at)):
                    heard[at] = now
                elif not isinstance(fault, tf.errors.DeadlineExceededError):
                    self._abort(f"{self.cluster.name(at)} has stopped")
                elif (now := now + _BEAT) - heard[at] >= self.cluster.timeout:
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
