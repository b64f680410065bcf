# A tie is broken by true_rmse.
def best_after_looks(test_rmse, true_rmse, looks):
    pairs = [min(zip(test_rmse[:m], true_rmse[:m])) for m in looks]
    return [p[0] for p in pairs], [p[1] for p in pairs]
