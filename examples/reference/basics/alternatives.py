"""Other right answers."""

from autograder.checks import alternative


@alternative("median")
def by_cases(numbers):
    if len(numbers) == 0:
        raise ValueError("no numbers")
    ordered, middle = sorted(numbers), len(numbers) // 2
    return ordered[middle] if len(numbers) % 2 else (ordered[middle - 1] + ordered[middle]) / 2


@alternative("remove_repeats")
def from_the_back(items):
    for index in reversed(range(len(items))):
        if items[index] in items[:index]:
            del items[index]
