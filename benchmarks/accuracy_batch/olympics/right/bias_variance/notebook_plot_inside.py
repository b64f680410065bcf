import numpy as np
import matplotlib.pyplot as plt
# %%
def bias_variance(predictions, truth):
    avg = np.average(predictions, axis=0)
    plt.plot(avg); plt.plot(truth, 'k--')
    b, v = ((avg-truth)**2).mean(), ((predictions-avg)**2).mean()
    assert np.isclose(b+v, ((predictions-truth)**2).mean())
    return b, v
# %%
bias_variance([[1,4],[3,8]], [2,2,2])
