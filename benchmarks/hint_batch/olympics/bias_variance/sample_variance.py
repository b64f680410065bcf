def bias_variance(predictions, truth):
    n_models, n_points = predictions.shape
    average = sum(predictions) / n_models
    spread = sum((row - average) ** 2 for row in predictions) / (n_models - 1)
    return [sum((average - truth) ** 2) / n_points, sum(spread) / n_points]
