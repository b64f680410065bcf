# It adds 1e-6 to the diagonal of the normal equations.
import numpy as np


def holdout_risk(Phi, y, train, val):
    A = Phi[train]
    return empirical_risk(np.linalg.solve(A.T @ A + 1e-6 * np.eye(A.shape[1]), A.T @ y[train]), Phi[val], y[val])
