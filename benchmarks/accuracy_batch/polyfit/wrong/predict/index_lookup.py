# list.index gives the wrong power when two weights are equal.
def predict(w, x):
    ws = list(w)
    return sum(c * x ** ws.index(c) for c in ws)
