import numpy as np
import matplotlib.pyplot as plt
# %%
def loo_risk(Phi, y):
    H = Phi @ np.linalg.pinv(Phi)
    return float(np.mean(((y-H@y)/(1-np.diag(H)))**2))
# %%
P = np.vander(np.linspace(-1,1,12), 4)
plt.matshow(P @ np.linalg.pinv(P)); plt.show()
# %%
assert loo_risk(np.ones((3,1)), np.array([0.,2,4])) == 6.5, "hmm"
