"""Reference solution: fitting polynomials, and scoring them on training and test data."""

import numpy as np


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
    x = np.linspace(0, 1, n)
    return x, np.sin(2 * np.pi * x) + rng.normal(scale=noise, size=n)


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
    return np.vander(x, degree + 1, increasing=True)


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
    return np.linalg.lstsq(design_matrix(x, degree), y)[0]


def predict(w: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Evaluate the polynomial with weights w, constant first, at each point of x.

    Return an array of shape (len(x),) whose entry i is w[0] + w[1] x[i] + w[2] x[i]² + ...

    >>> predict(np.array([1.0, 0.0, 2.0]), np.array([0.0, 1.0, 3.0]))  # 1 + 2 x²
    array([ 1.,  3., 19.])
    """
    return design_matrix(x, len(w) - 1) @ w


def rmse(y: np.ndarray, y_pred: np.ndarray) -> float:
    """Score the predictions y_pred of the values y by their root-mean-square error.

    Return one number: the square root of the mean over i of (y[i] - y_pred[i])².

    >>> rmse(np.array([3.0, 2.0]), np.array([2.0, 9.0]))  # errors of 1 and -7
    5.0
    """
    return float(np.sqrt(np.mean((y - y_pred) ** 2)))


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
    fits = [fit_poly(x_train, y_train, degree) for degree in degrees]
    train_rmse = np.array([rmse(y_train, predict(w, x_train)) for w in fits])
    test_rmse = np.array([rmse(y_test, predict(w, x_test)) for w in fits])
    return train_rmse, test_rmse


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
    # Each penalty term is the squared error of one extra row. Unlike the normal equations, this does not
    # square the condition number.
    penalty_rows = np.sqrt(penalty) * np.eye(degree + 1)[1:]
    rows = np.vstack([design_matrix(x, degree), penalty_rows])
    return np.linalg.lstsq(rows, np.concatenate([y, np.zeros(degree)]))[0]
