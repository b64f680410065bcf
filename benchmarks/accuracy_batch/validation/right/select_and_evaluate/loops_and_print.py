import numpy as np


def select_and_evaluate(x, y, test, degrees, k, rng):
    xr=[];yr=[]
    for i in range(len(x)):
        if i not in list(test):
            xr.append(x[i]);yr.append(y[i])
    d,m,s=grid_search(np.array(xr),np.array(yr),degrees,kfold_splits(len(xr),k,rng))
    print("chose",d,"from",m)
    w=list(np.polyfit(xr,yr,d)); w.reverse()
    err=0
    for i in test:
        err+=(y[i]-sum(w[p]*x[i]**p for p in range(d+1)))**2
    return d,w,err/len(test)
