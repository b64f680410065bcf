"""Known mistakes."""

import solution

from autograder.checks import mistake


@mistake("median", "The middle of the list is the median only once the list is sorted.")
def not_sorted(numbers):
    if not numbers:
        raise ValueError
    middle = len(numbers) // 2
    return (numbers[middle] + numbers[-middle - 1]) / 2


@mistake("remove_repeats", "`items = ...` names a new list. To change the caller's, assign to `items[:]`.")
def rebinds_the_name(items):
    items = list(dict.fromkeys(items))


@mistake("remove_repeats", "A set has no order. The first of each value must stay where it was.")
def through_a_set(items):
    items[:] = set(items)


@mistake("Account")
class CannotBeEmptied(solution.Account):
    def withdraw(self, amount):
        if amount >= self.balance:
            raise solution.Overdrawn(amount - self.balance)
        self.history.append(-amount)
