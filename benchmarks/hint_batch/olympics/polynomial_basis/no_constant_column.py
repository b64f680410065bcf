def polynomial_basis(x, degree, offset, scale):
    z = [(v - offset) / scale for v in x]
    return [[v**p for p in range(1, degree + 1)] for v in z]
