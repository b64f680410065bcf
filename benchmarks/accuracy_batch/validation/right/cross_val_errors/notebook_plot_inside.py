import numpy as np
import matplotlib.pyplot as plt
# %%
%matplotlib inline
# %%
def cross_val_errors(x, y, degree, splits):
    e = np.zeros(len(splits))
    for i,(t,v) in enumerate(splits):
        e[i] = ((np.poly1d(np.polyfit(x[t],y[t],degree))(x[v])-y[v])**2).mean()
    plt.plot(e, '.-')
    return e
# %%
cross_val_errors(x_all, y_all, 3, folds5)
