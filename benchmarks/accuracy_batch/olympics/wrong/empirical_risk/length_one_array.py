# It returns an array of length one.
def empirical_risk(w, Phi, y):
    return sum((y - Phi @ w).reshape(-1, 1) ** 2) / len(y)
