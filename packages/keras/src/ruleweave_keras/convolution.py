"""Operations on images of [count, height, width, channels]."""

import keras
from keras import ops

from ruleweave_keras.primitives import gather
from ruleweave_keras.tensors import Tensor


def halved(side: int) -> int:
    return -(-side // 2)


def halving(images: Tensor, kernel: Tensor) -> Tensor:
    """Convolve with a kernel of [4, 4, channels, filters], at stride 2."""
    return ops.conv(images, kernel, strides=2, padding="same")


def halving_by_patches(images: Tensor, kernel: Tensor) -> Tensor:
    """Give what `halving` does, as one product of matrices. A patch is four squares of 2 × 2.

    Where XLA fuses the slices, this and its gradient are the faster on a CPU, and elsewhere not.
    """
    _, height, width, channels = images.shape
    rows, columns = halved(height), halved(width)
    padded = ops.pad(images, [(0, 0), (1, 1 + height % 2), (1, 1 + width % 2), (0, 0)])
    squares = ops.reshape(padded, (-1, rows + 1, 2, columns + 1, 2 * channels))
    squares = ops.transpose(squares, (0, 1, 3, 2, 4))
    squares = ops.reshape(squares, (-1, rows + 1, columns + 1, 4 * channels))
    corners = [squares[:, y : y + rows, x : x + columns] for y in (0, 1) for x in (0, 1)]
    patches = ops.reshape(ops.concatenate(corners, axis=3), (-1, 16 * channels))
    # With the filters first, the kernel's gradient does not transpose the patches.
    matrix = ops.transpose(ops.reshape(kernel, (2, 2, 2, 2 * channels, -1)), (4, 0, 2, 1, 3))
    outputs = ops.einsum("pk,fk->pf", patches, ops.reshape(matrix, (-1, 16 * channels)))
    return ops.reshape(outputs, (-1, rows, columns, kernel.shape[3]))


def shifted(images: Tensor, share: float, seeds: keras.random.SeedGenerator) -> Tensor:
    """Move each image at random, by up to `share` of each side. Its border fills the gap."""
    if not int(share * max(images.shape[1:3])):
        return images
    for _ in range(2):  # Whole lines are gathered, as single pixels would be slow.
        count, (side, *line) = ops.shape(images)[0], images.shape[1:]
        reach = int(share * side)
        moves = keras.random.randint((count, 1), -reach, reach + 1, seed=seeds)
        places = ops.clip(ops.arange(side) + moves, 0, side - 1) + side * ops.arange(count)[:, None]
        images = ops.swapaxes(gather(ops.reshape(images, (-1, *line)), places), 1, 2)
    return images
