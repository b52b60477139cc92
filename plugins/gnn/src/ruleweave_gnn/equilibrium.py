"""The solution of h = tanh(P h W + d), differentiated without storing the iterations."""

from collections.abc import Callable
from typing import Any

from keras import ops

from ruleweave_keras import Edges, Tensor, gather, pool, propagate


def equilibrium(
    drive: Tensor, kernel: Tensor, links: Edges, tolerance: float, iterations: int
) -> Tensor:
    """Return h, for d = `drive`, W = `kernel` and P = `links`, which must make a contraction.

    The gradient is Almeida's and Pineda's: one step is taken from the solution, and the gradient g
    that enters it is replaced by the solution of u = g + Jᵀ u, where J is the step's Jacobian.
    """

    def step(states: Tensor, drive: Tensor, kernel: Tensor, weights: Tensor) -> Tensor:
        received = propagate(states, links._replace(weights=weights))
        return ops.tanh(ops.matmul(received, kernel) + drive)

    @ops.custom_gradient
    def implicit(states: Tensor, kernel: Tensor, weights: Tensor) -> Any:
        def gradient(upstream: Tensor) -> Any:
            upstream, slope = ops.convert_to_tensor(upstream), 1 - ops.square(states)

            def step_back(adjoint: Tensor) -> Tensor:
                back = gather(ops.matmul(adjoint * slope, ops.transpose(kernel)), links.receivers)
                return upstream + pool(back * weights[:, None], links.senders, links.count)

            adjoint = iterate(step_back, upstream, tolerance, iterations)
            return adjoint, ops.zeros_like(kernel), ops.zeros_like(weights)

        return states, gradient

    # Half precision is too coarse for the test of convergence.
    given = ops.cast(drive, "float32"), kernel, links.weights
    fixed = [ops.stop_gradient(each) for each in given]
    settled = iterate(lambda h: step(h, *fixed), ops.tanh(fixed[0]), tolerance, iterations)
    return ops.cast(implicit(step(ops.stop_gradient(settled), *given), *fixed[1:]), drive.dtype)


def iterate(step: Callable[[Tensor], Tensor], start: Tensor, tolerance: float, most: int) -> Tensor:
    """Repeat `step` until no entry moves by more than `tolerance` times the largest."""

    def advance(old: Tensor, moving: Tensor) -> tuple[Tensor, Tensor]:
        new = ops.reshape(step(old), ops.shape(start))  # A loop's variables must keep their shape.
        return new, ops.any(ops.abs(new - old) > tolerance * ops.max(ops.abs(new), initial=0))

    first = start, ops.convert_to_tensor(True)
    return ops.while_loop(lambda _, moving: moving, advance, first, maximum_iterations=most)[0]
