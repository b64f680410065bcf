import numpy as np
import matplotlib.pyplot as plt
# %%
def fit_poly(x, y, degree):
    A = np.asarray(design_matrix(x, degree))
    w = np.linalg.pinv(A) @ y
    plt.plot(x, y, 'o')
    plt.plot(x, A @ w, 'x')
    plt.show()
    return w
# %%
# compare with numpy (only here, not in the function)
a, b = np.array([0.,1,2]), np.array([1.,2,6])
print(np.polyfit(a, b, 1)[::-1], fit_poly(a, b, 1))
