"""Operations on images of [count, height, width, channels]."""

import keras
from keras import ops

from ruleweave_keras.tensors import Tensor


def halved(side: int) -> int:
    return -(-side // 2)


def halving(images: Tensor, kernel: Tensor) -> Tensor:
    """Convolve with a kernel of [4, 4, channels, filters], at stride 2 and with `same` padding.

    A patch is four squares of 2 × 2 pixels, so this is four slices and one product of matrices,
    which with its gradient runs faster on a CPU than a convolution does.
    """
    _, height, width, channels = images.shape
    rows, columns = halved(height), halved(width)
    padded = ops.pad(images, [(0, 0), (1, 1 + height % 2), (1, 1 + width % 2), (0, 0)])
    squares = ops.reshape(padded, (-1, rows + 1, 2, columns + 1, 2 * channels))
    squares = ops.transpose(squares, (0, 1, 3, 2, 4))
    squares = ops.reshape(squares, (-1, rows + 1, columns + 1, 4 * channels))
    corners = [squares[:, y : y + rows, x : x + columns] for y in (0, 1) for x in (0, 1)]
    patches = ops.reshape(ops.concatenate(corners, axis=3), (-1, 16 * channels))
    matrix = ops.transpose(ops.reshape(kernel, (2, 2, 2, -1)), (0, 2, 1, 3))
    outputs = ops.matmul(patches, ops.reshape(matrix, (16 * channels, -1)))
    return ops.reshape(outputs, (-1, rows, columns, kernel.shape[3]))


def shifted(images: Tensor, share: float, seeds: keras.random.SeedGenerator) -> Tensor:
    """Move each image at random, by up to `share` of each side. Its border fills the gap."""
    count = ops.shape(images)[0]
    for axis in (1, 2):
        side = images.shape[axis]
        if reach := int(share * side):
            moves = keras.random.randint((count, 1), -reach, reach + 1, seed=seeds)
            places = ops.clip(ops.arange(side) + moves, 0, side - 1)
            places = places[:, :, None, None] if axis == 1 else places[:, None, :, None]
            images = ops.take_along_axis(images, places, axis)
    return images
