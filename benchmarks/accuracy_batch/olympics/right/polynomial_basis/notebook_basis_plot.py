import numpy as np
import matplotlib.pyplot as plt
# %%
def polynomial_basis(x, degree, offset, scale):
    z = x.copy(); z -= offset; z /= scale
    return np.column_stack([z**i for i in range(degree+1)])
# %%
yrs = np.arange(1896., 2020, 4)
plt.plot(yrs, polynomial_basis(yrs, 4, 1956., 60.)); plt.show()
# %%
polynomial_basis(yrs, 4)
