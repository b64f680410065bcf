import numpy as np
import matplotlib.pyplot as plt


def grid_search(x, y, degrees, splits):
    ms=[];ses=[];S=len(splits)
    for d in degrees:
        e=cross_val_errors(x,y,d,splits)
        m=sum(e)/S
        ms.append(m); ses.append((sum((v-m)**2 for v in e)/(S-1)/S)**0.5)
    plt.errorbar(degrees,ms,yerr=ses,fmt='o')
    plt.xlabel("degree")
    plt.show()
    return degrees[ms.index(min(ms))],np.array(ms),np.array(ses)
