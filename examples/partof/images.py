"""Digits, and non-digits made of the halves of two different digits."""

import gzip
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from sklearn.datasets import load_digits


class Wholes(NamedTuple):
    """Images [rows, side, side], and the digit that each of their halves is from, [rows, 2]."""

    images: np.ndarray
    pieces: np.ndarray

    @property
    def is_digit(self) -> np.ndarray:
        return self.pieces[:, 0] == self.pieces[:, 1]


def read_digits(folder: Path | None) -> tuple[np.ndarray, np.ndarray]:
    """Return the 10,000 digits of MNIST's `t10k` files, at half size; or else scikit-learn's."""
    if folder is None:
        digits = load_digits()
        return digits.images / 16, digits.target
    pixels, labels = (
        np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=header)
        for name, header in (("t10k-images-idx3-ubyte.gz", 16), ("t10k-labels-idx1-ubyte.gz", 8))
    )
    return pixels.reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4)) / 255, labels.astype(int)


def halves(side: int) -> np.ndarray:
    """Return the masks of the upper and the lower half, as [2, side, 1]."""
    return np.eye(2, dtype=np.float32).repeat(side // 2, axis=1)[:, :, None]


def spliced(images: np.ndarray, digits: np.ndarray, random: Generator) -> Wholes:
    """Give every second image the lower half of one that shows another digit."""
    donors = np.arange(len(digits))
    for row in donors[1::2].copy():
        donors[row] = random.choice(np.flatnonzero(digits != digits[row]))
    upper, lower = halves(images.shape[1])
    joined = upper * images + lower * images[donors]
    return Wholes(joined.astype(np.float32), np.column_stack([digits, digits[donors]]))


def split(images: np.ndarray, digits: np.ndarray, seed: int) -> list[Wholes]:
    """Return 100 wholes to validate on, 30% to test on, and the rest. They share no halves."""
    random = np.random.default_rng(seed)
    groups = np.split(random.permutation(len(digits)), [100, 100 + 3 * len(digits) // 10])
    return [spliced(images[rows], digits[rows], random) for rows in groups]
