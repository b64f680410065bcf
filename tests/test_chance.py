"""The statistical assertions accept samples of the expected distribution, and report how others deviate."""

import numpy as np
import pytest
from scipy import stats

from autograder.checks.chance import assert_distribution, assert_frequencies, assert_gaussian

SAMPLE_COUNT = 20_000


def assert_standard_uniform(samples):
    assert_distribution(samples, stats.uniform.cdf, "x")


def assert_standard_normal(samples):
    assert_gaussian(samples, 1, "x")


def assert_fair_die(rolls):
    assert_frequencies(np.bincount(rolls), SAMPLE_COUNT, 1 / 6, lambda face: f"rolls {face}")


@pytest.mark.parametrize(
    ("assertion", "right", "wrong", "expected_message"),
    [
        (assert_standard_uniform, stats.uniform(), stats.beta(1.2, 1), "of x at or below"),
        (assert_standard_normal, stats.norm(), stats.norm(0.1), "a mean of"),
        (assert_standard_normal, stats.norm(), stats.norm(0, 1.1), "a standard deviation of"),
        (assert_standard_normal, stats.norm(), stats.uniform(-(3**0.5), 12**0.5), "does not make x Gaussian"),
        (assert_fair_die, stats.randint(0, 6), stats.binom(5, 0.5), "by chance it would be 16.7%"),
    ],
)
def test_assertion_accepts_only_the_expected_distribution(assertion, right, wrong, expected_message):
    for seed in range(20):
        assertion(right.rvs(SAMPLE_COUNT, random_state=seed))
    with pytest.raises(AssertionError, match=expected_message):
        assertion(wrong.rvs(SAMPLE_COUNT, random_state=0))
