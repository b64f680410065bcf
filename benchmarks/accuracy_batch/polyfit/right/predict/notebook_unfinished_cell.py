import numpy as np
import matplotlib.pyplot as plt
# %%
def predict_v2(w, x):
    for i in range(len(x)
# %%
def predict(w, x):
    return np.dot(design_matrix(x, len(w)-1), w)
# %%
%%time
grid = np.linspace(-1,1,50)
plt.plot(grid, predict(np.array([1.,0,2]), grid))
