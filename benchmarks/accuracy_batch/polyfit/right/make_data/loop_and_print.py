import math


def make_data(n, noise, rng):
    xs = []
    ys = []
    for i in range(n):
        xs.append(i/(n-1))
        ys.append(math.sin(2*math.pi*xs[-1]) + noise*rng.standard_normal())
        print("point", i, xs[-1], ys[-1])
    return xs, ys
