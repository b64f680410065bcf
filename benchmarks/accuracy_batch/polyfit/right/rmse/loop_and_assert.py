import numpy as np


def rmse(y, y_pred):
    assert len(y)==len(y_pred), "lengths!!"
    tot=0; i=0
    while i<len(y):
        tot+=(y[i]-y_pred[i])**2
        i+=1
    print("RMSE:",(tot/i)**.5)
    return (tot/i)**.5

assert rmse(np.array([3.,2.]),np.array([2.,9.]))==5
