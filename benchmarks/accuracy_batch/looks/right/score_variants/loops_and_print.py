import math
import numpy as np


def slow_variant_error(c, data):
    tot=0
    for a,b in zip(data[0],data[1]):
        p=0
        for coef in c: p=p*a+coef
        tot+=(p-b)**2
    return math.sqrt(tot/len(data[0]))

def score_variants(train, test, fresh, n_variants, max_degree, subset_size, rng):
    A=[];B=[]
    for v in range(n_variants):
        pts=list(zip(*train))
        while len(pts)>subset_size:
            del pts[rng.integers(len(pts))]
        d=1+int(rng.random()*max_degree)
        c=np.polyfit([p[0] for p in pts],[p[1] for p in pts],d)
        A.append(slow_variant_error(c,test));B.append(slow_variant_error(c,fresh))
        print("variant",v,"deg",d,A[-1])
    return A,B
