"""What the workers of a run tell each other. Each must make the same calls in the same order."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from hashlib import sha256
from io import BytesIO
from typing import Any, TypeVar
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.plugins import installed
from ruleweave.workers.cluster import Cluster

T = TypeVar("T")
Arrays = dict[str, NDArray[Any]]


class Team:
    """The workers as one of them sees it. This class is a team of one; a channel joins more.

    Attributes:
        index: This worker's place, from 0, which is the chief's.
        size: How many workers there are.
    """

    index, size = 0, 1

    @property
    def is_chief(self) -> bool:
        return self.index == 0

    def total(self, vector: NDArray[Any]) -> NDArray[Any]:
        """Return the sum of all the workers' vectors, which are of one length."""
        return vector

    @contextmanager
    def working(self) -> Iterator[None]:
        """Watch over the others during a block, and wait for them at its end."""
        yield

    def leave(self) -> None:
        """Break off every exchange, now and later, so that nobody waits for this worker."""

    def gather(self, data: bytes, topic: str = "") -> list[bytes]:
        """Return what each worker gave: the sum of vectors that are zero outside its own part.

        If the workers give different topics, they have taken different ways, and all stop.
        """
        heads = np.zeros((2, self.size), np.int64)
        heads[:, self.index] = len(data), crc32(topic.encode())
        lengths, topics = self.total(heads.ravel()).reshape(heads.shape)
        if odd := [at for at, each in enumerate(topics) if each != topics[0]]:
            raise UserError(
                f"worker {odd[0]} and the chief are out of step: one has left out some training "
                "that the other does. Every worker must ask for the same trainings and epochs."
            )
        starts = np.cumsum(lengths) - lengths
        words = np.zeros(_rounded(int(lengths.sum()) // 8 + 1), np.int64)
        words.view(np.uint8)[starts[self.index] :][: len(data)] = np.frombuffer(data, np.uint8)
        parts = np.split(self.total(words).view(np.uint8), starts + lengths)
        return [part.tobytes() for part in parts[:-1]]

    def gather_arrays(self, arrays: Arrays) -> list[Arrays]:
        """Return what each worker gave. Their names and shapes may differ."""
        own = BytesIO()
        for array in (np.array([*arrays], str), *arrays.values()):
            np.save(own, array, allow_pickle=False)
        files = map(BytesIO, self.gather(own.getvalue(), "arrays"))
        return [{name: np.load(file) for name in np.load(file).tolist()} for file in files]

    def chiefs_arrays(self, arrays: Arrays) -> Arrays:
        """Return the arrays that the chief gave."""
        return self.gather_arrays(arrays if self.is_chief else {})[0] if self.size > 1 else arrays

    def chiefs(self, make: Callable[[], T]) -> T:
        """Call `make` on the chief alone, and give every worker the result, as JSON keeps it."""
        if self.size == 1:
            return make()
        with _at_work(_ALONE):
            text = json.dumps(make(), default=_plain) if self.is_chief else ""
        found: T = json.loads(self.gather(text.encode(), "result")[0])
        return found

    def agree(self, what: str, value: object) -> None:
        """Stop every worker, unless `value` has the same text on all."""
        digests = self.gather(sha256(str(value).encode()).digest(), what)
        if odd := [at for at, digest in enumerate(digests) if digest != digests[0]]:
            raise UserError(
                f"worker {odd[0]} and the chief differ in {what}. "
                "Give every worker the same files, command and versions."
            )


_ALONE = Team()
_CURRENT: ContextVar[Team | None] = ContextVar("team", default=None)


def team() -> Team:
    """Return the team that is at work: outside `joined`, a team of one."""
    return _CURRENT.get() or _ALONE


@contextmanager
def joined() -> Iterator[Team]:
    """Join the cluster that `TF_CONFIG` names, if any. It shares every training in the block.

    The first such block must come before TensorFlow has made a tensor.
    """
    if _CURRENT.get() or not (cluster := Cluster.from_environment()):
        yield team()
        return
    # The package that has the trainer has the channel too.
    channel: Team = installed().find("predict", "task").load().join(cluster)
    with _at_work(channel), channel.working():
        yield channel


@contextmanager
def _at_work(workers: Team) -> Iterator[None]:
    token = _CURRENT.set(workers)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def _plain(value: Any) -> Any:
    return np.asarray(value).tolist()


def _rounded(length: int) -> int:
    """Round up by a quarter at most, since a channel prepares for each length anew."""
    unit = max(2 ** length.bit_length() // 8, 512)
    return length + -length % unit
