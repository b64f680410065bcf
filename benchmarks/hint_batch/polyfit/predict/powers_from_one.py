def predict(w, x):
    return [sum(c * v**p for p, c in enumerate(w, start=1)) for v in x]
