import numpy as np
import matplotlib.pyplot as plt
# %%
def holdout_risk(Phi, y, train, val):
    w = np.linalg.pinv(Phi[train,:]) @ y[train]
    plt.scatter(y[val], Phi[val]@w)
    return empirical_risk(w, Phi[val,:], y[val])
# %%
holdout_risk(Phi_marathon, pace, tr, va)
# %%
%whos
