import numpy as np
# %%
def error_curves(x_train, y_train, x_test, y_test, degrees):
    res = {}
    for d in degrees:
        w = fit_poly(x_train, y_train, d)
        res[d] = rmse(y_train, predict(w, x_train)), rmse(y_test, predict(w, x_test))
        print(f"degree {d}: {res[d]}")
    return [res[d][0] for d in degrees], [res[d][1] for d in degrees]
# %%
a, b = error_curves(np.array([0.,1]), np.array([0.,2]), np.array([2.]), np.array([1.5]), [1,0])
assert a == [0, 1] and b == [0.5, 2.5]  # why does this fail??
