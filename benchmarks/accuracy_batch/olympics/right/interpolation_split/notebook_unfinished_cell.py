import numpy as np
import matplotlib.pyplot as plt
# %%
def interpolation_split(years, step):
    order = sorted(range(len(years)), key=lambda i: years[i])
    val = [order[r] for r in range(step, len(years)-1, step)]
    return np.array([i for i in order if i not in val]), np.array(val)
# %%
yy = np.arange(1896., 1960, 4)
tr, va = interpolation_split(yy, 3)
plt.eventplot([yy[tr], yy[va]])
# %%
for step in [2,3,4]
    interpolation_split(
