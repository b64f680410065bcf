def predict(w, x):
    out = []
    for i in range(len(x)):
        s = 0
        for j in range(len(w)):
            s = s + w[j]*x[i]**j
            # print(i, j, s)
        out.append(s)
    print('predicted', len(out), 'values')
    return tuple(out)
