import math


def rmse(y, y_pred):
    total = 0
    for a, b in zip(y, y_pred):
        total += (a - b) ** 2
    return math.sqrt(total) / len(y)
