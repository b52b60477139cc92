"""The solution of h = tanh(P h W + d), differentiated without storing the iterations."""

from collections.abc import Callable
from typing import Any

from keras import ops

from ruleweave_keras import Edges, Tensor, gather, pool, propagate


def equilibrium(
    drive: Tensor, kernel: Tensor, links: Edges, tolerance: float, iterations: int
) -> Tensor:
    """Return h, for d = `drive`, W = `kernel` and P = `links`, which must make a contraction.

    The gradient is Almeida's and Pineda's: the gradient g that enters h is replaced by the solution
    of u = g + Jᵀ u, where J is the Jacobian of one step. It can be differentiated once more.
    """

    def forth(rows: Tensor, slope: Tensor, kernel: Tensor, weights: Tensor) -> Tensor:
        """J rows, where tanh has this slope."""
        return slope * ops.matmul(propagate(rows, links._replace(weights=weights)), kernel)

    def back(rows: Tensor, slope: Tensor, kernel: Tensor, weights: Tensor) -> Tensor:
        """Jᵀ rows."""
        sent = gather(ops.matmul(rows * slope, ops.transpose(kernel)), links.receivers)
        return pool(sent * weights[:, None], links.senders, links.count)

    def step(states: Tensor, drive: Tensor, kernel: Tensor, weights: Tensor) -> Tensor:
        return ops.tanh(forth(states, 1.0, kernel, weights) + drive)

    def solve(way: Callable[..., Tensor], *given: Tensor) -> Tensor:
        """Return the u = g + way(u, ...), for `given` = (g, ...)."""
        start, *rest = (ops.stop_gradient(ops.convert_to_tensor(each)) for each in given)
        return iterate(lambda u: start + way(u, *rest), start, tolerance, iterations)

    def implicit(stepped: Tensor, way: Callable[..., Tensor], *given: Tensor) -> Tensor:
        """Give one step from a solution the gradient of the solution itself."""

        @ops.custom_gradient
        def passed(stepped: Tensor, *given: Tensor) -> Any:
            return stepped, lambda g: (solve(way, g, *given), *map(ops.zeros_like, given))

        return passed(stepped, *map(ops.stop_gradient, given))

    @ops.custom_gradient
    def solution(drive: Tensor, kernel: Tensor, weights: Tensor) -> Any:
        fixed = [*map(ops.stop_gradient, (drive, kernel, weights))]
        settled = iterate(lambda h: step(h, *fixed), ops.tanh(fixed[0]), tolerance, iterations)

        def gradient(upstream: Tensor) -> Any:
            # Each `implicit` changes no value. It serves a second derivative.
            upstream = ops.convert_to_tensor(upstream)
            stepped = step(settled, drive, kernel, weights)
            states = implicit(stepped, back, 1 - ops.square(settled), kernel, weights)
            jacobian = (slope := 1 - ops.square(states)), kernel, weights
            stepped = upstream + back(solve(back, upstream, *jacobian), *jacobian)
            pull = slope * implicit(stepped, forth, *jacobian)
            received = propagate(states, links._replace(weights=weights))
            sent = gather(ops.matmul(states, kernel), links.senders)
            dots = ops.sum(sent * gather(pull, links.receivers), axis=1)
            return pull, ops.matmul(ops.transpose(received), pull), dots

        return settled, gradient

    # Half precision is too coarse for the test of convergence.
    return ops.cast(solution(ops.cast(drive, "float32"), kernel, links.weights), drive.dtype)


def iterate(step: Callable[[Tensor], Tensor], start: Tensor, tolerance: float, most: int) -> Tensor:
    """Repeat `step` until no entry moves by more than `tolerance` times the largest."""

    def advance(old: Tensor, moving: Tensor) -> tuple[Tensor, Tensor]:
        new = ops.reshape(step(old), ops.shape(start))  # A loop's variables must keep their shape.
        return new, ops.any(ops.abs(new - old) > tolerance * ops.max(ops.abs(new), initial=0))

    first = start, ops.convert_to_tensor(True)
    return ops.while_loop(lambda _, moving: moving, advance, first, maximum_iterations=most)[0]
