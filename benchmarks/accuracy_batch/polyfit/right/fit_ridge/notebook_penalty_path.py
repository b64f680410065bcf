import numpy as np
import matplotlib.pyplot as plt
# %%
def fit_ridge(x, y, degree, penalty):
    A = np.array(design_matrix(x, degree))
    D = np.identity(degree+1); D[0,0] = 0
    return np.linalg.solve(A.T.dot(A)+penalty*D, A.T.dot(y))
# %%
%matplotlib inline
t = np.linspace(0,1,10)
lams = np.logspace(-6,2,20)
plt.semilogx(lams, [fit_ridge(t, np.sin(6*t), 5, l) for l in lams])
plt.show()
# %%
best_lambda = # TODO
