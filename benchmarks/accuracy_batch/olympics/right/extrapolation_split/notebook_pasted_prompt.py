import numpy as np
import matplotlib.pyplot as plt
# %%
>>> np.where(np.array([1984., 1972.]) <= 1980)
(array([1]),)
# %%
def extrapolation_split(years, last_train_year):
    idx = np.arange(len(years))
    plt.axvline(last_train_year)
    return idx[years<=last_train_year], idx[years>last_train_year]
