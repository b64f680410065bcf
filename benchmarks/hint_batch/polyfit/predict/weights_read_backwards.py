def predict(w, x):
    values = []
    for v in x:
        acc = 0.0
        for c in w:
            acc = acc * v + c
        values.append(acc)
    return values
