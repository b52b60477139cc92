"""Making batches in other threads while a step runs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from math import prod
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

_THREADS, _AHEAD = 2, 2
_ALIGNMENT, _LEAST_LENT = 64, 2**20


def prefetched(make: Callable[[Any], Any], keys: Iterable[Any]) -> Iterator[Any]:
    """Yield the dict `make(key)` for each key, in order, with its arrays as tensors."""

    def tensors(key: Any) -> Any:
        batch = make(key)  # Keras would take a subclass of dict for a leaf.
        return type(batch)(keras.tree.map_structure(_tensor, dict(batch)))

    with ThreadPoolExecutor(_THREADS) as pool:
        pending: deque[Any] = deque()
        for key in keys:
            pending.append(pool.submit(tensors, key))
            if len(pending) > _AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def aligned(shape: tuple[int, ...]) -> NDArray[np.float32]:
    """Return an empty array that starts where TensorFlow can use it without a copy."""
    raw = np.empty(4 * prod(shape) + _ALIGNMENT, np.uint8)
    start = -raw.ctypes.data % _ALIGNMENT
    return raw[start : start + 4 * prod(shape)].view(np.float32).reshape(shape)


def _tensor(array: NDArray[Any]) -> Any:
    """Copying a batch's features would take as long as gathering them, so they are lent."""
    large = array.nbytes >= _LEAST_LENT and array.flags.carray
    if large and not array.ctypes.data % _ALIGNMENT and keras.config.backend() == "tensorflow":
        import tensorflow as tf

        return tf.experimental.dlpack.from_dlpack(array.__dlpack__())
    return ops.convert_to_tensor(array)
