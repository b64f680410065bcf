import numpy as np
import matplotlib.pyplot as plt
# %%
%matplotlib inline
# %%
def make_data(n, noise, rng):
    x = np.linspace(0,1,num=n)
    e = rng.standard_normal(n)*noise
    return (x, np.sin(2*np.pi*x)+e)
# %%
xx, yy = make_data(30, .2, np.random.default_rng(1))
plt.scatter(xx, yy); plt.title("my data")
plt.show()
# %%
plt.plot(xx, y_true)
