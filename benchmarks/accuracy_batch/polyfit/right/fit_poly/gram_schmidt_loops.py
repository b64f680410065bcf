import math


def fit_poly(x, y, degree):
    # no numpy linalg, did it by hand
    m = degree+1
    Q = [[float(v)**p for v in x] for p in range(m)] + [[float(v) for v in y]]
    R = [[0.0]*(m+1) for _ in range(m)]
    for i in range(m):
        R[i][i] = math.sqrt(sum(v*v for v in Q[i]))
        Q[i] = [v/R[i][i] for v in Q[i]]
        for j in range(i+1, m+1):
            R[i][j] = sum(a*b for a,b in zip(Q[i],Q[j]))
            Q[j] = [b-R[i][j]*a for a,b in zip(Q[i],Q[j])]
    w = [0.0]*m
    for i in reversed(range(m)):
        w[i] = (R[i][m]-sum(R[i][j]*w[j] for j in range(i+1,m)))/R[i][i]
    print("w =", w)
    return w
