def empirical_risk(w, Phi, y):
    assert Phi.shape==(len(y),len(w))
    s=0
    for i in range(len(y)):
        f=0
        for j in range(len(w)): f+=Phi[i,j]*w[j]
        s+=(y[i]-f)**2
    print("risk",s/len(y))
    return s/len(y)
