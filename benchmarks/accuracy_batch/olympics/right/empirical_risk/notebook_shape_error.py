import numpy as np
# %%
np.ones((3,2)) @ np.ones(3)
# %%
def empirical_risk(w, Phi, y):
    return ((y.reshape(-1,1)-Phi@w.reshape(-1,1))**2).mean()
# %%
%timeit -n 5 -r 1 empirical_risk(np.ones(2), np.eye(2), np.ones(2))
