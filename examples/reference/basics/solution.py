"""Introductory Python: lists, an exception and a class."""


def median(numbers: list[float]) -> float:
    """Return the middle number in order of size, or the mean of the middle two.

    Raise ValueError if there are no numbers.

    >>> median([9, 1, 4, 2])
    3.0
    """
    if not numbers:
        raise ValueError("an empty list has no median")
    ordered, middle = sorted(numbers), len(numbers) // 2
    return (ordered[middle] + ordered[-middle - 1]) / 2


def remove_repeats(items: list[int]) -> None:
    """Change the list so that only the first of each value remains. Return nothing.

    >>> items = [3, 1, 3, 3, 2]
    >>> remove_repeats(items)
    >>> items
    [3, 1, 2]
    """
    items[:] = dict.fromkeys(items)


# A list of the squares of 1 to 10, in order.
SQUARES = [number**2 for number in range(1, 11)]


class Overdrawn(ValueError):
    """A withdrawal was larger than the balance."""

    def __init__(self, shortfall: int) -> None:
        """Keep the missing amount as `shortfall`."""
        super().__init__(f"short by {shortfall}")
        self.shortfall = shortfall


class Account:
    """A bank account, which starts empty."""

    def __init__(self) -> None:
        """Start `history`, the list of all changes so far: deposits are positive, withdrawals negative."""
        self.history: list[int] = []

    @property
    def balance(self) -> int:
        """The money in the account."""
        return sum(self.history)

    def deposit(self, amount: int) -> None:
        """Pay in a positive amount."""
        self.history.append(amount)

    def withdraw(self, amount: int) -> None:
        """Take out a positive amount. If there is too little, change nothing and raise Overdrawn."""
        if amount > self.balance:
            raise Overdrawn(amount - self.balance)
        self.history.append(-amount)
