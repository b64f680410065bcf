import statistics


def bias_variance(predictions, truth):
    columns = predictions.T.tolist()
    return (statistics.fmean((statistics.fmean(c) - t) ** 2 for c, t in zip(columns, truth)),
            statistics.fmean(statistics.pvariance(c) for c in columns))
