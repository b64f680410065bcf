import numpy as np


def loo_risk(Phi, y):
    losses = []
    i = 0
    while i < len(y) - 1:
        w = np.linalg.pinv(np.vstack([Phi[:i], Phi[i + 1:]])) @ np.hstack([y[:i], y[i + 1:]])
        losses.append((y[i] - Phi[i] @ w) ** 2)
        i += 1
    return sum(losses) / len(losses)
