import numpy as np
# %%
def grid_search(x, y, degrees, splits):
    means, se = np.zeros(len(degrees)), np.zeros(len(degrees))
    for j, d in enumerate(degrees):
        e = cross_val_errors(x, y, d, splits)
        means[j], se[j] = np.mean(e), np.std(e)/np.sqrt(len(e)-1)
        print(d, means[j], "+-", se[j])
    return np.array(degrees)[np.argmin(means)], means, se
# %%
# one standard error rule?
thr = means[best] +
# %%
%pwd
