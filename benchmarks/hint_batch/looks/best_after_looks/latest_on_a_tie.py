def best_after_looks(test_rmse, true_rmse, looks):
    history = []
    best = (float("inf"), None)
    for seen, actual in zip(test_rmse, true_rmse):
        if seen <= best[0]:
            best = (seen, actual)
        history.append(best)
    return [history[m - 1][0] for m in looks], [history[m - 1][1] for m in looks]
