"""The public checks."""

import pytest

from autograder.checks import as_items, assert_same, question


@pytest.fixture
def account(student):
    account = student.Account()
    account.deposit(10)
    return account


@question("SQUARES", points=0.5)
def test_first_and_last_square(student):
    """There are ten, from 1 to 100."""
    squares = as_items(student.SQUARES, 10)
    assert_same([squares[0], squares[-1]], [1, 100], "the first and the last")


@question("median", points=1)
@pytest.mark.parametrize(("numbers", "middle"), [([7], 7), ([5, 1, 2], 2), ([9, 1, 4, 2], 3)])
def test_the_middle_number(student, numbers, middle):
    """It is the middle number, or the mean of the middle two."""
    assert student.median(numbers) == middle


@question("median", points=0.5)
def test_no_numbers(student):
    """An empty list is a ValueError."""
    with pytest.raises(ValueError):
        student.median([])


@question("remove_repeats", points=1)
def test_the_list_itself_changes(student):
    """The list itself is changed."""
    items = [3, 1, 3, 3, 2]
    student.remove_repeats(items)
    assert items == [3, 1, 2]


@question("Overdrawn", points=0.5)
def test_overdrawn_knows_the_shortfall(student):
    """Overdrawn is a ValueError that keeps the shortfall."""
    error = student.Overdrawn(5)
    assert isinstance(error, ValueError), "made something that is not a ValueError."
    assert error.shortfall == 5


@question("Account", points=1)
def test_money_comes_and_goes(account):
    """Deposits and withdrawals change the balance."""
    account.withdraw(3)
    assert account.balance == 7
    assert account.history == [10, -3]


@question("Account", points=1)
def test_too_large_a_withdrawal(student, account):
    """Too large a withdrawal raises Overdrawn and changes nothing."""
    with pytest.raises(student.Overdrawn) as exception_info:
        account.withdraw(14)
    assert exception_info.value.shortfall == 4
    assert account.balance == 10
