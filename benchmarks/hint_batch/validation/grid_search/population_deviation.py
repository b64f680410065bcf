import math
import statistics


def grid_search(x, y, degrees, splits):
    scores = {d: list(map(float, cross_val_errors(x, y, d, splits))) for d in degrees}
    means = {d: sum(e) / len(e) for d, e in scores.items()}
    errors = [statistics.pstdev(e) / math.sqrt(len(e)) for e in scores.values()]
    return min(means, key=means.get), list(means.values()), errors
