"""Bounds on the rounding error of a least-squares fit, so that no right method fails and no wrong one passes."""

import numpy as np
from numpy.typing import NDArray

EPSILON = float(np.finfo(np.float64).eps)
SAFETY = 100


def fit_tolerance(design: NDArray[np.float64], y: NDArray[np.float64]) -> float:
    """Return a bound on one weight's error under the least accurate valid method, inverting the normal equations.

    That method loses a factor of the squared condition number, on weights no larger than |y| over the smallest
    singular value. A prediction at the features `phi` can be off by this bound times the sum of `abs(phi)`.
    """
    singular_values = np.linalg.svd(design, compute_uv=False)
    condition_number = singular_values[0] / singular_values[-1]
    return float(SAFETY * EPSILON * condition_number**2 * np.linalg.norm(y) / singular_values[-1])
