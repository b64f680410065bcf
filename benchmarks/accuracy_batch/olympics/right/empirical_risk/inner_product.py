def empirical_risk(w, Phi, y):
    r = y - Phi @ w
    return r @ r / len(r)
