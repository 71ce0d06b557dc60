"""What the compiled kernels share."""

import numpy as np
from numba import njit
from numpy import float32
from numpy.typing import NDArray

Array = NDArray[np.float32]

ONE = float32(1)
HALF = float32(0.5)
_NEGLIGIBLE = float32(1e-20)
_FLAT = float32(7.9)
_NUMERATOR = tuple(map(float32, (1.5406219e-08, 2.2008086e-05, 0.0035780855, 0.13449861)))
_DENOMINATOR = tuple(map(float32, (8.590055e-07, 0.00034221588, 0.0261888, 0.4678319)))

# Fused multiply-adds and no other fast maths, so that a NaN stays one.
kernel = njit(cache=True, fastmath={"contract"}, error_model="numpy")
helper = njit(fastmath={"contract"}, error_model="numpy")


@helper
def tanh(x: float32) -> float32:
    """Approximate tanh to within 4e-7 by a rational function, which unlike libm's can be vectorised."""
    x = _FLAT if x > _FLAT else -_FLAT if x < -_FLAT else x
    s, (a, b, c, d), (e, f, g, h) = x * x, _NUMERATOR, _DENOMINATOR
    return x * ((((a * s + b) * s + c) * s + d) * s + ONE) / ((((e * s + f) * s + g) * s + h) * s + ONE)


@helper
def flushed(x: float32) -> float32:
    """Round a tiny gradient to zero, since some processors are a hundred times slower on subnormal numbers."""
    return float32(0) if abs(x) < _NEGLIGIBLE else x
