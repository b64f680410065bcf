def best_after_looks(test_rmse, true_rmse, looks):
    reported, true = [], []
    for m in looks:
        seen = {i: score for i, score in enumerate(test_rmse) if i <= m}
        kept = min(seen, key=seen.get)
        reported.append(seen[kept])
        true.append(true_rmse[kept])
    return reported, true
