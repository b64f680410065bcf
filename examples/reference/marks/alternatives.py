from autograder.checks import alternative


@alternative("letter")
def counts_thresholds(mark):
    if mark not in range(101):
        raise ValueError("invalid mark")
    return "FBA"[(mark >= 40) + (mark >= 70)]
