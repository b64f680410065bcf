import numpy as np
import matplotlib.pyplot as plt
# %%
>>> np.array([2.0, 3.0])[:, None] ** np.arange(3)
array([[1., 2., 4.],
       [1., 3., 9.]])
# %%
def design_matrix(x, degree):
    return x[:, None] ** np.arange(degree+1)
# %%
%time M = design_matrix(np.linspace(0,1,10), 4)
plt.imshow(M); plt.colorbar()
