import numpy as np
import matplotlib.pyplot as plt
# %%
def estimate_risk(predict, draw, n_samples):
    data = draw(n_samples)
    loss = np.square(predict(data[0])-data[1])
    plt.plot(np.cumsum(loss)/np.arange(1,n_samples+1))
    plt.title("running estimate"); plt.show()
    return loss.mean()
# %%
estimate_risk(my_model, world, 1000)
