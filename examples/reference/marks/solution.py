def letter(mark: int) -> str:
    """Return "A" for a mark of 70 or more, "B" for 40 or more, and otherwise "F".

    Raise ValueError if the mark is not between 0 and 100.
    """
    if not 0 <= mark <= 100:
        raise ValueError(f"mark must be between 0 and 100, not {mark}")
    return "A" if mark >= 70 else "B" if mark >= 40 else "F"


def total(marks: list[int]) -> int:
    """Return the sum of the marks. Use recursion, and no loop."""
    return marks[0] + total(marks[1:]) if marks else 0
