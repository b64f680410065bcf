# It divides by the number of nonzero errors.
import math


def rmse(y, y_pred):
    squares = [(a - b) ** 2 for a, b in zip(y, y_pred) if a != b]
    return math.sqrt(sum(squares) / len(squares)) if squares else 0.0
