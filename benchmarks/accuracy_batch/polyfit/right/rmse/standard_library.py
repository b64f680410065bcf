import math


def rmse(y, y_pred):
    return math.dist(y, y_pred) / math.sqrt(len(y))
