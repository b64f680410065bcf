# With one weight it returns a number, not an array.
def predict(w, x):
    y = w[0]
    for j in range(1, len(w)):
        y = y + w[j] * x**j
    return y
