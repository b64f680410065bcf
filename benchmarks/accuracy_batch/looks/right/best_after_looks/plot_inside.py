import matplotlib.pyplot as plt


def best_after_looks(test_rmse, true_rmse, looks):
    rep=[];tru=[]
    for m in looks:
        b=0
        for i in range(m):
            if test_rmse[i]<test_rmse[b]: b=i
        rep.append(test_rmse[b]);tru.append(true_rmse[b])
    plt.plot(looks,rep,label="reported");plt.plot(looks,tru,label="true")
    plt.legend()
    plt.show()
    return rep,tru
