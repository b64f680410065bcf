import math
import statistics


def rmse(y, y_pred):
    return statistics.mean(math.sqrt((a - b) ** 2) for a, b in zip(y, y_pred))
