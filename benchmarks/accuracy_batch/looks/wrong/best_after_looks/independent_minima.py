# true is the lowest true_rmse instead of the kept variant's.
def best_after_looks(test_rmse, true_rmse, looks):
    return [test_rmse[:m].min() for m in looks], [true_rmse[:m].min() for m in looks]
