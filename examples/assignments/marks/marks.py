"""Marks

Replace each stub with your own code. To check your work, run `python -m autograder check` or `pytest`.

Do not use `sum`, `sorted` or `list.sort`.
"""


# 2 points
def letter(mark: int) -> str:
    """Return "A" for a mark of 70 or more, "B" for 40 or more, and otherwise "F".

    Raise ValueError if the mark is not between 0 and 100.
    """
    raise NotImplementedError


# 2 points
def total(marks: list[int]) -> int:
    """Return the sum of the marks. Use recursion, and no loop."""
    raise NotImplementedError
