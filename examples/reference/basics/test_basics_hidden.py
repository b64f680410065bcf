"""The hidden checks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.checks import agrees_with_reference, question

lists = st.lists(st.integers(-5, 5))

test_every_square = agrees_with_reference("SQUARES", points=0.5, title="Every square is right.")
test_any_median = agrees_with_reference("median", lists, points=1.5)
test_any_repeats = agrees_with_reference("remove_repeats", lists, points=1, examples=[([1, 1, 1, 1],)])


@question("Account", points=2)
@given(data=st.data())
def test_any_history(student, data):
    """A new account starts empty, and can be emptied again but no further."""
    account, balance = student.Account(), 0
    for amount in data.draw(st.lists(st.integers(1, 50), min_size=1, max_size=3)):
        account.deposit(amount)
        taken = data.draw(st.sampled_from([balance + amount, 1]))
        account.withdraw(taken)
        balance += amount - taken
    assert account.balance == balance
    with pytest.raises(student.Overdrawn):
        account.withdraw(balance + 1)
