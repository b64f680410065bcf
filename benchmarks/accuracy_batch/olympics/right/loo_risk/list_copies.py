import numpy as np


def loo_risk(Phi, y):
    tot=0
    for i in range(len(y)):
        rows=Phi.tolist(); ys=y.tolist()
        r=rows.pop(i); t=ys.pop(i)
        w=np.linalg.lstsq(np.array(rows),np.array(ys),rcond=None)[0]
        e=t-sum(a*b for a,b in zip(r,w))
        print("left out",i,"error",e)
        tot=tot+e*e
    return tot/len(y)
