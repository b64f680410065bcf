def empirical_risk(w, Phi, y):
    m = Phi.shape[0]
    residual = Phi.dot(w) - y
    return residual.dot(residual) / (2 * m)
