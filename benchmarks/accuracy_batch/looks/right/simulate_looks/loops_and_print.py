import math
import numpy as np


def simulate_looks(looks, n_trials, noise, n_fresh, rng):
    R=[];T=[]
    for t in range(n_trials):
        pts=[(i/19, math.sin(2*math.pi*i/19)+noise*rng.normal()) for i in range(20)]
        te=[pts.pop(rng.integers(len(pts))) for _ in range(6)]
        fr=[]
        for _ in range(n_fresh):
            u=rng.uniform()
            fr.append((u,math.sin(2*math.pi*u)+noise*rng.normal()))
        sets=[(np.array([p[0] for p in s]),np.array([p[1] for p in s])) for s in (pts,te,fr)]
        a,b=score_variants(sets[0],sets[1],sets[2],max(looks),5,11,rng)
        r,tr=best_after_looks(a,b,looks)
        R.append(list(r));T.append(list(tr))
        print("trial",t+1,"of",n_trials)
    return R,T
