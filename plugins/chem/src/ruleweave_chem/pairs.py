"""Finding each edge's reverses with tensor operations, so that a model needs no further input."""

from keras import ops

from ruleweave_keras import Tensor, gather


def numbered_pairs(senders: Tensor, receivers: Tensor) -> tuple[Tensor, Tensor]:
    """Number the pairs of nodes that edges join, in order, from 1 up to at most the edge count.

    Returns:
        For each edge i → j, the number of (i, j); and that of (j, i), or 0 if no edge goes so.
    """
    count = ops.shape(senders)[0]
    starts, ends = ops.concatenate([senders, receivers]), ops.concatenate([receivers, senders])
    # Two stable sorts, since one key for both ends would overflow 32 bits.
    order = ops.argsort(ends)
    order = gather(order, ops.argsort(gather(starts, order)))
    starts, ends = gather(starts, order), gather(ends, order)
    first = ops.arange(2 * count) == 0
    changes = (starts != ops.roll(starts, 1, 0)) | (ends != ops.roll(ends, 1, 0))
    opens = ops.cast(first | changes, "int32")
    # A run of one pair opens with an edge, if any edge goes that way, and else with a reversal.
    edges = opens * ops.cast(order < count, "int32")
    runs = ops.cumsum(opens) - 1
    numbers = gather(ops.segment_sum(edges * ops.cumsum(edges), runs, 2 * count), runs)
    unsorted = ops.segment_sum(numbers, order, 2 * count)
    return unsorted[:count], unsorted[count:]
