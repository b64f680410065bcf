"""Lists and classes

Replace each stub with your own code. To check your work, run `python -m autograder check` or `pytest`.

- Leave your arguments as you found them, unless the question says otherwise.
- Types count: a tuple is not a list.
"""


# 3 points
def median(numbers: list[float]) -> float:
    """Return the middle number in order of size, or the mean of the middle two.

    Raise ValueError if there are no numbers.

    >>> median([9, 1, 4, 2])
    3.0
    """
    raise NotImplementedError


# 2 points
def remove_repeats(items: list[int]) -> None:
    """Change the list so that only the first of each value remains. Return nothing.

    >>> items = [3, 1, 3, 3, 2]
    >>> remove_repeats(items)
    >>> items
    [3, 1, 2]
    """
    raise NotImplementedError


# 1 point
# A list of the squares of 1 to 10, in order.
SQUARES = ...


# 0.5 points
class Overdrawn(ValueError):
    """A withdrawal was larger than the balance."""

    def __init__(self, shortfall: int) -> None:
        """Keep the missing amount as `shortfall`."""
        raise NotImplementedError


# 4 points
class Account:
    """A bank account, which starts empty."""

    def __init__(self) -> None:
        """Start `history`, the list of all changes so far: deposits are positive, withdrawals negative."""
        raise NotImplementedError

    @property
    def balance(self) -> int:
        """The money in the account."""
        raise NotImplementedError

    def deposit(self, amount: int) -> None:
        """Pay in a positive amount."""
        raise NotImplementedError

    def withdraw(self, amount: int) -> None:
        """Take out a positive amount. If there is too little, change nothing and raise Overdrawn."""
        raise NotImplementedError
