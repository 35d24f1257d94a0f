"""AdaGrad (Duchi et al. 2011), for NumPy arrays and for SIMD vectors in kernels."""

import numpy as np
from numba.extending import register_jitable

from tagferry.core.arrays import FloatArray
from tagferry.kernels.simd import divide_by_sqrt


@register_jitable(forceinline=True)  # type: ignore[untyped-decorator]
def compute_adagrad_step(
    gradient: FloatArray, squares: FloatArray, learning_rate: float, initial_accumulator: float
) -> tuple[FloatArray, FloatArray]:
    """Return the change of the weights, and the new sum of squared gradients."""
    squares = squares + gradient * gradient
    return divide_by_sqrt(gradient * learning_rate, squares + initial_accumulator), squares


class AdaGrad:
    """Maximizes an objective by updating `weights` in place."""

    def __init__(
        self, weights: FloatArray, *, learning_rate: float, initial_accumulator: float
    ) -> None:
        self._weights, self._squares = weights, np.zeros_like(weights)
        self._settings = learning_rate, initial_accumulator

    def ascend(self, gradient: FloatArray) -> None:
        """Take one step along the gradient."""
        step, self._squares = compute_adagrad_step(gradient, self._squares, *self._settings)
        self._weights += step
