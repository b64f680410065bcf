import numpy as np


def kfold_risk(Phi, y, fold_of):
    groups={}
    for i in range(len(y)):
        groups.setdefault(int(fold_of[i]),[]).append(i)
    tot=0
    for f in groups:
        tr=[i for i in range(len(y)) if i not in groups[f]]
        r=holdout_risk(Phi,y,np.array(tr),np.array(groups[f]))
        print("fold",f,r)
        tot+=r
    return tot/len(groups)
