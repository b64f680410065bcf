def bias_variance(predictions, truth):
    M,N=predictions.shape
    b=v=0
    for i in range(N):
        avg=sum(predictions[m][i] for m in range(M))/M
        b+=(avg-truth[i])**2
        for m in range(M): v+=(predictions[m][i]-avg)**2
    print("bias2",b/N,"var",v/N/M)
    return [b/N,v/N/M]
