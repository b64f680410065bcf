import math
import numpy as np
import matplotlib.pyplot as plt
# %%
def win_probability(Phi, y, phi_new, pace):
    w, *_ = np.linalg.lstsq(Phi, y, rcond=None)
    mu, sd = phi_new@w, np.linalg.norm(y-Phi@w)/len(y)**.5
    t = np.linspace(mu-4*sd, mu+4*sd, 100)
    plt.plot(t, np.exp(-((t-mu)/sd)**2/2)); plt.axvline(pace)
    plt.show()
    return (1+math.erf((mu-pace)/sd/math.sqrt(2)))/2
# %%
from scipy.stats import norm
print(norm.sf(1), win_probability(np.ones((2,1)), np.array([3.,4]), np.ones(1), 4.))
# %%
turing_pace = 2h46m03s / 42.195
