"""Why training error lies

Replace each stub with your own code. To check your work, run `python -m autograder check` or `pytest`.

- Data come as 1-D NumPy arrays of floats, possibly of length one, and `degrees` as a non-empty list
  of ints. Nothing need be sorted, and `x` may lie outside [0, 1].
- Take all randomness from `rng`, a `numpy.random.Generator`. Generators with the same seed must
  give the same result, and a second call with the same generator must give a fresh draw. Which
  draws you make is up to you.
- Leave your arguments as you found them (drawing from `rng` is fine), and remember nothing from one
  call to the next. You may print: it is ignored.
- The values and their shape count, and the container does not: a list or tuple is as good as an
  array. But shape `(n, 1)` is not `(n,)`, an array of length one is not a number, and a set will
  not do.
- The checks pass only valid input, so you need not test for anything else. Any standard
  least-squares method in double precision is accurate enough. Do not round, and do not add a small
  constant for stability.
- Use NumPy and the standard library. A graded function may not use `sklearn`, `numpy.polyfit` or
  `numpy.polynomial`; elsewhere in the notebook, anything goes. `numpy.vander`, `numpy.polyval` and
  `numpy.linalg` are allowed.
"""

import numpy as np


# 4 points
def make_data(n: int, noise: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Measure one period of a sine wave, with noise, at n equally spaced points.

    Return (x, y), each of shape (n,), where n >= 2. x rises from 0 to 1, both included, and

        y[i] = sin(2π x[i]) + e[i].

    The e[i] are independent Gaussian draws from rng, with mean 0 and standard deviation noise >= 0.

    >>> x, y = make_data(5, 0.0, np.random.default_rng(0))
    >>> x
    array([0.  , 0.25, 0.5 , 0.75, 1.  ])
    >>> np.allclose(y, [0, 1, 0, -1, 0])
    True
    """
    raise NotImplementedError


# 3 points
def design_matrix(x: np.ndarray, degree: int) -> np.ndarray:
    """Tabulate the powers of x: one row for each point, one column for each power.

    Return an array of shape (len(x), degree + 1) whose columns are 1, x, x², ..., x^degree, in that order.
    It has two dimensions for every degree >= 0, even when there is only one column.

    >>> design_matrix(np.array([2.0, 3.0]), 2)
    array([[1., 2., 4.],
           [1., 3., 9.]])
    >>> design_matrix(np.array([2.0, 3.0]), 0).shape
    (2, 1)
    """
    raise NotImplementedError


# 6 points
def fit_poly(x: np.ndarray, y: np.ndarray, degree: int) -> np.ndarray:
    """Fit a polynomial of the given degree >= 0 to the points (x, y) by least squares.

    Return the weights w, of shape (degree + 1,) and constant first, that minimise

        sum over i of (w[0] + w[1] x[i] + ... + w[degree] x[i]^degree - y[i])².

    >>> x, y = np.array([0.0, 1.0, 2.0]), np.array([1.0, 2.0, 6.0])
    >>> fit_poly(x, y, 1)  # the line 0.5 + 2.5 x
    array([0.5, 2.5])
    >>> fit_poly(x, y, 0)
    array([3.])
    """
    raise NotImplementedError


# 3 points
def predict(w: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Evaluate the polynomial with weights w, constant first, at each point of x.

    Return an array of shape (len(x),) whose entry i is w[0] + w[1] x[i] + w[2] x[i]² + ...

    >>> predict(np.array([1.0, 0.0, 2.0]), np.array([0.0, 1.0, 3.0]))  # 1 + 2 x²
    array([ 1.,  3., 19.])
    """
    raise NotImplementedError


# 2 points
def rmse(y: np.ndarray, y_pred: np.ndarray) -> float:
    """Score the predictions y_pred of the values y by their root-mean-square error.

    Return one number: the square root of the mean over i of (y[i] - y_pred[i])².

    >>> rmse(np.array([3.0, 2.0]), np.array([2.0, 9.0]))  # errors of 1 and -7
    5.0
    """
    raise NotImplementedError


# 6 points
def error_curves(
    x_train: np.ndarray, y_train: np.ndarray, x_test: np.ndarray, y_test: np.ndarray, degrees: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Fit a polynomial of each degree to the training data alone, and score it on both data sets.

    Return (train_rmse, test_rmse), each of shape (len(degrees),). Entry j belongs to degrees[j]: keep the
    order that you are given. The two data sets may differ in size.

    >>> x_train, y_train = np.array([0.0, 1.0]), np.array([0.0, 2.0])
    >>> x_test, y_test = np.array([2.0]), np.array([1.5])
    >>> train_rmse, test_rmse = error_curves(x_train, y_train, x_test, y_test, [1, 0])
    >>> np.round(train_rmse, 6)  # the line 2 x, then the constant 1
    array([0., 1.])
    >>> np.round(test_rmse, 6)
    array([2.5, 0.5])
    """
    raise NotImplementedError


# 6 points
def fit_ridge(x: np.ndarray, y: np.ndarray, degree: int, penalty: float) -> np.ndarray:
    """Fit a polynomial as fit_poly does, but charge a price for large weights.

    Return the weights w, of shape (degree + 1,) and constant first, that minimise

        (the sum of squared errors) + penalty * (w[1]² + ... + w[degree]²).

    The errors are summed, not averaged, and the constant w[0] is not penalised. penalty >= 0, and when it
    is positive there may be more weights than points (degree >= len(x)).

    >>> x, y = np.array([-1.0, 1.0]), np.array([1.0, 5.0])
    >>> fit_ridge(x, y, 1, 0.0)
    array([3., 2.])
    >>> fit_ridge(x, y, 1, 2.0)  # the slope shrinks
    array([3., 1.])
    """
    raise NotImplementedError


# A friend fits a polynomial of degree 9 to ten points and reports a training RMSE of zero. What
# does that tell you about the model's error on new data, and why? Name two changes that would
# probably raise the training error and lower the test error, and point to the figure that supports
# each.
ANSWER_zero_training_error = """
Write your answer here.
"""


# Describe a prediction task from your own field or daily life in which future data would not come
# from the same distribution as the training data. Would a test set, drawn at random from the data
# that you already have, warn you? Explain.
ANSWER_broken_contract = """
Write your answer here.
"""
