import numpy as np
# %%
def rmse(y, y_pred):
    return float(np.sqrt(np.mean(np.square(y-y_pred))))
# %%
from sklearn.metrics import mean_squared_error
mean_squared_error([3,2],[2,9], squared=False)
# %%
np.mean?
