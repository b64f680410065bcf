"""Libraries' objects work in a check as they do in one process."""

import pickle

import numpy as np
import pytest
import sympy
from rpc_helpers import create_client, make_remote
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.linear_model import Lasso, Ridge
from test_values import evaluate_literal, round_trip

from autograder.checks import assert_same
from autograder.rpc.codecs.library_objects import PickledObject
from autograder.rpc.codecs.numpy_types import EncodedArray
from autograder.rpc.codecs.references import SenderReference
from autograder.rpc.codecs.sparse import EncodedSparseMatrix
from autograder.rpc.codecs.sympy_types import EncodedSymPy
from autograder.rpc.failures import SubmissionFailure
from autograder.rpc.messages import Returned
from autograder.rpc.proxies import ProxyAwareType

with np.printoptions():  # the import changes them for the whole process
    from datascience import Table

X, Y = np.array([[0.0], [1.0], [2.0]]), np.array([0.0, 2.0, 5.0])
x, n = sympy.Symbol("x"), sympy.Symbol("n", integer=True)
EXPRESSIONS = [
    (x + 1) ** 2 / (3 - x) + sympy.pi * sympy.sqrt(2) - sympy.Float("0.1"),
    sympy.Eq(sympy.Function("y")(x).diff(x, 2), sympy.exp(-x) * sympy.sin(n * x)),
    sympy.Piecewise((x, x > 0), (sympy.oo, True)),
    sympy.Integral(x**2, (x, 0, sympy.Rational(1, 3))),
    sympy.FiniteSet(1, sympy.I) | sympy.Interval(2, 3),
    sympy.Matrix([[1, x], [0, 2]]),
]
MATRICES = [sparse.csr_matrix([[0, 1.5], [2, 0]]).asformat(name) for name in ("csr", "csc", "coo", "lil", "dok", "dia")]
TABLE = Table().with_columns("name", ["a", "b"], "count", [1, 2])


@pytest.mark.parametrize(
    "value", [*EXPRESSIONS, *MATRICES, sparse.csr_array([[0, 1]]), TABLE], ids=lambda v: type(v).__name__
)
def test_a_value_crosses_as_a_copy_of_its_type(value):
    assert type(round_trip(value)) is type(value)
    assert_same(round_trip(value), value)


@pytest.mark.parametrize("value", [EXPRESSIONS[1], EXPRESSIONS[5], MATRICES[0], TABLE], ids=lambda v: type(v).__name__)
def test_a_value_can_be_pasted(value):
    assert_same(evaluate_literal(value), value)


@pytest.mark.parametrize(
    ("actual", "expected", "difference"),
    [
        (2 * MATRICES[1], MATRICES[0], r"entry \(0, 1\) differs"),
        (TABLE.with_column("count", [1, 3]), TABLE, "column 'count' differs"),
        (x + 1, x, r"sympy.S\('x \+ 1'\)"),
        (Ridge(2), Ridge(1), "its `alpha` is 2"),
        (Lasso(1), Ridge(1), "Lasso where there should be Ridge"),
        (Ridge(), Ridge().fit(X, Y), "it is not fitted"),
        (Ridge().fit(X, -Y), Ridge().fit(X, Y), "its `coef_` is"),
    ],
)
def test_a_difference_is_named(actual, expected, difference):
    with pytest.raises(AssertionError, match=difference):
        assert_same(make_remote(lambda: actual)(), expected)


def test_a_fitted_estimator_has_its_class_and_its_methods():
    model = make_remote(lambda estimator: estimator.fit(X, Y))(Ridge(0.5))
    assert isinstance(model, Ridge) and isinstance(model, BaseEstimator) and not isinstance(model, Lasso)
    assert ProxyAwareType(model) is Ridge
    assert_same(model.predict(X), Ridge(0.5).fit(X, Y).predict(X))
    assert_same(model, Ridge(0.5).fit(X, Y))


def test_a_students_subclass_is_an_instance_but_not_that_type():
    model = make_remote(type("Custom", (Ridge,), {"__module__": "submission"}))()
    assert isinstance(model, Ridge) and ProxyAwareType(model) is not Ridge


def receive_value(encoded):
    return create_client(lambda *_: Returned(encoded)).get_attribute("f")()


@pytest.mark.parametrize("claimed_class", ["builtins:list", "numpy:ndarray", "fractions:Fraction", "pathlib:Path"])
def test_a_proxy_cannot_claim_to_be_plain_data(claimed_class):
    assert receive_value(SenderReference(0, "", claimed_class)).__class__.__name__ == "RemoteProxy"


ONE, FAR = (EncodedArray.from_array(np.array([number])) for number in (1, 10**6))


@pytest.mark.parametrize(
    "encoded",
    [
        PickledObject(pickle.dumps(1), "", ""),
        EncodedSparseMatrix("csr", False, (2, 2), [FAR, ONE], ONE),
        EncodedSparseMatrix("csr", False, (10**12, 2), [ONE, ONE], ONE),
        EncodedSymPy("class", "Add", ["1 + 1"]),
        EncodedSymPy("class", "sympify", [EncodedSymPy("singleton", "One", [])]),
        EncodedSymPy("function", "eval", []),
        EncodedSymPy("symbol", "open('x')", []),
    ],
)
def test_an_unsafe_value_is_refused(encoded):
    with pytest.raises(SubmissionFailure):
        receive_value(encoded)
