def estimate_risk(predict, draw, n_samples):
    losses=[]
    for i in range(n_samples):
        x,y=draw(1)
        losses.append((y[0]-predict(x)[0])**2)
        if i%100==0: print(i,"done")
    return sum(losses)/len(losses)
