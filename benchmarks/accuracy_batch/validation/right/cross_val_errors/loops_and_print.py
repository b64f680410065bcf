import numpy as np


def cross_val_errors(x, y, degree, splits):
    errs=[]
    for s in range(len(splits)):
        c=np.polyfit([x[i] for i in splits[s][0]],[y[i] for i in splits[s][0]],degree)
        tot=0
        for i in splits[s][1]:
            tot+=(np.polyval(c,x[i])-y[i])**2
        errs.append(tot/len(splits[s][1]))
        print("split %d mse %.3f"%(s,errs[-1]))
    return errs
