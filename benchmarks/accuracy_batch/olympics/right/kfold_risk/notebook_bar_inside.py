import numpy as np
import matplotlib.pyplot as plt
# %%
%matplotlib inline
# %%
def kfold_risk(Phi, y, fold_of):
    k = len(set(fold_of))
    risks = [holdout_risk(Phi, y, np.where(fold_of!=j)[0], np.where(fold_of==j)[0]) for j in range(k)]
    fig, ax = plt.subplots()
    ax.bar(range(k), risks)
    plt.close(fig)
    return sum(risks)/k
# %%
kfold_risk(Phi, y, ???)
