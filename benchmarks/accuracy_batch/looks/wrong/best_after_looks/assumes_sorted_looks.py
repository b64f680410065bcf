# The scan assumes that looks is ascending.
def best_after_looks(test_rmse, true_rmse, looks):
    best, seen, kept = 0, 0, []
    for m in looks:
        while seen < m:
            if test_rmse[seen] < test_rmse[best]:
                best = seen
            seen += 1
        kept.append(best)
    return test_rmse[kept], true_rmse[kept]
