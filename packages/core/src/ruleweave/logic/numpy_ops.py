"""NumPy under the names of `keras.ops`, so that one `Semantics` runs on both."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def __getattr__(name: str) -> Any:
    return getattr(np, name)


def sigmoid(x: NDArray[Any]) -> NDArray[Any]:
    result: NDArray[Any] = np.exp(-np.logaddexp(0, -x))
    return result


def stop_gradient(x: NDArray[Any]) -> NDArray[Any]:
    return x


def segment_sum(data: NDArray[Any], ids: NDArray[Any], num_segments: int) -> NDArray[Any]:
    result = np.zeros((num_segments, *data.shape[1:]), data.dtype)
    np.add.at(result, ids, data)
    return result


def segment_max(data: NDArray[Any], ids: NDArray[Any], num_segments: int) -> NDArray[Any]:
    result = np.full((num_segments, *data.shape[1:]), -np.inf, data.dtype)
    np.maximum.at(result, ids, data)
    return result
